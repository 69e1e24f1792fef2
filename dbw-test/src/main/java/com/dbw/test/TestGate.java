package com.dbw.test;

import com.dbw.DbwException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * Keeps tests that Spring rolls back apart from the other tests, which may commit. One that is
 * rolled back would see a neighbour's committed rows until their undo, and its locks would hold up
 * that undo. Tests of one kind still run at the same time. Thread-safe.
 */
final class TestGate {
  private final List<Entry> inside = new ArrayList<>();
  private final Duration longestWait;
  private long lastMove = System.nanoTime();

  private record Entry(boolean rollsBack, Thread thread) {}

  /**
   * A test inside may itself be waiting for one outside: for its signal, or for a resource lock
   * that its thread holds. So the gate opens once no test has come in or left for that long.
   */
  TestGate(Duration longestWait) {
    this.longestWait = longestWait;
  }

  /** Waits until no test of the other kind runs. Closing the result lets those in. */
  synchronized StoreResource enter(boolean rollsBack) {
    Entry entry = new Entry(rollsBack, Thread.currentThread());
    while (mustWait(entry)) {
      long left = longestWait.toNanos() - (System.nanoTime() - lastMove);
      if (left <= 0) {
        LoggerFactory.getLogger(DbwExtension.class)
            .warn(
                "No test has ended for {} s, so dbw lets one that commits run beside one that is"
                    + " rolled back. They may see each other's rows.",
                longestWait.toSeconds());
        return add(entry);
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new DbwException("Interrupted while waiting for other tests to end.", e);
      }
    }
    lastMove = System.nanoTime();
    return add(entry);
  }

  /**
   * A pool's thread that waits for a factory's dynamic tests may take up another test meanwhile.
   */
  private boolean mustWait(Entry entry) {
    return inside.stream().anyMatch(other -> other.rollsBack != entry.rollsBack)
        && inside.stream().noneMatch(other -> other.thread.equals(entry.thread));
  }

  private StoreResource add(Entry entry) {
    inside.add(entry);
    return () -> leave(entry);
  }

  private synchronized void leave(Entry entry) {
    inside.remove(entry);
    lastMove = System.nanoTime();
    notifyAll();
  }
}
