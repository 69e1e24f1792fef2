package com.dbw.internal.source.trigger;

import com.dbw.Notice;
import com.dbw.feed.View;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.RecordedRange;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.provision.BackgroundTableScanner;
import com.dbw.internal.source.SourceRecording;
import com.dbw.spi.AuditSource;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A recording of a source with a history, which has only to note its first and last position. */
final class HistoryRecording implements SourceRecording {
  private final SharedHistory history;
  private final Position start;
  private final List<BackgroundTableScanner> scanners;
  private @Nullable RecordedRange recorded;

  HistoryRecording(SharedHistory history) {
    this.history = history;
    this.start = history.now(history.reader().notifier().listener());
    this.scanners =
        history.sources().stream()
            .map(source -> new BackgroundTableScanner(source.scanner()))
            .toList();
  }

  @Override
  public void end() {
    close();
    recorded =
        RetryPolicy.reconnecting(
            RetryPolicy.USUAL,
            history.reader().notifier().of(Notice.Cause.RETRYING),
            () -> history.since(start));
  }

  @Override
  public AuditSource events() {
    return Objects.requireNonNull(recorded, "The recording has not ended").open();
  }

  @Override
  public EventFilter filter(UnaryOperator<View> adjust) {
    return history.filter(adjust);
  }

  @Override
  public void close() {
    scanners.forEach(BackgroundTableScanner::close);
  }
}
