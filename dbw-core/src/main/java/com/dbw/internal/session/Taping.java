package com.dbw.internal.session;

import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.pipeline.EventBuffer;
import com.dbw.internal.source.Follower;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Reads a follower onto a tape in the background, since nothing else stores its changes. */
final class Taping implements AutoCloseable {
  /** A source that compares does so once, at the end. */
  private static final Duration UNTIL_THE_END = Duration.ofDays(365);

  private final Follower follower;
  private final EventBuffer tape = new EventBuffer();
  private final FutureTask<Boolean> reading = new FutureTask<>(this::read, true);

  Taping(Follower follower) {
    this.follower = follower;
    Thread thread = new Thread(reading, "dbw-tape");
    thread.setDaemon(true);
    thread.start();
  }

  private void read() {
    AuditSource source = follower.source();
    AuditSource.Batch batch;
    do {
      batch = source.poll(UNTIL_THE_END);
      batch.events().forEach(tape::add);
    } while (batch.state() != AuditSource.State.ENDED && !reading.isCancelled());
  }

  /** Returns once all that has committed by now is on the tape. */
  void end() {
    follower.endHere();
    try {
      reading.get();
    } catch (InterruptedException e) {
      throw RetryPolicy.interrupted(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) Objects.requireNonNull(e.getCause());
    }
  }

  Follower follower() {
    return follower;
  }

  AuditSource play() {
    return tape.play();
  }

  @Override
  public void close() {
    reading.cancel(true);
    tape.close();
  }
}
