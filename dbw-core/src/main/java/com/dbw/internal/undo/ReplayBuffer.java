package com.dbw.internal.undo;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.UndoRefusedException;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.spill.OperationList;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.Replayer;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects whole, unmasked operations for an undo or a redo, and refuses what no database could
 * replay exactly.
 */
public final class ReplayBuffer implements Output, AutoCloseable {
  private static final int MOST_WRITERS_NAMED = 5;
  private static final String GAP = "There is a gap in the history: ";

  private final boolean isUndo;
  private final ColumnRules masks;
  private final Map<TableName, Set<String>> masked = new HashMap<>();
  private final Summary summary = new Summary();
  private final NetEffect recorded = new NetEffect(true);
  private final Map<Table, Long> firstNumbers = new LinkedHashMap<>();
  private final List<Notice> schemaChanges = new ArrayList<>();
  private final Set<String> writers = new TreeSet<>();

  private @Nullable Operation first;
  private @Nullable Operation last;
  private @Nullable String obstacle;
  private boolean mayHaveCascaded;
  private Instant earliest = Instant.MAX;
  private Instant latest = Instant.MIN;

  public ReplayBuffer(boolean isUndo, ColumnRules masks) {
    this.isUndo = isUndo;
    this.masks = masks;
  }

  @Override
  public void operation(Operation operation) {
    first = first == null ? operation : first;
    Table table = operation.table();
    if ((last == null || !last.table().equals(table))
        && firstNumbers.putIfAbsent(table, operation.no()) == null) {
      for (int position : masks.masked(table).stream().toArray()) {
        masked
            .computeIfAbsent(table.name(), name -> new TreeSet<>())
            .add(table.columns().get(position).name());
      }
    }
    if (last == null || !last.transaction().equals(operation.transaction())) {
      addWriter(operation.transaction());
    }
    mayHaveCascaded |= operation.before() != null;
    last = operation;
    summary.add(operation);
    earliest = operation.at().isBefore(earliest) ? operation.at() : earliest;
    latest = operation.at().isAfter(latest) ? operation.at() : latest;
    Step step = step(operation);
    if (isUndo && operation.kind() == Operation.Kind.TRUNCATE) {
      refuse(step, "the rows that a TRUNCATE removed are not known");
    }
    for (int i = 0; i < operation.table().columns().size(); i++) {
      if (operation.isUnknown(i) && !step.canDoWithout(i)) {
        refuse(step, "the value of " + operation.table().columns().get(i).name() + " is not known");
      }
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

  List<Notice> schemaChanges() {
    return schemaChanges;
  }

  boolean isUndo() {
    return isUndo;
  }

  /** Names those who wrote, or the first few of them. */
  String writers() {
    return String.join("; ", writers) + (writers.size() < MOST_WRITERS_NAMED ? "" : "; ...");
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
        hidden);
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

  private void addWriter(Transaction transaction) {
    if (writers.size() < MOST_WRITERS_NAMED) {
      writers.add(
          "user %s, app %s, from %s"
              .formatted(
                  transaction.user(),
                  Objects.requireNonNullElse(transaction.app(), "unnamed"),
                  Objects.requireNonNullElse(transaction.client(), "the server itself")));
    }
  }
}
