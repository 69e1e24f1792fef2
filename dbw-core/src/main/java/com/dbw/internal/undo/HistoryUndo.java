package com.dbw.internal.undo;

import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import com.dbw.spi.TriggerCapture;
import com.dbw.spi.UndoContext;
import com.dbw.spi.UndoContext.Checkpoint;
import com.dbw.spi.UndoLog;
import com.dbw.spi.UndoLog.SequenceValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Prepares the undo of operations that come from a stored history, which is asked what they lack.
 *
 * @param shown the tables whose operations were read
 * @param names the names that a table has had
 */
public record HistoryUndo(
    ManagedLink link,
    TriggerCapture capture,
    CatalogCache catalog,
    ColumnRules masks,
    Predicate<Table> shown,
    Function<Table, Collection<TableName>> names) {

  /** Reads the operations and notices that a feed sends to the output that it is given. */
  public Undo prepare(Consumer<Output> feed) {
    return prepare(feed, schemaGuard(true), buffer -> contextOf(buffer, null), buffer -> {});
  }

  /**
   * Like {@link #prepare(Consumer)}, but it refuses a gap at once, with the way around it.
   *
   * @param checkpoint if these are all the operations since a mark
   */
  public Undo prepare(
      Selection selection, Consumer<Output> feed, @Nullable Checkpoint checkpoint, boolean isRedo) {
    SchemaGuard guard = schemaGuard(!(selection instanceof Selection.LastTransaction));
    PreparedUndo undo =
        prepare(
            feed,
            guard,
            buffer -> contextOf(buffer, checkpoint),
            buffer -> {
              if (selection instanceof Selection.SinceMark) {
                SchemaGuard.requireFoundRowsAfterMark(buffer);
              }
              guard.check(
                  buffer, true); // a table that was made anew also has a gap, which says less
              requireWholeStart(buffer);
              buffer.requireNoGap(
                  "Choose other tables with -t, or changes beside the gap with --tx or --no."
                      + buffer
                          .numbers()
                          .filter(numbers -> selection instanceof Selection.LastTransaction)
                          .map(" The last stored transaction is --no %s."::formatted)
                          .orElse(""));
            });
    if (isRedo) {
      undo.markAsRedo();
    }
    return undo;
  }

  /** Reads the operations of a reset. Their replay still lacks its context. */
  PreparedUndo prepareReset(Consumer<Output> feed, boolean rowsOnly) {
    SchemaGuard guard = new SchemaGuard(this, true, "reset");
    return prepare(
        feed,
        guard,
        buffer -> UndoContext.NONE,
        buffer -> {
          guard.check(buffer, rowsOnly);
          buffer.requireNoGap("No reset reaches back over it. Set the mark again.");
        });
  }

  private PreparedUndo prepare(
      Consumer<Output> feed,
      SchemaGuard guard,
      Function<ReplayBuffer, UndoContext> context,
      Consumer<ReplayBuffer> check) {
    PreparedUndo undo = new PreparedUndo(() -> source(context, buffer -> {}), guard, link);
    try {
      feed.accept(undo.intake());
      check.accept(undo.buffer());
      return undo;
    } catch (RuntimeException | Error e) {
      undo.close();
      throw e;
    }
  }

  /** Returns what turns these operations into a script. Throws if the dialect cannot undo. */
  public ScriptOutput.Source scriptSource() {
    return source(
        buffer -> contextOf(buffer, null),
        buffer -> {
          if (buffer.isUndo()) {
            schemaGuard(true).check(buffer, false);
          }
        });
  }

  private ScriptOutput.Source source(
      Function<ReplayBuffer, UndoContext> context, Consumer<ReplayBuffer> firstCheck) {
    Replayer replayer = catalog.replayer();
    return new ScriptOutput.Source(
        replayer,
        masks,
        buffer -> {
          firstCheck.accept(buffer);
          return check(buffer, replayer).with(context.apply(buffer));
        },
        capture.log().undoLog().orElse(null));
  }

  private SchemaGuard schemaGuard(boolean takesWholeSelection) {
    return new SchemaGuard(this, takesWholeSelection, "undo");
  }

  private Replay check(ReplayBuffer buffer, Replayer replayer) {
    requireWholeStart(buffer);
    return buffer.replay(
        replayer,
        CascadeCheck.withHistory(
            capture.log(),
            () -> catalog.coverage(buffer.earliest()),
            table -> EventFilter.passes(table, shown),
            names));
  }

  /** The rows that come back may have keys that a sequence, wound back since, would give again. */
  private UndoContext contextOf(ReplayBuffer buffer, @Nullable Checkpoint checkpoint) {
    UndoLog log = capture.log().undoLog().orElse(null);
    Operation first = buffer.first();
    if (log == null || first == null || !buffer.isUndo()) {
      return UndoContext.NONE;
    }
    List<SequenceValue> sequences = new ArrayList<>(buffer.sequencesBeforeTruncates());
    sequences.addAll(log.woundBackSince(first.no()));
    // A checkpoint behind a schema change would hide it from the next undo.
    return new UndoContext(
        buffer.ranges(), sequences, buffer.schemaChanges().isEmpty() ? checkpoint : null, null);
  }

  /**
   * Refuses if -D or a limit has deleted the first operations of the first transaction. An undo's
   * guard must have run.
   */
  private void requireWholeStart(ReplayBuffer buffer) {
    Operation first = buffer.first();
    if (first != null) {
      long oldest = buffer.isUndo() ? catalog.oldest() : capture.log().advance().stored().first();
      long start =
          oldest == 1
              ? 1
              : capture.log().transactionOf(first.no()).map(Range::first).orElse(oldest);
      if (start < oldest && first.no() >= oldest) {
        throw new UndoRefusedException(
            "Transaction %s is partly deleted from the history, which starts at No. %d."
                .formatted(first.transaction().id(), oldest));
      }
    }
  }
}
