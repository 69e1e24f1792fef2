package com.dbw.internal.undo;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.UndoRefusedException;
import com.dbw.Writer;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.spill.OperationList;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.Replayer;
import com.dbw.spi.UndoContext;
import com.dbw.spi.UndoLog;
import com.dbw.spi.UndoLog.SequenceValue;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects whole, unmasked operations for an undo or a redo, and refuses what no database could
 * replay exactly.
 */
public final class ReplayBuffer implements Output, AutoCloseable {
  private static final String GAP = "There is a gap in the history: ";

  private final boolean isUndo;
  private final ColumnRules masks;
  private final @Nullable UndoLog undoLog;
  private final Map<TableName, Set<String>> masked = new HashMap<>();
  private final Summary summary = new Summary();
  private final NetEffect recorded = new NetEffect(true);
  private final Map<Table, Long> firstNumbers = new LinkedHashMap<>();
  private final List<Notice> schemaChanges = new ArrayList<>();
  private final Set<Table> withFoundRows = new LinkedHashSet<>();
  private final Map<Writer, Transaction> writers = new LinkedHashMap<>();

  /** The runs of consecutive numbers before the one that reaches from rangeStart to the last. */
  private final List<Range> earlierRanges = new ArrayList<>();

  private final Set<SequenceValue> sequences = new LinkedHashSet<>();

  private long rangeStart;
  private @Nullable Table lastTable;
  private @Nullable Operation first;
  private @Nullable Operation last;
  private @Nullable String obstacle;
  private boolean mayHaveCascaded;
  private Instant earliest = Instant.MAX;
  private Instant latest = Instant.MIN;

  ReplayBuffer(boolean isUndo, ColumnRules masks, @Nullable UndoLog undoLog) {
    this.isUndo = isUndo;
    this.masks = masks;
    this.undoLog = undoLog;
  }

  @Override
  public void operation(Operation operation) {
    first = first == null ? operation : first;
    if (last == null || !last.transaction().equals(operation.transaction())) {
      writers.putIfAbsent(Writer.of(operation.transaction()), operation.transaction());
    }
    if (last != null && last.no() + 1 != operation.no()) {
      earlierRanges.add(new Range(rangeStart, last.no()));
    }
    rangeStart = last != null && last.no() + 1 == operation.no() ? rangeStart : operation.no();
    last = operation;
    summary.add(operation);
    if (operation.found()) {
      withFoundRows.add(operation.table());
    }
    earliest = operation.at().isBefore(earliest) ? operation.at() : earliest;
    latest = operation.at().isAfter(latest) ? operation.at() : latest;
    if (isUndo && operation.kind() == Operation.Kind.TRUNCATE) {
      addTruncatedRows(operation);
    } else {
      add(MaskedValues.withUnneeded(operation));
    }
  }

  /** Returns the delete of one of the rows that a truncate has removed. */
  public static Operation deleteOf(Operation truncate, Row row) {
    return new Operation(
        truncate.no(),
        truncate.transaction(),
        truncate.at(),
        Operation.Kind.DELETE,
        row.table(),
        row,
        null,
        null);
  }

  /** To an undo, a truncate is a delete of each row. They all have its number. */
  private void addTruncatedRows(Operation truncate) {
    String unknown = "the rows that a TRUNCATE removed are not known";
    if (undoLog == null || obstacle != null) {
      refuse(step(truncate), unknown);
      return;
    }
    Consumer<Row> delete = row -> add(deleteOf(truncate, row));
    undoLog
        .readTruncated(truncate, delete)
        .ifPresentOrElse(
            sequences::addAll,
            () ->
                refuse(
                    step(truncate),
                    unknown
                        + ". dbw keeps them up to 64 MB, under READ COMMITTED, and within the other"
                        + " limits that its manual lists under Undo"));
  }

  private void add(Operation operation) {
    Table table = operation.table();
    if (!table.equals(lastTable) && firstNumbers.putIfAbsent(table, operation.no()) == null) {
      for (int position : masks.masked(table).stream().toArray()) {
        masked
            .computeIfAbsent(table.name(), name -> new TreeSet<>())
            .add(table.columns().get(position).name());
      }
    }
    lastTable = table;
    mayHaveCascaded |= operation.before() != null;
    Step step = step(operation);
    for (int i = 0; i < table.columns().size(); i++) {
      if (operation.isUnknown(i) && !step.canDoWithout(i)) {
        refuse(step, "the value of " + table.columns().get(i).name() + " is not known");
      }
    }
    String unsaved = MaskedValues.firstMasked(operation);
    if (unsaved != null) {
      refuse(
          step,
          "the value of "
              + unsaved
              + " was masked when dbw left the database, and so is not saved. A run with --keep keeps such values");
    }
    if (obstacle == null) {
      recorded.add(operation);
    }
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.GAP && obstacle == null) {
      obstacle = GAP + notice.message();
    } else if (notice.kind() == Notice.Kind.SCHEMA) {
      schemaChanges.add(notice);
    }
  }

  /** Refuses, as {@link #replay} would but with a remedy, if a gap is in the way. */
  public void requireNoGap(String remedy) {
    if (obstacle != null && obstacle.startsWith(GAP)) {
      throw new UndoRefusedException(obstacle + " " + remedy);
    }
  }

  /** Tells whether there is neither an operation nor a gap. */
  public boolean isEmpty() {
    return first == null && obstacle == null;
  }

  public long size() {
    return recorded.changes().size();
  }

  /** Says what was recorded, such as {@code No. 4 to 5; public.film: 2 updates}. */
  public String describe() {
    if (first == null || last == null) {
      return summary.toString();
    }
    return "No. "
        + first.no()
        + (last.no() == first.no() ? "" : " to " + last.no())
        + "; "
        + summary;
  }

  /** Returns the numbers from the first operation to the last as a selection has them, if any. */
  public Optional<String> numbers() {
    return first == null || last == null
        ? Optional.empty()
        : Optional.of(first.no() + (last.no() == first.no() ? "" : ".." + last.no()));
  }

  /** Returns the first operation, if there is one. */
  public @Nullable Operation first() {
    return first;
  }

  @Nullable Operation last() {
    return last;
  }

  /** Returns each layout of a table, with the number of the first operation that has it. */
  Map<Table, Long> firstNumbers() {
    return firstNumbers;
  }

  /** Returns the numbers of the operations, as runs of consecutive ones. */
  List<Range> ranges() {
    List<Range> ranges = new ArrayList<>(earlierRanges);
    if (last != null) {
      ranges.add(new Range(rangeStart, last.no()));
    }
    return ranges;
  }

  /** Returns where the sequences of the truncated tables stood before. */
  Set<SequenceValue> sequencesBeforeTruncates() {
    return sequences;
  }

  Set<Table> withFoundRows() {
    return withFoundRows;
  }

  List<Notice> schemaChanges() {
    return schemaChanges;
  }

  boolean isUndo() {
    return isUndo;
  }

  /** Returns those who wrote, each with their first transaction, in that order. */
  Map<Writer, Transaction> writers() {
    return writers;
  }

  Summary summary() {
    return summary;
  }

  /** Returns the numbers of the first and the last operation, if there are any. */
  Optional<Range> range() {
    return first == null || last == null
        ? Optional.empty()
        : Optional.of(new Range(first.no(), last.no()));
  }

  /** Returns the time of the earliest change. */
  public Instant earliest() {
    return earliest;
  }

  /** Returns the time of the latest change. */
  public Instant latest() {
    return latest;
  }

  /** Refuses if a script would show a masked value. */
  public void requirePrintable() {
    masked.forEach(
        (table, columns) -> {
          throw new UndoRefusedException(
              ("A script would show the masked column %s.%s. It is for %s. Leave the mask out or, if dbw"
                      + " was watching, look at these with --no and use 'dbw undo --apply'.")
                  .formatted(table, columns.iterator().next(), describe()));
        });
  }

  /**
   * Returns the steps, which can be read until this buffer is closed, or refuses them.
   *
   * @param replayer tells the foreign keys that the check needs
   */
  public Replay replay(Replayer replayer, CascadeCheck check) {
    if (obstacle != null) {
      throw new UndoRefusedException(obstacle);
    }
    Replay replay = unchecked();
    if (isUndo && mayHaveCascaded) {
      check
          .violation(recorded.changes(), replayer.cascades(replay.tables()))
          .ifPresent(
              found -> {
                throw new UndoRefusedException(
                    replay.describe(step(found.cause()).reversed()) + ": " + found.reason() + ".");
              });
    }
    return replay;
  }

  @Override
  public void close() {
    recorded.close();
  }

  private Replay unchecked() {
    BiPredicate<TableName, String> hidden =
        (table, column) ->
            masks.namesMasked(table, column)
                || masked.getOrDefault(table, Set.of()).contains(column);
    OperationList changes = recorded.changes();
    return new Replay(
        isUndo,
        steps(changes::size, changes::get),
        changes.size(),
        steps(recorded::rowCount, recorded::row),
        changes.tables(),
        first == null ? "" : first.transaction().id(),
        hidden,
        UndoContext.NONE);
  }

  /** Returns a view of some operations as steps: for an undo, each reversed and the last first. */
  private List<Step> steps(IntSupplier count, IntFunction<Operation> operations) {
    return new AbstractList<>() {
      @Override
      public Step get(int index) {
        return isUndo
            ? step(operations.apply(size() - 1 - index)).reversed()
            : step(operations.apply(index));
      }

      @Override
      public int size() {
        return count.getAsInt();
      }
    };
  }

  private static Step step(Operation operation) {
    return new Step(operation.no(), operation.table(), operation.before(), operation.after());
  }

  private void refuse(Step step, String reason) {
    if (obstacle == null) {
      obstacle = unchecked().describe(step) + ": " + reason + ".";
    }
  }
}
