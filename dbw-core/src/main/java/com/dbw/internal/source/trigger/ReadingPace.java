package com.dbw.internal.source.trigger;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Spaces a live reader's rounds while changes arrive at a high rate. A round costs the server as
 * much as dozens of small transactions do, however few it finds. Not thread-safe.
 */
final class ReadingPace {
  /** Below the time for which the pipeline holds back a change of another database. */
  private static final Duration BUSY_ROUND = Duration.ofMillis(20);

  /** A database is busy with this many operations in a round, or in each 20 ms of a longer one. */
  private static final int BUSY_OPERATIONS = 5;

  private long lastRound;
  private boolean busy;

  ReadingPace(long nanoTime) {
    lastRound = nanoTime;
  }

  /** Notes how many new operations a round has found, which began at a {@link System#nanoTime}. */
  void found(long operations, long start) {
    double rounds = Math.max(1, (double) (start - lastRound) / BUSY_ROUND.toNanos());
    busy = operations >= BUSY_OPERATIONS * rounds;
    lastRound = start;
  }

  /** Waits for the next round's turn and returns true, or returns false at once if it is quiet. */
  boolean pauseIfBusy(Duration longest) throws InterruptedException {
    if (busy) {
      long rest = lastRound + BUSY_ROUND.toNanos() - System.nanoTime();
      TimeUnit.NANOSECONDS.sleep(Math.min(rest, longest.toNanos()));
    }
    return busy;
  }
}
