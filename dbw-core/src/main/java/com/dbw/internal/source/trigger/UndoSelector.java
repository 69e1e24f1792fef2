package com.dbw.internal.source.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.ForwardingOutput;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.TableName;
import com.dbw.Undo;
import com.dbw.UsageException;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.internal.history.SelectedRange;
import com.dbw.internal.history.SelectionResolver;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.SourceHistory.Reading;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.internal.undo.MarkReading;
import com.dbw.internal.undo.PreparedReset;
import com.dbw.internal.undo.UndoneOperations;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Resetter;
import com.dbw.spi.UndoContext.Checkpoint;
import com.dbw.spi.UndoLog;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** Works out which operations an undo or a reset takes back, given what was undone before. */
final class UndoSelector {
  private final SharedHistory history;
  private final TriggerSource source;
  private final AuditLog log;
  private final HistoryUndo undoer;

  UndoSelector(SharedHistory history) {
    this.history = history;
    this.source = history.reader();
    this.log = history.log();
    this.undoer = history.undoer(table -> true);
  }

  Undo undo(Selection selection) {
    if (selection instanceof Selection.SinceMark since
        && source.view().filter().equals(Filter.ALL)
        && log.undoLog().isPresent()) {
      MarkReading reading = sinceMark(since.name(), "undo");
      return undoer.prepare(selection, reading.feed(), reading.next(), false);
    }
    Reading reading = history.openForUndo(selection, View::whole);
    if (selection instanceof Selection.LastTransaction) {
      return lastTransaction(selection, reading);
    }
    SelectedRange range = resolve(selection, reading.resolver());
    Range numbers = new Range(range.after() + 1, range.upTo());
    if (selection.reachesNow() || !isWithinOneTransaction(numbers)) {
      return undoer.prepare(selection, feed(reading, range, no -> true), null, false);
    }
    // Of a partly undone transaction it takes the rest, as an undo without a selection does.
    UndoneOperations undone = undoneOperations();
    LongPredicate taken = undone.areUndone(numbers) ? no -> true : no -> !undone.isUndone(no);
    return undoer.prepare(
        selection, feed(reading, range, taken), null, undone.isOfUndo(numbers.first()));
  }

  /** Takes what is left of the latest transaction that is neither an undo nor undone. */
  private Undo lastTransaction(Selection selection, Reading reading) {
    UndoneOperations undone = undoneOperations();
    LongPredicate isLeft = no -> !undone.isOfUndo(no) && !undone.isUndone(no);
    EventFilter filter = history.filter(View::whole, operation -> isLeft.test(operation.no()));
    SelectedRange range = resolve(selection, new SelectionResolver(log, reading.extent(), filter));
    // It is read up to now, for the gaps. No later operation that passes the filters is left.
    // Only a schema change of its own is in its way, so those of other tables need not be read.
    return undoer.prepare(
        selection,
        output -> Pipeline.drain(reading.input(range, false), only(isLeft, output)),
        null,
        false);
  }

  Reset reset(String mark, boolean rowsOnly, Runnable plan) {
    if (log.undoLog().isEmpty()
        || !(source.link().connector().dialect().replayer(source.link())
            instanceof Resetter resetter)) {
      throw new UsageException(
          "This kind of database (%s) has no reset. 'dbw undo --since %s --apply' takes the rows back."
              .formatted(history.database().type(), mark));
    }
    return new PreparedReset(
        undoer,
        resetter,
        () -> {
          plan.run();
          if (source.wasTouched()) {
            history.now(source.notifier().listener());
          }
          return sinceMark(mark, rowsOnly ? "reset of rows" : "reset");
        },
        rowsOnly,
        () -> source.start(true));
  }

  /**
   * Opens the history at the point where these tables were last as at the mark.
   *
   * @param purpose each has its own checkpoints, since each checks other things on the way
   */
  private MarkReading sinceMark(String name, String purpose) {
    UndoLog undoLog = log.undoLog().orElseThrow();
    // First, so that whatever is altered during the reading changes the version.
    UndoLog.Catalog catalog = undoLog.catalog();
    List<TableName> tables =
        catalog.tables().stream().filter(each -> EventFilter.passes(each, source::shows)).toList();
    String scope = purpose + " " + UUID.nameUUIDFromBytes(tables.toString().getBytes(UTF_8));
    Mark mark = SelectionResolver.mark(name, log.marks());
    Mark start = undoLog.checkpoint(name, mark, scope).orElse(mark);
    Reading reading =
        history.openForUndo(new Selection.SinceMark(name), view -> view.unfiltered().whole());
    Extent read = reading.extent();
    return new MarkReading(
        start.at(),
        tables,
        tables.size() == catalog.tables().size(),
        feed(reading, SelectedRange.fromMark(start), no -> true),
        new Checkpoint(
            name, mark.at(), scope, read.stored().last(), read.now(), catalog.version()));
  }

  private boolean isWithinOneTransaction(Range numbers) {
    Optional<Range> whole = log.transactionOf(numbers.first());
    return !numbers.isEmpty() && whole.isPresent() && numbers.last() <= whole.get().last();
  }

  /**
   * Call it after the extent is fixed, or an undo that commits meanwhile would pass for a change.
   */
  private UndoneOperations undoneOperations() {
    return new UndoneOperations(log.undoLog().map(UndoLog::undos).orElse(List.of()));
  }

  private static SelectedRange resolve(Selection selection, SelectionResolver resolver) {
    return SelectionResolver.resolve(selection, List.of(resolver)).get(0);
  }

  private Consumer<Output> feed(Reading reading, SelectedRange range, LongPredicate taken) {
    return output -> history.drainForUndo(reading.input(range, false), only(taken, output));
  }

  private static Output only(LongPredicate taken, Output output) {
    return new ForwardingOutput(output) {
      @Override
      public void operation(Operation operation) {
        if (taken.test(operation.no())) {
          super.operation(operation);
        }
      }
    };
  }
}
