package com.dbw.internal.source;

import com.dbw.feed.View;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.pipeline.EventBuffer;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Records a source that has no history, by reading it into a buffer on a thread of its own. */
public final class EventRecorder implements SourceRecording {
  /** A query is run once per poll, so with this wait it runs only when the recording ends. */
  private static final Duration UNTIL_THE_END = Duration.ofDays(365);

  private final EventBuffer buffer = new EventBuffer();
  private final FutureTask<Boolean> reading;
  private final Runnable endSource;
  private final Function<UnaryOperator<View>, EventFilter> filters;
  private final boolean isNet;

  /** Starts at once. {@code endSource} must make the source end after what has committed. */
  public EventRecorder(
      AuditSource source,
      Runnable endSource,
      Function<UnaryOperator<View>, EventFilter> filters,
      boolean isNet) {
    this.endSource = endSource;
    this.filters = filters;
    this.isNet = isNet;
    this.reading = new FutureTask<>(() -> read(source), true);
    Thread thread = new Thread(reading, "dbw-recorder");
    thread.setDaemon(true);
    thread.start();
  }

  private void read(AuditSource source) {
    AuditSource.Batch batch;
    do {
      batch = source.poll(UNTIL_THE_END);
      batch.events().forEach(buffer::add);
    } while (batch.state() != AuditSource.State.ENDED && !reading.isCancelled());
  }

  @Override
  public void end() {
    endSource.run();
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

  @Override
  public AuditSource events() {
    return buffer.events();
  }

  @Override
  public EventFilter filter(UnaryOperator<View> adjust) {
    return filters.apply(adjust);
  }

  @Override
  public boolean isNet() {
    return isNet;
  }

  @Override
  public void close() {
    reading.cancel(true);
    buffer.close();
  }
}
