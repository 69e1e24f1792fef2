package com.dbw.web.internal.page;

import com.dbw.Selection;
import com.dbw.Timeline;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Transaction;
import com.dbw.render.Labels;
import com.dbw.render.TerminalText;
import com.dbw.spi.AuditLog.Range;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.source.Scope;
import com.dbw.web.internal.view.Fact;
import com.dbw.web.internal.view.NoticeView;
import com.dbw.web.internal.view.Numbers;
import com.dbw.web.internal.view.RowViews;
import com.dbw.web.internal.view.TableCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's rows, or one operation. Without an address that names one, it is the latest.
 *
 * @param part says that more of the transaction exists than is shown, and leads to it
 * @param tablesBefore links to its tables as they were just before it
 */
record TransactionPane(
    String id,
    long lastNo,
    String href,
    String title,
    String back,
    String time,
    List<FactLink> facts,
    String numbers,
    List<TableCounts> counts,
    @Nullable String undo,
    String export,
    @Nullable Part part,
    List<NoticeView> notices,
    List<RowViews.Statement> statements,
    @Nullable Pager pager,
    List<Link> tablesBefore) {
  private static final int PAGE = 100;
  private static final int MOST_TABLES = 12;

  record FactLink(String name, String text, @Nullable String filter) {}

  record Part(String text, Link link) {}

  record Pager(String text, List<Link> links) {}

  private record Content(TransactionEntry entry, long from, Reading reading, long next) {}

  static Optional<TransactionPane> of(Request request) {
    Address address = request.address();
    Scope scope = address.has("all") || address.has("no") ? Scope.ALL : request.scope();
    Optional<Content> content =
        request.database().browse(scope, timeline -> read(request, timeline));
    if (content.isEmpty() && address.has("tx") && !scope.equals(Scope.ALL)) {
      return of(new Request(request.database(), address.with("all", 1)));
    }
    return content.map(found -> pane(request, found));
  }

  private static Optional<Content> read(Request request, Timeline timeline) {
    return timeline.before(request.selection(), Long.MAX_VALUE, 1).entries().stream()
        .filter(TransactionEntry.class::isInstance)
        .map(TransactionEntry.class::cast)
        .findFirst()
        .map(
            entry -> {
              Range all = entry.numbers();
              long from = Math.max(all.first(), Math.min(request.number("from", 0), all.last()));
              long to = isWhole(entry) ? Math.min(all.last(), from + PAGE - 1) : all.last();
              Reading reading = Reading.of(timeline.read(new Selection.Numbers(from, to)), PAGE);
              long next = reading.next() > 0 ? reading.next() : to < all.last() ? to + 1 : 0;
              return new Content(entry, from, reading, next);
            });
  }

  private static boolean isWhole(TransactionEntry entry) {
    return entry.summary().total() == entry.numbers().size();
  }

  private static TransactionPane pane(Request request, Content content) {
    TransactionEntry entry = content.entry;
    Transaction transaction = entry.transaction();
    Range numbers = entry.numbers();
    String id = TerminalText.escape(transaction.id());
    boolean isOne = request.address().has("no");
    Address subject =
        isOne
            ? request.to("").with("no", numbers.first())
            : request.to("").with("tx", transaction.id());
    Address here =
        request
            .address()
            .at("")
            .without("from")
            .with(isOne ? "no" : "tx", subject.get(isOne ? "no" : "tx"));
    boolean stored = request.database().isStored();
    return new TransactionPane(
        id,
        numbers.last(),
        here.toString(),
        isOne ? "Operation " + numbers.first() : "Transaction " + id,
        request.filtered("").toString(),
        Times.full(transaction.at()),
        facts(request, transaction),
        Numbers.span(numbers.first(), numbers.last()),
        TableCounts.of(entry.summary().counts()),
        stored ? subject.at("undo").toString() : null,
        subject.at("export").toString(),
        part(request, entry, here),
        content.reading.notices(),
        request.rows().statements(content.reading.operations()),
        pager(content, here),
        stored ? tablesBefore(request, entry) : List.of());
  }

  private static List<FactLink> facts(Request request, Transaction transaction) {
    return Fact.of(transaction).stream()
        .map(
            fact ->
                new FactLink(
                    fact.name(),
                    fact.text(),
                    Request.FILTERS.contains(fact.name())
                        ? request.to("").with(fact.name(), fact.raw()).toString()
                        : null))
        .toList();
  }

  private static @Nullable Part part(Request request, TransactionEntry entry, Address here) {
    String id = entry.transaction().id();
    if (here.has("no")) {
      return new Part(
          "This is one operation of transaction %s.".formatted(TerminalText.escape(id)),
          new Link("Show the whole transaction", request.to("").with("tx", id)));
    } else if (isWhole(entry) || here.has("all") || request.scope().equals(Scope.ALL)) {
      return null;
    }
    return new Part(
        "The filters show %s of its %s. Undo and export take all of them."
            .formatted(
                Numbers.of(entry.summary().total()),
                Numbers.count(entry.numbers().size(), "operation")),
        new Link("Show all", here.with("all", 1)));
  }

  private static @Nullable Pager pager(Content content, Address here) {
    Range all = content.entry.numbers();
    boolean whole = isWhole(content.entry);
    List<Link> links = new ArrayList<>();
    if (content.from > all.first()) {
      links.add(new Link("First", here));
      if (whole) {
        links.add(
            new Link("Previous", here.with("from", Math.max(all.first(), content.from - PAGE))));
      }
    }
    if (content.next > 0) {
      links.add(new Link("Next", here.with("from", content.next)));
      if (whole) {
        links.add(
            new Link("Last", here.with("from", Math.max(content.next, all.last() - PAGE + 1))));
      }
    }
    int shown = content.reading.operations().size();
    long offset = content.from - all.first();
    String range =
        whole ? Numbers.of(offset + 1) + "–" + Numbers.of(offset + shown) : Numbers.of(shown);
    return links.isEmpty()
        ? null
        : new Pager(
            range + " of " + Numbers.count(content.entry.summary().total(), "operation"), links);
  }

  private static List<Link> tablesBefore(Request request, TransactionEntry entry) {
    return entry.summary().counts().keySet().stream()
        .limit(MOST_TABLES)
        .map(
            table ->
                new Link(
                    Labels.of(table),
                    request.to("table").with("table", table).with("at", entry.afterNo())))
        .toList();
  }

  boolean hasTablesBefore() {
    return !tablesBefore.isEmpty();
  }
}
