package com.dbw.spi;

import com.dbw.TableName;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoLog.SequenceValue;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an undo does in its transaction beside its steps. Without an {@link UndoLog} it is {@link
 * #NONE}.
 *
 * @param takenBack the operations that count as undone afterwards, as in {@link UndoLog.StoredUndo}
 * @param atLeast each of these sequences is moved forward to its value, if it is behind
 */
public record UndoContext(
    List<Range> takenBack,
    List<SequenceValue> atLeast,
    @Nullable Checkpoint checkpoint,
    @Nullable ResetScope reset) {

  public static final UndoContext NONE = new UndoContext(List.of(), List.of(), null, null);

  /**
   * Says that the undo leaves some tables as they were at a mark, provided that nobody else has
   * written to them after operation {@code no} or altered them since {@code version}.
   *
   * @param scope stands for those tables
   * @param at when the history was read
   * @param version as in {@link UndoLog.Catalog}
   */
  public record Checkpoint(
      String mark, Instant markedAt, String scope, long no, Instant at, String version) {}

  /**
   * The tables whose writers a reset keeps out, and the sequences that it sets.
   *
   * @param newPartitions it refuses unless these end up empty, since one may have brought rows
   *     along that no operation shows
   */
  public record ResetScope(
      List<TableName> tables, List<SequenceValue> sequences, List<TableName> newPartitions) {}
}
