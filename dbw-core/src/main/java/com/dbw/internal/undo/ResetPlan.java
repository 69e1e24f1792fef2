package com.dbw.internal.undo;

import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.SchemaChange;
import com.dbw.Summary;
import com.dbw.TableDefinition;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.internal.text.Words;
import com.dbw.spi.Installation;
import com.dbw.spi.Replay;
import com.dbw.spi.UndoContext;
import com.dbw.spi.UndoContext.ResetScope;
import com.dbw.spi.UndoLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongConsumer;

/** What a reset would do as of one reading of the history, or its refusal. */
final class ResetPlan implements AutoCloseable {
  private final MarkReading reading;
  private final PreparedUndo rows;
  private final ResetSequences sequences;
  private final List<Notice> notices = new ArrayList<>();
  private final Set<TableName> newTables = new HashSet<>();
  private final Set<TableName> newPartitions = new HashSet<>();
  private final List<TableName> uncovered;

  ResetPlan(HistoryUndo history, MarkReading reading, boolean rowsOnly) {
    UndoLog log = history.capture().log().undoLog().orElseThrow();
    String mark = reading.next().mark();
    if (!log.hasSequencesAt(mark)) {
      throw new UndoRefusedException(
          ("An earlier dbw set the mark '%1$s', and kept no values of sequences. Take the rows back"
                  + " with 'dbw undo --since %1$s --apply', and set the mark again.")
              .formatted(mark));
    }
    this.reading = reading;
    this.rows = history.prepareReset(reading.feed(), rowsOnly);
    try {
      rows.buffer().schemaChanges().forEach(this::check);
      this.uncovered = uncovered(history.capture().installation());
      this.sequences =
          new ResetSequences(log, mark, Set.copyOf(reading.tables()), reading.coversAll());
      if (!rowsOnly && !sequences.createdOrDropped().isEmpty()) {
        throw new UndoRefusedException(
            ("It would cross a schema change: the sequence %s was created, renamed or dropped. To"
                    + " leave it as it is, use dbw reset --rows-only (in Java, resetRows).")
                .formatted(sequences.createdOrDropped().get(0)));
      }
    } catch (RuntimeException | Error e) {
      rows.close();
      throw e;
    }
    notices.addAll(rows.buffer().schemaChanges());
    for (String remark : sequences.remarks()) {
      notices.add(Notice.now(history.link().database(), Cause.NOT_APPLIED, null, remark));
    }
  }

  /** An undo minds only the tables that it writes to. A reset answers for the rows of all. */
  private void check(Notice notice) {
    SchemaChange change = Objects.requireNonNull(notice.change());
    TableName table = change.latest().name();
    TableDefinition before = change.before();
    TableName root = change.after() == null ? null : change.after().partitionOf();
    boolean joined =
        before == null || newPartitions.remove(before.name()) || before.partitionOf() == null;
    if (joined && root != null && reading.tables().contains(root)) {
      newPartitions.add(table);
    }
    if (before == null || newTables.contains(before.name())) {
      newTables.add(table);
    } else if (notice.cause() == Cause.COLUMN_CONVERTED || notice.cause() == Cause.TABLE_REMADE) {
      throw new UndoRefusedException(
          "Its rows at the mark are not known, so not even --rows-only can put them back: %s. Set the mark again."
              .formatted(notice.message()));
    }
  }

  private List<TableName> uncovered(Installation installation) {
    Map<TableName, Instant> since = installation.coverage(Instant.MAX).since();
    List<TableName> late =
        reading.tables().stream()
            .filter(table -> since.getOrDefault(table, Instant.MAX).isAfter(reading.start()))
            .toList();
    // Found rows stand for all that was written since the mark only if their table is younger.
    Set<TableName> whole = new HashSet<>(late.isEmpty() ? Set.of() : installation.takenUpAsNew());
    whole.retainAll(newTables);
    return late.stream().filter(t -> !(whole.contains(t) && since.containsKey(t))).toList();
  }

  /** Tells whether all that it lacks is triggers on the tables that are new since the mark. */
  boolean lacksOnlyNewTables() {
    return !uncovered.isEmpty() && newTables.containsAll(uncovered);
  }

  void requireCoverage() {
    if (!uncovered.isEmpty()) {
      throw new UndoRefusedException(
          ("dbw has not watched %s all the time since the mark. Reset with a config that lists only"
                  + " the watched tables, or set the mark again.")
              .formatted(Words.abridged(uncovered)));
    }
  }

  boolean takesBackTheSameAs(ResetPlan other) {
    return rows.numbers().equals(other.rows.numbers())
        && summary().total() == other.summary().total()
        && reading.next().markedAt().equals(other.reading.next().markedAt());
  }

  UndoContext context() {
    ResetScope scope =
        new ResetScope(reading.tables(), sequences.exact(), List.copyOf(newPartitions));
    return new UndoContext(List.of(), sequences.atLeast(), reading.next(), scope);
  }

  Replay replay() {
    return rows.replay().with(context());
  }

  LongConsumer inOperations(LongConsumer progress) {
    return rows.inOperations(progress);
  }

  Summary summary() {
    return rows.summary();
  }

  List<TableName> movedSequences() {
    return List.copyOf(sequences.moved());
  }

  List<Notice> notices() {
    return List.copyOf(notices);
  }

  @Override
  public void close() {
    rows.close();
  }
}
