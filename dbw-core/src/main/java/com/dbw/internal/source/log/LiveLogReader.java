package com.dbw.internal.source.log;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.internal.source.FailureLog;
import com.dbw.spi.AuditSource;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.LogStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Reads a live log, and keeps trying while its server is away. */
final class LiveLogReader implements AuditSource {
  private static final int MOST_SCHEMA_CHANGES = 1000;

  private final Database database;
  private final LogStream stream;
  private final Queue<Notice> remarks;
  private final FailureLog failures;
  private final Deque<Notice> schemaChanges = new ArrayDeque<>();
  private volatile boolean isEnding;
  private volatile @Nullable DatabaseException endFailure;

  /** The remarks are put between transactions as they arrive. */
  LiveLogReader(Database database, LogStream stream, Queue<Notice> remarks, boolean downAtStart) {
    this.database = database;
    this.stream = stream;
    this.remarks = remarks;
    this.failures = new FailureLog(database, downAtStart);
  }

  /** Makes it end after what has committed by now. May be called from any thread. */
  void endHere() {
    try {
      stream.endHere();
    } catch (DatabaseException e) {
      endFailure = e;
    }
    isEnding = true;
  }

  /** Returns the latest schema changes that it has read. May be called from any thread. */
  List<Notice> recentSchemaChanges() {
    synchronized (schemaChanges) {
      return List.copyOf(schemaChanges);
    }
  }

  @Override
  public Batch poll(Duration wait) {
    List<Event> events = new ArrayList<>();
    State state = read(wait, events);
    events.forEach(this::remember);
    while (state != State.MID_TRANSACTION && !remarks.isEmpty()) {
      events.add(remarks.remove());
    }
    return new Batch(events, state, 0);
  }

  private State read(Duration wait, List<Event> events) {
    failures.pauseIfFailing();
    boolean isLastTry = isEnding && failures.isFailing();
    try {
      State state = stream.read(wait, events);
      failures.succeeded().ifPresent(resumed -> events.add(0, resumed));
      DatabaseException unknownEnd = endFailure;
      return unknownEnd != null && state == State.WAITING ? giveUp(unknownEnd, events) : state;
    } catch (DatabaseException e) {
      if (isLastTry) {
        return giveUp(e, events);
      }
      failures.failed(e).ifPresent(events::add);
      return State.WAITING;
    }
  }

  private State giveUp(DatabaseException reason, List<Event> events) {
    String message = reason.getMessage() + " The last changes may be missing.";
    events.add(Notice.now(database, Notice.Cause.SOURCE_INTERRUPTED, null, message));
    return State.ENDED;
  }

  private void remember(Event event) {
    if (event instanceof Notice notice && notice.change() != null) {
      synchronized (schemaChanges) {
        schemaChanges.add(notice);
        if (schemaChanges.size() > MOST_SCHEMA_CHANGES) {
          schemaChanges.remove();
        }
      }
    }
  }
}
