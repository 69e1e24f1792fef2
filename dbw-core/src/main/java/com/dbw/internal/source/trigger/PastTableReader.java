package com.dbw.internal.source.trigger;

import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Point;
import com.dbw.Row;
import com.dbw.SchemaChange;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.internal.history.SelectedRange;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.SourceHistory.Reading;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.TableReader;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Fills a {@link PastTable} with a table's rows of today and its changes since a point. It refuses
 * whatever would make the result a guess.
 */
final class PastTableReader {
  private static final int MOST_ATTEMPTS = 5;

  private final SharedHistory history;
  private final AuditLog log;
  private final Point point;
  private final WatchedTable watched;
  private final Table table;

  PastTableReader(SharedHistory history, WatchedTable watched, Point point) {
    this.history = history;
    this.log = history.log();
    this.point = point;
    this.watched = watched;
    this.table = watched.table();
  }

  /** Returns those of the rows that pass the table's filter. The caller closes it. */
  PastTable read() {
    TableReader reader = watched.reader();
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      PastTable past =
          new PastTable(history.database(), table, watched.wanted(), watched.columns());
      boolean isFilled = false;
      try {
        isFilled = fill(past, reader);
        if (isFilled) {
          return past;
        }
      } finally {
        if (!isFilled) {
          past.close();
        }
      }
    }
    throw refusal("It kept changing while it was read. Try again when it is quiet.");
  }

  /** Returns false if the table changed meanwhile, and the rows may or may not include that. */
  private boolean fill(PastTable past, TableReader reader) {
    // All that is numbered now has committed, so the rows that are read next include it.
    Reading before = open();
    Extent known = before.extent();
    SelectedRange since = before.resolver().after(point);
    requireCaptured(since, known);
    Optional<Predicate<Transaction>> included =
        reader.read(table, row -> past.addCurrent(known(row, "today")));
    boolean[] isSure = {true};
    Pipeline.drain(
        open().input(since.withWholeTransactions(), false),
        new Output() {
          @Override
          public void operation(Operation operation) {
            if (!operation.table().id().equals(table.id())) {
              return;
            } else if (operation.no() <= known.stored().last()
                || (included.isPresent() && included.get().test(operation.transaction()))) {
              expand(operation, past::addChange);
            } else {
              isSure[0] &= included.isPresent();
            }
          }

          @Override
          public void notice(Notice notice) {
            requireHarmless(notice);
          }
        });
    if (isSure[0]) {
      // Triggers that were off for a while have no stored gap until a watch repairs them.
      history.reader().capture().installation().gapsReachingBackTo(Long.MAX_VALUE - 1).stream()
          .filter(gap -> gap.afterNo() > known.stored().last())
          .map(Gap::notice)
          .filter(gap -> gap.table() == null || hasBeenCalled(gap.table()))
          .forEach(this::requireHarmless);
      past.reconcile()
          .ifPresent(
              problem -> {
                throw refusal(problem);
              });
    }
    return isSure[0];
  }

  private Reading open() {
    return history.open(
        Selection.all(),
        view -> view.unfiltered().whole(),
        other -> other.id().equals(table.id()) || hasBeenCalled(other.watchedName()));
  }

  private boolean hasBeenCalled(TableName name) {
    return history.reader().tableNames().namesOf(table).contains(name);
  }

  /** Throws unless the history has all of the table's changes from the point to now. */
  private void requireCaptured(SelectedRange since, Extent extent) {
    Range stored = extent.stored();
    if (point instanceof Point.No number && number.no() > stored.last()) {
      throw refusal("The last operation is No. %d.".formatted(stored.last()));
    }
    // The time of a deleted operation is not known.
    long oldest =
        point instanceof Point.Time && stored.first() > 1 ? stored.first() : stored.first() - 1;
    if (since.after() < oldest) {
      throw refusal("The operations before No. %d were deleted.".formatted(stored.first()));
    }
    Instant from = point instanceof Point.No ? timeNear(since.after(), extent) : since.time();
    Instant captured =
        history.reader().capture().installation().coverage(from).since().get(table.name());
    if (captured == null) {
      throw refusal("Its changes are not being captured.");
    } else if (captured.isAfter(from)) {
      throw refusal(
          "dbw has watched it without a break only since %s.".formatted(Words.time(captured)));
    }
  }

  /** Returns the time of an operation or, if that is not stored, of the next. */
  private Instant timeNear(long no, Extent extent) {
    long nearest = Math.max(no, extent.stored().first());
    for (Event event : log.read(new Range(nearest, nearest), false).events()) {
      if (event instanceof Operation operation) {
        return operation.at();
      }
    }
    return extent.now();
  }

  private void requireHarmless(Notice notice) {
    SchemaChange change = notice.change();
    if (notice.kind() == Notice.Kind.GAP) {
      throw refusal("Changes since then may be missing: " + notice.message());
    } else if (change != null && (reshapes(notice.cause(), change) || addsPartition(change))) {
      throw refusal(
          "It has been migrated since (%s). Choose a later point.".formatted(notice.message()));
    }
  }

  private boolean reshapes(Notice.Cause cause, SchemaChange change) {
    return (cause.outdatesRows() || cause == Notice.Cause.TABLE_CREATED)
        && change.tables().stream().anyMatch(each -> each.id().equals(table.id()));
  }

  /** An attached table brings its rows along, and they are not captured. */
  private boolean addsPartition(SchemaChange change) {
    TableName root = change.latest().partitionOf();
    return root != null
        && hasBeenCalled(root)
        && (change.before() == null || change.before().partitionOf() == null);
  }

  /** Passes on an operation as one of today's table, and a truncate as a delete of each row. */
  private void expand(Operation operation, Consumer<Operation> changes) {
    if (operation.kind() != Operation.Kind.TRUNCATE) {
      changes.accept(change(operation, operation.kind(), operation.before(), operation.after()));
    } else if (log.undoLog()
        .flatMap(
            kept ->
                kept.readTruncated(
                    operation,
                    row -> changes.accept(change(operation, Operation.Kind.DELETE, row, null))))
        .isEmpty()) {
      throw refusal(
          "The rows that the TRUNCATE of No. %d removed are not known.".formatted(operation.no()));
    }
  }

  private Operation change(
      Operation of, Operation.Kind kind, @Nullable Row before, @Nullable Row after) {
    return new Operation(
        of.no(),
        of.transaction(),
        of.at(),
        kind,
        table,
        today(before, of),
        today(after, of),
        null,
        of.found());
  }

  private @Nullable Row today(@Nullable Row row, Operation of) {
    if (row == null) {
      return null;
    } else if (!row.table().columnNames().equals(table.columnNames())) {
      throw refusal("It had other columns at No. %d. Choose a later point.".formatted(of.no()));
    }
    return known(new Row(table, row.values()), "No. " + of.no());
  }

  private Row known(Row row, String when) {
    if (row.values().stream().anyMatch(Value::isUnknown)) {
      throw refusal("A value of %s is not known.".formatted(when));
    }
    return row;
  }

  private DbwException refusal(String reason) {
    return new DbwException("Cannot show %s as it was then. %s".formatted(table.name(), reason));
  }
}
