package com.dbw.web.internal.page;

import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Summary;
import com.dbw.Timeline;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.internal.text.Words;
import com.dbw.render.TerminalText;
import com.dbw.spi.AuditLog.Range;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.http.RequestGuard;
import com.dbw.web.internal.source.Scope;
import com.dbw.web.internal.view.Detail;
import com.dbw.web.internal.view.Links;
import com.dbw.web.internal.view.NoticeView;
import com.dbw.web.internal.view.Numbers;
import com.dbw.web.internal.view.RowViews;
import com.dbw.web.internal.view.TableCounts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Undos and resets that have been shown and wait for an answer. Each is kept as it was prepared, so
 * that what is applied is what was shown.
 */
final class Previews implements AutoCloseable {
  private static final int MOST_WAITING = 4;
  private static final int MOST_ROWS = 30;

  private final Map<String, Waiting> waiting = new LinkedHashMap<>();

  /** What the dialog shows: a preview, a refusal or a result. */
  record Dialog(String title, @Nullable Preview preview, @Nullable Outcome outcome) {}

  record Preview(
      String sentence,
      List<TableCounts> counts,
      List<String> writers,
      List<NoticeView> notices,
      @Nullable String rowsCaption,
      List<RowViews.Statement> statements,
      String verb,
      String apply,
      String discard) {}

  /**
   * The end of an attempt.
   *
   * @param retry prepares it again, perhaps in another way
   */
  record Outcome(boolean done, String heading, String message, @Nullable Link retry) {}

  private record Waiting(
      String title,
      Address origin,
      Runnable apply,
      String result,
      Runnable release,
      Session session) {
    /** Returns what went wrong, or nothing. That must not pass for a failure of the undo. */
    String close() {
      try (session) {
        release.run();
        return "";
      } catch (DbwException e) {
        return " " + TerminalText.escape(String.valueOf(e.getMessage()));
      }
    }
  }

  Dialog undo(Request request) {
    Address address = request.address();
    String title =
        address.has("no")
            ? "Undo operation " + address.get("no")
            : address.has("tx") ? "Undo transaction " + address.get("tx") : "Undo the selection";
    return prepare(
        request,
        title,
        request.scope(),
        session -> {
          Undo undo = session.undo(selection(request));
          try {
            return describe(
                request, title, session, address.has("rows-only") ? undo.rowsOnly() : undo);
          } catch (RuntimeException e) {
            undo.close();
            throw e;
          }
        });
  }

  /**
   * Where the address names no start, that is the first transaction that the page lists. Otherwise
   * any older gap or migration, such as the time between two runs, would refuse the undo.
   */
  private static Selection selection(Request request) {
    Selection named = request.selection();
    if (Stream.of("no", "tx", "since").anyMatch(request.address()::has)) {
      return named;
    }
    return request
        .database()
        .browse(request.scope(), timeline -> timeline.after(named, 0, 1))
        .entries()
        .stream()
        .filter(Timeline.TransactionEntry.class::isInstance)
        .findFirst()
        .map(first -> request.until(new Selection.Numbers(first.afterNo() + 1, Long.MAX_VALUE)))
        .orElseThrow(() -> new UndoRefusedException("No operation matches."));
  }

  private Preview describe(Request request, String title, Session session, Undo undo) {
    Range numbers =
        undo.numbers()
            .orElseThrow(
                () -> new UndoRefusedException("No operation matches, or all are undone already."));
    // It refuses what the history alone shows to be impossible.
    var unused = undo.outline();
    String what =
        "%s (No. %s)"
            .formatted(
                Numbers.count(undo.summary().total(), "operation"),
                Numbers.span(numbers.first(), numbers.last()));
    List<Operation> rows = rows(request, numbers, undo.summary());
    Waiting prepared =
        new Waiting(
            title,
            request.address(),
            () -> undo.apply(done -> {}),
            "Undid " + what + ".",
            undo::close,
            session);
    return preview(
        prepared,
        undo.isRedo()
            ? "An earlier undo made %s. Taking them back makes the change again.".formatted(what)
            : "Takes back %s, all or nothing. It refuses if one of the rows has changed since."
                .formatted(what),
        undo.summary(),
        undo.writers().stream()
            .limit(MOST_ROWS)
            .map(writer -> TerminalText.escape(writer.toString()))
            .toList(),
        undo.notices(),
        rows,
        "Undo");
  }

  /**
   * Returns the first rows, unless the undo leaves out some of its range that are undone already.
   */
  private static List<Operation> rows(Request request, Range numbers, Summary summary) {
    Selection selection = new Selection.Numbers(numbers.first(), numbers.last());
    Reading reading =
        request
            .database()
            .browse(request.scope(), timeline -> Reading.of(timeline.read(selection), MOST_ROWS));
    boolean isExact =
        numbers.size() == summary.total()
            || (reading.next() == 0 && reading.operations().size() == summary.total());
    return isExact ? reading.operations() : List.of();
  }

  Dialog reset(Request request) {
    String mark = request.address().get("mark");
    String title = "Reset to " + mark;
    return prepare(
        request,
        title,
        Scope.ALL,
        session -> {
          Reset reset =
              (request.address().has("rows-only") ? session.resetRows(mark) : session.reset(mark))
                  .onlyAsPrepared();
          String what =
              "%s and %s"
                  .formatted(
                      Numbers.count(reset.summary().total(), "operation"),
                      Numbers.count(reset.sequences().size(), "sequence"));
          return preview(
              new Waiting(
                  title,
                  request.address(),
                  () -> reset.apply(done -> {}),
                  "Took back " + what + ".",
                  reset::close,
                  session),
              "Takes back %s, whoever wrote, all or nothing. It refuses if anyone writes before you confirm.%s"
                  .formatted(
                      what,
                      reset.sequences().isEmpty()
                          ? ""
                          : " Sequences: "
                              + TerminalText.escape(Words.abridged(reset.sequences()))
                              + "."),
              reset.summary(),
              List.of(),
              reset.notices(),
              List.of(),
              "Reset");
        });
  }

  private static Dialog prepare(
      Request request, String title, Scope scope, Function<Session, Preview> preparation) {
    Session session = null;
    try {
      session = request.database().connect(scope);
      Dialog dialog = new Dialog(TerminalText.escape(title), preparation.apply(session), null);
      session = null;
      return dialog;
    } catch (DbwException e) {
      return failure(title, request.address(), e);
    } finally {
      if (session != null) {
        session.close();
      }
    }
  }

  private Preview preview(
      Waiting prepared,
      String sentence,
      Summary summary,
      List<String> writers,
      List<Notice> notices,
      List<Operation> rows,
      String verb) {
    String id = RequestGuard.randomId();
    List<Operation> inverses = new ArrayList<>(rows.stream().map(Previews::inverse).toList());
    Collections.reverse(inverses);
    String caption =
        rows.size() == summary.total() ? "It makes these changes" : "Among its changes";
    Preview preview =
        new Preview(
            sentence + (prepared.origin.has("rows-only") ? " The schema stays as it is." : ""),
            TableCounts.of(summary.counts()),
            writers,
            notices.stream().map(NoticeView::of).toList(),
            rows.isEmpty() ? null : caption,
            new RowViews(Links.NONE, Detail.FOLDED, "p").statements(inverses),
            verb,
            "apply?id=" + id,
            "discard?id=" + id);
    keep(id, prepared);
    return preview;
  }

  /** The rows of a truncate are not in its operation, so it comes back as an insert without any. */
  private static Operation inverse(Operation operation) {
    Operation.Kind kind =
        switch (operation.kind()) {
          case INSERT -> Operation.Kind.DELETE;
          case UPDATE -> Operation.Kind.UPDATE;
          case DELETE, TRUNCATE -> Operation.Kind.INSERT;
        };
    return new Operation(
        operation.no(),
        operation.transaction(),
        operation.at(),
        kind,
        operation.table(),
        operation.after(),
        operation.before(),
        null);
  }

  /** Applies a preview, at most once. */
  Dialog apply(String id) {
    Waiting prepared = take(id);
    if (prepared == null) {
      return new Dialog(
          "Undo",
          null,
          new Outcome(
              false,
              "This preview is no longer open",
              "It was applied or replaced. Look at the timeline, and preview it again if need be.",
              null));
    }
    String remark;
    try {
      prepared.apply.run();
    } catch (DbwException e) {
      return failure(prepared.title, prepared.origin, e);
    } finally {
      remark = prepared.close();
    }
    Outcome done = new Outcome(true, "Done", prepared.result + remark, null);
    return new Dialog(TerminalText.escape(prepared.title), null, done);
  }

  void discard(String id) {
    Waiting prepared = take(id);
    if (prepared != null) {
      prepared.close();
    }
  }

  private static Dialog failure(String title, Address origin, DbwException error) {
    String reason =
        error instanceof UndoRefusedException refusal
            ? refusal.reason()
            : String.valueOf(error.getMessage());
    Link retry =
        reason.contains("--rows-only") && !origin.has("rows-only")
            ? new Link("Preview for the rows only", origin.with("rows-only", 1))
            : new Link("Preview again", origin);
    String heading =
        error instanceof UndoRefusedException
            ? "Refused, and nothing was changed"
            : "dbw met an error";
    return new Dialog(
        TerminalText.escape(title),
        null,
        new Outcome(false, heading, TerminalText.escape(reason), retry));
  }

  private synchronized void keep(String id, Waiting prepared) {
    waiting.put(id, prepared);
    if (waiting.size() > MOST_WAITING) {
      discard(waiting.keySet().iterator().next());
    }
  }

  private synchronized @Nullable Waiting take(String id) {
    return waiting.remove(id);
  }

  @Override
  public synchronized void close() {
    List.copyOf(waiting.keySet()).forEach(this::discard);
  }
}
