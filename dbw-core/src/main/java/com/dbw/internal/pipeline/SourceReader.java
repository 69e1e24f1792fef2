package com.dbw.internal.pipeline;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.spi.AuditSource;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/** One source of a pipeline. Its thread reads the next batch while this one is delivered. */
final class SourceReader {
  private final AuditSource source;
  private final EventFilter filter;
  private final @Nullable Database live;
  private final BlockingQueue<Arrival> arrivals = new ArrayBlockingQueue<>(1);
  private final Thread thread;

  private Arrival current = new Arrival(new Batch(List.of(), State.MORE, 0), List.of(), null);
  private long takenAt = System.nanoTime();
  private int next;

  /** A batch and its events after filtering, or the failure that ended the source. */
  private record Arrival(Batch batch, List<Event> events, @Nullable Throwable failure) {}

  SourceReader(Pipeline.Input input, Duration interval, Runnable onArrival) {
    this.source = input.source();
    this.filter = input.filter();
    this.live = input.live();
    this.thread = new Thread(() -> read(interval, onArrival), "dbw-reader");
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Asks the thread to stop. It does so when its current call to the database returns. */
  void stop() {
    thread.interrupt();
  }

  void join() throws InterruptedException {
    thread.join();
  }

  private void read(Duration interval, Runnable onArrival) {
    try {
      Arrival arrival;
      do {
        arrival = poll(interval);
        arrivals.put(arrival);
        onArrival.run();
      } while (arrival.batch.state() != State.ENDED);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Arrival poll(Duration interval) {
    try {
      Batch batch = source.poll(interval);
      return new Arrival(batch, filter.apply(batch.events()), null);
    } catch (RuntimeException | Error e) {
      return new Arrival(new Batch(List.of(), State.ENDED, 0), List.of(), e);
    }
  }

  /** Moves on to the next batch if this one is used up and another has arrived. */
  boolean nextBatch() {
    Arrival arrival = hasEvent() ? null : arrivals.poll();
    if (arrival == null) {
      return false;
    }
    current = arrival;
    takenAt = System.nanoTime();
    next = 0;
    return true;
  }

  /** Tells the source that the current batch has been shown. */
  void acknowledge() {
    if (current.failure == null) {
      source.shown(current.batch);
    }
  }

  boolean hasEvent() {
    return next < current.events.size();
  }

  Event peek() {
    return current.events.get(next);
  }

  /** Returns the next operation of the current batch, past any notices. */
  @Nullable Operation nextOperation() {
    for (Event event : current.events.subList(next, current.events.size())) {
      if (event instanceof Operation operation) {
        return operation;
      }
    }
    return null;
  }

  Event take() {
    return current.events.get(next++);
  }

  /**
   * Returns the time by which the next event is merged. A notice sorts first, so it never waits
   * behind a change.
   */
  Instant time() {
    return peek() instanceof Operation operation ? operation.transaction().at() : Instant.MIN;
  }

  State state() {
    return current.batch.state();
  }

  /** Returns the time since the current batch was taken. */
  Duration batchAge() {
    return Duration.ofNanos(System.nanoTime() - takenAt);
  }

  /** Returns the gap that a live source leaves if it has failed. */
  Optional<Notice> failureNotice() {
    Throwable failure = current.failure;
    if (live == null || failure == null) {
      return Optional.empty();
    }
    String reason = failure instanceof DbwException ? failure.getMessage() : "Reading has failed.";
    return Optional.of(
        Notice.now(
            live,
            Notice.Cause.SOURCE_INTERRUPTED,
            null,
            reason + " This run shows no more of its changes."));
  }

  @Nullable Throwable failure() {
    return current.failure;
  }
}
