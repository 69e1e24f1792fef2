package com.dbw.internal.source.logical;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.internal.source.FailureLog;
import com.dbw.spi.AuditSource;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import com.dbw.spi.ChangeStream;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Reads a logical stream. One that is lost cannot be resumed, so reconnecting leaves a gap. */
final class LogicalReader implements AuditSource {
  /** How long a notice about the tables may have to wait for the end of a read. */
  private static final Duration LONGEST_WAIT = Duration.ofMillis(200);

  private final LogicalSource source;
  private final ChangeStream stream;
  private final Queue<Notice> notices;
  private final FailureLog failures;

  LogicalReader(LogicalSource source, ChangeStream stream, Queue<Notice> notices) {
    this.source = source;
    this.stream = stream;
    this.notices = notices;
    this.failures = new FailureLog(source.database(), !source.isStreaming());
  }

  @Override
  public Batch poll(Duration wait) {
    List<Event> events = new ArrayList<>();
    State state = source.isStreaming() ? read(wait, events) : reconnect(events);
    while (state != State.MID_TRANSACTION && !notices.isEmpty()) {
      events.add(notices.remove());
    }
    return new Batch(events, state, 0);
  }

  private State read(Duration wait, List<Event> events) {
    try {
      return stream.read(wait.compareTo(LONGEST_WAIT) < 0 ? wait : LONGEST_WAIT, events);
    } catch (DatabaseException e) {
      source.disconnect();
      var unused = failures.failed(e); // the gap gives the reason
      String message = e.getMessage() + " Changes are missing until dbw is watching again.";
      events.add(Notice.now(source.database(), Notice.Cause.SOURCE_INTERRUPTED, null, message));
      return State.WAITING;
    }
  }

  private State reconnect(List<Event> events) {
    if (source.hasEnded()) {
      return State.ENDED;
    }
    failures.pauseIfFailing();
    try {
      source.connect(false, events::add);
      failures.succeeded().ifPresent(events::add);
    } catch (DatabaseException e) {
      source.disconnect();
      failures.failed(e).ifPresent(events::add);
    }
    return State.WAITING;
  }
}
