package com.dbw.internal.undo;

import com.dbw.Notice;
import com.dbw.Reset;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.internal.connection.ApplicationConnections;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.spi.Link;
import com.dbw.spi.Replay;
import com.dbw.spi.Resetter;
import com.dbw.spi.UndoContext;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * A reset. It first tries what it has read without a lock, which on a quiet database is all. If
 * someone has written meanwhile, it locks the writers out and reads again.
 */
public final class PreparedReset implements Reset {
  private static final Duration LONGEST_TRY = Duration.ofSeconds(10);

  private final HistoryUndo history;
  private final Resetter resetter;
  private final Supplier<MarkReading> readings;
  private final boolean rowsOnly;
  private ResetPlan plan;
  private boolean onlyAsPrepared;

  /** Reads the history, or refuses. {@code takeUpNewTables} gives new tables their triggers. */
  public PreparedReset(
      HistoryUndo history,
      Resetter resetter,
      Supplier<MarkReading> readings,
      boolean rowsOnly,
      Runnable takeUpNewTables) {
    this.history = history;
    this.resetter = resetter;
    this.readings = readings;
    this.rowsOnly = rowsOnly;
    this.plan = new ResetPlan(history, readings.get(), rowsOnly);
    try {
      if (plan.lacksOnlyNewTables()) {
        takeUpNewTables.run();
        readAgain();
      }
      plan.requireCoverage();
    } catch (RuntimeException | Error e) {
      plan.close();
      throw e;
    }
  }

  @Override
  public Summary summary() {
    return plan.summary();
  }

  @Override
  public List<TableName> sequences() {
    return plan.movedSequences();
  }

  @Override
  public List<Notice> notices() {
    return plan.notices();
  }

  @Override
  public Reset onlyAsPrepared() {
    onlyAsPrepared = true;
    return this;
  }

  @Override
  public void apply(LongConsumer progress) {
    LongConsumer steps = made -> plan.inOperations(progress).accept(made);
    if (asDbw(history.link(), () -> resetter.reset(plan.replay(), steps))) {
      return;
    }
    long start = System.nanoTime();
    try (ManagedLink second = new ManagedLink(history.link().connector())) {
      while (!asDbw(second, () -> resetUnderLock(second, steps))) {
        if (System.nanoTime() - start > LONGEST_TRY.toNanos()) {
          throw new UndoRefusedException(
              "Another transaction holds a row or a table. End it, and try again.");
        }
      }
    }
  }

  private boolean resetUnderLock(Link second, LongConsumer steps) {
    UndoContext locked = plan.context();
    return resetter.resetUnderLock(second, locked, () -> replayWithin(locked), steps);
  }

  private Replay replayWithin(UndoContext locked) {
    readAgain();
    plan.requireCoverage();
    if (!tablesOf(locked).equals(tablesOf(plan.context()))) {
      throw new UndoRefusedException("Tables were created or dropped meanwhile. Try again.");
    }
    return plan.replay();
  }

  private static List<TableName> tablesOf(UndoContext context) {
    return Objects.requireNonNull(context.reset()).tables();
  }

  private void readAgain() {
    ResetPlan next = new ResetPlan(history, readings.get(), rowsOnly);
    if (onlyAsPrepared && !next.takesBackTheSameAs(plan)) {
      next.close();
      throw new UndoRefusedException(
          "The database was written to, or the mark was moved, after the preview. Preview it again.");
    }
    plan.close();
    plan = next;
  }

  private static boolean asDbw(Link link, BooleanSupplier attempt) {
    boolean[] done = {false};
    link.run(
        connection ->
            ApplicationConnections.asDbw(connection, () -> done[0] = attempt.getAsBoolean()));
    return done[0];
  }

  @Override
  public void close() {
    plan.close();
  }
}
