package com.dbw.spi;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a history may keep beside its operations: what each undo took back, the rows of truncates,
 * and the sequences at each mark. The dialect's {@link Replayer} writes to it, as each replay's
 * {@link UndoContext} says. Any method may throw {@link DatabaseException}.
 */
public interface UndoLog {

  /** Returns the undos of the stored history, in any order. A reset is not among them. */
  List<StoredUndo> undos();

  /** Like {@link #undos}. It may leave out those that took back no operation after a number. */
  default List<StoredUndo> undosAfter(long no) {
    return undos();
  }

  /**
   * Passes on the rows that a truncate removed, as rows of the watched table.
   *
   * @return where that table's sequences stood before, or nothing if the rows are not known
   */
  Optional<List<SequenceValue>> readTruncated(Operation truncate, Consumer<Row> rows);

  /** Returns where sequences stood before the resets that made or followed an operation. */
  List<SequenceValue> woundBackSince(long no);

  /** Returns the latest {@link UndoContext.Checkpoint} that holds for a mark and a scope. */
  Optional<Mark> checkpoint(String name, Mark mark, String scope);

  /** Returns the application's tables, watched or not. */
  Catalog catalog();

  /** Tells whether the sequences' values were stored with a mark. */
  boolean hasSequencesAt(String mark);

  /** Returns the sequences that exist now, or did at a mark. */
  List<Sequence> sequences(String mark);

  /**
   * A transaction that took operations back.
   *
   * @param own its numbers. If it wrote nothing they are empty, and start after all that it read
   * @param takenBack rising, with at least one other number between two ranges
   */
  record StoredUndo(Range own, List<Range> takenBack) {}

  /**
   * The tables at one moment.
   *
   * @param version changes with any table's definition or triggers
   */
  record Catalog(String version, List<TableName> tables) {}

  /**
   * Where a sequence stands.
   *
   * @param isCalled whether {@code value} has been given out, or is the next to be
   */
  record SequenceValue(TableName name, long value, boolean isCalled) {}

  /**
   * A sequence, or an identity column's.
   *
   * @param present null if it is gone, or may not be read
   * @param marked null if it is new, or could not be read at the mark
   * @param isOwn whether this role may set it
   * @param users the tables that own it or have it in a default
   */
  record Sequence(
      TableName name,
      boolean exists,
      boolean existed,
      @Nullable SequenceValue present,
      @Nullable SequenceValue marked,
      boolean isOwn,
      List<TableName> users) {}
}
