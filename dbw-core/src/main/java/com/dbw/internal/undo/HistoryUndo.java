package com.dbw.internal.undo;

import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.UndoRefusedException;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.session.WatchedDatabase;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Coverage;
import com.dbw.spi.Installation;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import com.dbw.spi.Replayer.Cascade;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/** Undo and redo of what was read from a database's stored history. */
public final class HistoryUndo {
  private final WatchedDatabase database;
  private final Predicate<Table> shown;
  private final Replayer replayer;

  /** The test says which tables' operations were read. */
  public HistoryUndo(WatchedDatabase database, Predicate<Table> shown) {
    this.database = database;
    this.shown = shown;
    this.replayer = database.link().connector().dialect().replayer(database.link());
  }

  /** Returns an empty recording for an undo. */
  public ReplayBuffer recording() {
    return new ReplayBuffer(true, database.view().mask());
  }

  /** Returns what the redo and undo formats need. */
  public ScriptOutput.Source scriptSource() {
    return new ScriptOutput.Source(
        replayer, database.view().mask(), recording -> check(whole(recording)));
  }

  /** Takes the recorded operations back, or refuses. */
  public void apply(ReplayBuffer recording, LongConsumer progress) {
    if (!recording.isEmpty()) {
      database.link().run(connection -> replayer.apply(check(recording), progress));
    }
  }

  private Replay check(ReplayBuffer recording) {
    Coverage coverage = database.installation().coverage(recording.earliest());
    return recording.replay(
        replayer,
        CascadeCheck.withHistory(
            database.log(),
            coverage,
            table -> EventFilter.passes(table, shown),
            database.aliases()::namesOf));
  }

  /** Without a history: returns the test that a cascade's table is shown, and was watched. */
  public static Predicate<Cascade> watched(
      ReplayBuffer recording, Installation installation, Predicate<Table> shown) {
    Coverage coverage = installation.coverage(recording.earliest());
    return cascade ->
        coverage.covers(cascade.child(), recording.earliest(), recording.latest())
            && EventFilter.passes(cascade.child(), shown);
  }

  /** Returns a recording, unless the start of its first transaction has left the history. */
  public ReplayBuffer whole(ReplayBuffer recording) {
    Operation first = recording.first();
    if (first != null) {
      long stored = database.log().advance().stored().first();
      long start = database.log().transactionOf(first.no()).map(Range::first).orElse(stored);
      if (start < stored && first.no() >= stored) {
        throw new UndoRefusedException(
            "Transaction %s is partly deleted from the history, which starts at No. %d."
                .formatted(first.transaction().id(), stored));
      }
    }
    return recording;
  }
}
