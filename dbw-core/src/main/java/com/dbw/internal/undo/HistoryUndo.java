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
import com.dbw.spi.Coverage;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import com.dbw.spi.TriggerCapture;
import java.util.Collection;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Prepares the undo of operations that come from a stored history, which is asked what they lack.
 *
 * @param shown the tables whose operations were read
 * @param names the names that a table has had
 */
public record HistoryUndo(
    ManagedLink link,
    TriggerCapture capture,
    ColumnRules masks,
    Predicate<Table> shown,
    Function<Table, Collection<TableName>> names) {

  /** Reads the operations and notices that a feed sends to the output that it is given. */
  public Undo prepare(Consumer<Output> feed) {
    return prepare(feed, schemaGuard(true), buffer -> {});
  }

  /** Like {@link #prepare(Consumer)}, but it refuses a gap at once, with the way around it. */
  public Undo prepare(Selection selection, Consumer<Output> feed) {
    SchemaGuard guard = schemaGuard(!(selection instanceof Selection.LastTransaction));
    return prepare(
        feed,
        guard,
        buffer -> {
          requireWholeStart(buffer);
          guard.check(buffer, true); // a table that was made anew also has a gap, which says less
          buffer.requireNoGap(
              "Choose other tables with -t, or changes beside the gap with --tx or --no."
                  + buffer
                      .numbers()
                      .filter(numbers -> selection instanceof Selection.LastTransaction)
                      .map(" The last stored transaction is --no %s."::formatted)
                      .orElse(""));
        });
  }

  private Undo prepare(Consumer<Output> feed, SchemaGuard guard, Consumer<ReplayBuffer> check) {
    Replayer replayer = link.connector().dialect().replayer(link);
    ScriptOutput.Source source =
        new ScriptOutput.Source(replayer, masks, buffer -> check(buffer, replayer));
    PreparedUndo undo = new PreparedUndo(source, guard, link);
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
    Replayer replayer = link.connector().dialect().replayer(link);
    return new ScriptOutput.Source(
        replayer,
        masks,
        buffer -> {
          if (buffer.isUndo()) {
            schemaGuard(true).check(buffer, false);
          }
          return check(buffer, replayer);
        });
  }

  private SchemaGuard schemaGuard(boolean takesWholeSelection) {
    return new SchemaGuard(capture.log(), masks, takesWholeSelection);
  }

  private Replay check(ReplayBuffer buffer, Replayer replayer) {
    requireWholeStart(buffer);
    Coverage coverage = capture.installation().coverage(buffer.earliest());
    return buffer.replay(
        replayer,
        CascadeCheck.withHistory(
            capture.log(), coverage, table -> EventFilter.passes(table, shown), names));
  }

  /** Refuses if -D or a limit has deleted the first operations of the first transaction. */
  private void requireWholeStart(ReplayBuffer buffer) {
    Operation first = buffer.first();
    if (first != null) {
      long oldest = capture.log().advance().stored().first();
      long start = capture.log().transactionOf(first.no()).map(Range::first).orElse(oldest);
      if (start < oldest && first.no() >= oldest) {
        throw new UndoRefusedException(
            "Transaction %s is partly deleted from the history, which starts at No. %d."
                .formatted(first.transaction().id(), oldest));
      }
    }
  }
}
