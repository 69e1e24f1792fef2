package com.dbw.internal.session;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.AuditSource;
import com.dbw.spi.ChangeStream;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Reads a logical watch's stream. A lost stream cannot be resumed, so it is a gap. */
final class LogicalSource implements AuditSource {
  private static final Duration RETRY = Duration.ofMillis(500);

  /** How long a notice about the tables may wait. */
  private static final Duration LONGEST_WAIT = Duration.ofMillis(200);

  private final LogicalWatch watch;
  private final ChangeStream stream;
  private final Queue<Notice> notices;
  private String trouble = "";

  LogicalSource(LogicalWatch watch, ChangeStream stream, Queue<Notice> notices) {
    this.watch = watch;
    this.stream = stream;
    this.notices = notices;
  }

  @Override
  public Batch poll(Duration wait) {
    List<Event> events = new ArrayList<>();
    State state = watch.isStreaming() ? read(wait, events) : reconnect(events);
    while (state != State.MID_TRANSACTION && !notices.isEmpty()) {
      events.add(notices.remove());
    }
    return new Batch(events, state, 0);
  }

  private State read(Duration wait, List<Event> events) {
    try {
      return stream.read(wait.compareTo(LONGEST_WAIT) < 0 ? wait : LONGEST_WAIT, events);
    } catch (DatabaseException e) {
      watch.disconnect();
      trouble = String.valueOf(e.getMessage());
      events.add(
          notice(Notice.Kind.GAP, trouble + " Changes are missing until dbw is watching again."));
      return State.WAITING;
    }
  }

  private State reconnect(List<Event> events) {
    if (watch.hasEnded()) {
      return State.ENDED;
    }
    RetryPolicy.pause(RETRY);
    try {
      watch.connect(false, events::add);
      events.add(notice(Notice.Kind.STATUS, "Watching again."));
    } catch (DatabaseException e) {
      watch.disconnect();
      if (e.reason() == Reason.PASSWORD) {
        throw e;
      }
      String message = String.valueOf(e.getMessage());
      if (!message.equals(trouble) && !trouble.isEmpty()) {
        events.add(notice(Notice.Kind.STATUS, message + " dbw keeps trying."));
      }
      trouble = message;
    }
    return State.WAITING;
  }

  private Notice notice(Notice.Kind kind, String message) {
    return Notice.now(watch.database(), kind, null, message);
  }
}
