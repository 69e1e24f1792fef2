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

/** One source in a feed. Its own thread reads the next batch while the feed shows this one. */
final class SourceReader {
  private final AuditSource source;
  private final EventFilter lens;
  private final @Nullable Database live;
  private final BlockingQueue<Arrival> arrivals = new ArrayBlockingQueue<>(1);
  private final Thread reader;

  private Arrival current = new Arrival(new Batch(List.of(), State.MORE, 0), List.of(), null);
  private long takenAt = System.nanoTime();
  private int next;

  private record Arrival(Batch batch, List<Event> events, @Nullable Throwable failure) {}

  SourceReader(Pipeline.Input input, Duration interval, Runnable onArrival) {
    this.source = input.source();
    this.lens = input.lens();
    this.live = input.live();
    this.reader = new Thread(() -> read(interval, onArrival), "dbw-reader");
    reader.setDaemon(true);
  }

  void start() {
    reader.start();
  }

  /** Asks the reader to stop. It does so when its current call to the database returns. */
  void stop() {
    reader.interrupt();
  }

  void join() throws InterruptedException {
    reader.join();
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
      return new Arrival(batch, lens.apply(batch.events()), null);
    } catch (RuntimeException | Error e) {
      return new Arrival(new Batch(List.of(), State.ENDED, 0), List.of(), e);
    }
  }

  /** Moves on to the next batch if this one is used up and another has arrived. */
  boolean refill() {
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

  /** Returns the time by which the next event is merged. A notice holds back none of them. */
  Instant time() {
    return peek() instanceof Operation operation ? operation.transaction().at() : Instant.MIN;
  }

  State state() {
    return current.batch.state();
  }

  Duration age() {
    return Duration.ofNanos(System.nanoTime() - takenAt);
  }

  /** Returns the gap that a live source leaves if it has failed. */
  Optional<Notice> farewell() {
    Throwable failure = current.failure;
    if (live == null || failure == null) {
      return Optional.empty();
    }
    String cause = failure instanceof DbwException ? failure.getMessage() : "Reading has failed.";
    return Optional.of(
        Notice.now(live, Notice.Kind.GAP, null, cause + " This run shows no more of its changes."));
  }

  @Nullable Throwable failure() {
    return current.failure;
  }
}
