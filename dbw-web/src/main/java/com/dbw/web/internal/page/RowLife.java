package com.dbw.web.internal.page;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Selection;
import com.dbw.Timeline;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Transaction;
import com.dbw.UsageException;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.view.NoticeView;
import com.dbw.web.internal.view.RowViews;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The changes of one row, newest first, with the gaps and schema changes between them. */
record RowLife(
    List<Step> steps, @Nullable String older, boolean isLatest, long after, @Nullable Empty empty) {
  private static final int TRANSACTIONS = 20;
  private static final int OPERATIONS = 100;

  record Step(@Nullable Change change, @Nullable NoticeView notice) {}

  /**
   * One operation.
   *
   * @param otherKey leads to the life of the row under the key that it had before, or got here
   */
  record Change(
      Author author,
      String time,
      Link transaction,
      @Nullable String tableBefore,
      @Nullable Link otherKey,
      List<RowViews.Statement> statements) {}

  private record Content(Timeline.Page page, List<Operation> operations, boolean isCut) {}

  static RowLife of(Request request) {
    if (!request.address().has("table") || !request.address().has("row")) {
      throw new UsageException(
          "A row's life needs a table and a key. Click a row's key in the timeline.");
    }
    long before = request.number("before", Long.MAX_VALUE);
    Content content =
        request.database().browse(request.scope(), timeline -> read(timeline, before));
    List<Operation> operations = content.operations;
    long oldest = content.isCut ? operations.get(0).no() : content.page.covers().first();
    Deque<NoticeEntry> notices = new ArrayDeque<>();
    for (Timeline.Entry entry : content.page.entries()) {
      if (entry instanceof NoticeEntry notice && (!content.isCut || notice.afterNo() >= oldest)) {
        notices.add(notice);
      }
    }
    RowViews rows = request.rows();
    Deque<Step> steps = new ArrayDeque<>();
    for (Operation operation : operations) {
      while (!notices.isEmpty() && notices.getFirst().afterNo() < operation.no()) {
        steps.push(new Step(null, NoticeView.of(notices.remove().notice())));
      }
      steps.push(new Step(change(request, rows, operation), null));
    }
    notices.forEach(notice -> steps.push(new Step(null, NoticeView.of(notice.notice()))));
    boolean isLatest = before == Long.MAX_VALUE;
    return new RowLife(
        new ArrayList<>(steps),
        content.isCut || content.page.more()
            ? request.filtered("parts/life").with("before", oldest).toString()
            : null,
        isLatest,
        content.page.covers().last(),
        isLatest && operations.isEmpty()
            ? new Empty(
                "No change to this row is recorded",
                "If it changes while dbw is watching, that shows here at once.",
                null)
            : null);
  }

  private static Content read(Timeline timeline, long before) {
    Timeline.Page page = timeline.before(Selection.all(), before, TRANSACTIONS);
    Deque<Operation> latest = new ArrayDeque<>();
    long total = 0;
    for (Timeline.Entry entry : page.entries()) {
      if (entry instanceof TransactionEntry each) {
        total += each.summary().total();
        timeline
            .read(new Selection.Numbers(each.numbers().first(), each.numbers().last()))
            .run(
                operation -> {
                  latest.add(operation);
                  if (latest.size() > OPERATIONS) {
                    latest.remove();
                  }
                });
      }
    }
    return new Content(page, List.copyOf(latest), total > OPERATIONS);
  }

  private static Change change(Request request, RowViews rows, Operation operation) {
    Transaction transaction = operation.transaction();
    return new Change(
        Author.of(request, transaction),
        Times.full(operation.at()),
        new Link(
            "Transaction " + TerminalText.escape(transaction.id()),
            request.to("").with("tx", transaction.id())),
        request.database().isStored() && operation.before() != null
            ? request.filtered("table").with("at", operation.no() - 1).toString()
            : null,
        otherKey(request, operation),
        rows.statements(List.of(operation)));
  }

  private static @Nullable Link otherKey(Request request, Operation operation) {
    Row old = operation.before();
    Row now = operation.after();
    if (old == null || now == null || old.key().equals(now.key())) {
      return null;
    }
    PageLinks links = new PageLinks(request);
    boolean cameHere = Objects.equals(links.row(now), request.filtered("row").toString());
    Row other = cameHere ? old : now;
    String href = links.row(other);
    String label = cameHere ? "Its life before this, as " : "Its life after this, as ";
    return href == null ? null : new Link(label + RowViews.key(other), href);
  }
}
