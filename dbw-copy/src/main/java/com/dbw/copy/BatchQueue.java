package com.dbw.copy;

import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Reject;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Hands what the readers add to the writer, in order, in batches by count, size and time. Readers
 * wait while a full batch is ready and the next is full too: that is the back-pressure.
 */
final class BatchQueue {
  private static final long MOST_BYTES = 8 << 20;
  private static final int OVERHEAD = 128;

  private final int mostRecords;
  private final long longestWait;
  private Batch filling = new Batch();
  private @Nullable Batch ready;
  private @Nullable Throwable failure;
  private int readers;
  private boolean claimed;
  private boolean stopped;

  BatchQueue(int mostRecords, Duration longestWait) {
    this.mostRecords = mostRecords;
    this.longestWait = TimeUnit.NANOSECONDS.convert(longestWait);
  }

  /** Returns true the first time only. */
  synchronized boolean claim() {
    boolean first = !claimed;
    claimed = true;
    return first;
  }

  synchronized void expect(int count) {
    readers = count;
  }

  synchronized void readerEnded() {
    readers--;
    notifyAll();
  }

  /** Ends the copy because a reader failed. What a reader throws after a stop is ignored. */
  synchronized void fail(Throwable cause) {
    if (!stopped) {
      failure = cause;
      stop();
    }
  }

  synchronized @Nullable Throwable failure() {
    return failure;
  }

  /** From here on, adding throws {@link CancellationException}. */
  synchronized void stop() {
    stopped = true;
    notifyAll();
  }

  synchronized boolean isStopped() {
    return stopped;
  }

  synchronized void add(Entry event) {
    byte[] payload = event.payload();
    int names = event.source().length() + event.semantics().length() + event.name().length();
    room(names + (payload == null ? 0 : payload.length)).events.add(event);
    added();
  }

  synchronized void reject(Reject reject) {
    room(reject.content().length).rejects.add(reject);
    added();
  }

  synchronized void gap(Batch.Gap gap) {
    room(gap.reject().content().length).gaps.add(gap);
    added();
  }

  /** Has the writer save a checkpoint once all that was added before is committed. */
  synchronized void checkpoint(Progress.Position position) {
    filling.positions.put(position.source(), position);
    if (filling.weight == 0) {
      filling.weight = OVERHEAD;
      notifyAll();
    }
  }

  /** Has the writer run something once all that was added before is committed. */
  synchronized void whenStored(Runnable callback) {
    room(0).callbacks.add(callback);
    notifyAll();
  }

  /** Waits until all that was added is committed. */
  synchronized void drain() {
    boolean[] stored = {false};
    Batch last = room(0);
    last.callbacks.add(() -> signal(stored));
    last.weight = MOST_BYTES; // due at once
    notifyAll();
    while (!stored[0]) {
      awaitWriter();
    }
  }

  private synchronized void signal(boolean[] flag) {
    flag[0] = true;
    notifyAll();
  }

  /** Returns the next batch when it is due, or null when there will be no more. */
  synchronized @Nullable Batch take() throws InterruptedException {
    while (ready == null) {
      boolean ended = stopped || readers == 0;
      long left = longestWait - (System.nanoTime() - filling.since);
      if (filling.weight == 0) {
        if (ended) {
          return null;
        }
        wait();
      } else if (ended || isFull() || left <= 0 || filling.records() == 0) {
        seal();
      } else {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    }
    Batch taken = ready;
    ready = null;
    notifyAll();
    return taken;
  }

  /** Tells whether a full batch is waiting. */
  synchronized boolean hasBacklog() {
    return ready != null || isFull();
  }

  /** Returns the next batch if it is full already, and of nothing but events. */
  synchronized @Nullable Batch takeBacklog() throws InterruptedException {
    Batch next = ready != null ? ready : filling;
    return next.hasOnlyEvents() && hasBacklog() ? take() : null;
  }

  private Batch room(int bytes) {
    while (stopped || (isFull() && ready != null)) {
      awaitWriter();
    }
    if (isFull()) {
      seal();
    }
    if (filling.records() == 0) {
      filling.since = System.nanoTime();
    }
    filling.weight += OVERHEAD + bytes;
    return filling;
  }

  private void added() {
    if (filling.records() == 1 || isFull()) {
      notifyAll();
    }
  }

  private boolean isFull() {
    return filling.records() >= mostRecords || filling.weight >= MOST_BYTES;
  }

  private void seal() {
    ready = filling;
    filling = new Batch();
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private void awaitWriter() {
    if (stopped) {
      throw new CancellationException();
    }
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
