package com.dbw.test;

import com.dbw.DbwException;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps tests that Spring rolls back apart from the other tests, which may commit. One that is
 * rolled back would see a neighbour's committed rows until their undo, and its locks would hold up
 * that undo. Tests of one kind still run at the same time. Thread-safe.
 */
final class TestGate {
  private final List<Entry> inside = new ArrayList<>();

  private record Entry(boolean rollsBack, Thread thread) {}

  /** Waits until no test of the other kind runs. Closing the result lets those in. */
  synchronized StoreResource enter(boolean rollsBack) {
    Entry entry = new Entry(rollsBack, Thread.currentThread());
    // A pool's thread that waits for a factory's dynamic tests may take up another test meanwhile.
    while (inside.stream().anyMatch(other -> other.rollsBack != rollsBack)
        && inside.stream().noneMatch(other -> other.thread.equals(entry.thread))) {
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new DbwException("Interrupted while waiting for other tests to end.", e);
      }
    }
    inside.add(entry);
    return () -> leave(entry);
  }

  private synchronized void leave(Entry entry) {
    inside.remove(entry);
    notifyAll();
  }
}
