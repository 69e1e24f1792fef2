package com.dbw.internal.session;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.HistoryCursor;
import com.dbw.internal.history.HistoryReader;
import com.dbw.internal.history.HistoryTrimmer;
import com.dbw.internal.provision.TableScanner;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One database's changes as they happen, after an optional stretch of its history. It keeps the
 * triggers in order, applies the retention, and resumes where it was after any failure.
 */
final class LiveSource implements AuditSource {
  private static final Duration RETRY = Duration.ofMillis(500);

  private final Site site;
  private final WatchedDatabase watched;
  private final List<TableScanner> upkeeps;
  private final @Nullable HistoryTrimmer trimming;
  private final List<Event> events = new ArrayList<>();
  private @Nullable HistoryReader history;
  private @Nullable HistoryCursor cursor;
  private @Nullable Extent extent;
  private @Nullable String trouble;
  private boolean stale = true;
  private boolean waiting;
  private volatile long passed;

  /**
   * Makes a source that goes on from {@code extent}'s end once the history has been shown. Without
   * the two, the database was down at the start, and is watched from when it comes up.
   */
  LiveSource(Site site, @Nullable HistoryReader history, @Nullable Extent extent) {
    this.site = site;
    this.watched = site.reader();
    this.upkeeps = site.upkeeps();
    this.history = history;
    this.extent = extent;
    this.trimming = site.trimming();
    this.cursor = history == null ? null : history.cursor();
    this.trouble = history == null ? "" : null;
  }

  @Override
  public Batch poll(Duration wait) {
    State state;
    try {
      if (trouble != null) {
        RetryPolicy.pause(RETRY);
      }
      state = watched.link().impatiently(() -> next(wait));
      if (trouble != null) {
        events.add(0, status("Watching again."));
        trouble = null;
      }
    } catch (DatabaseException e) {
      state = failed(e);
    }
    events.addAll(site.takeNotices());
    List<Event> read = List.copyOf(events);
    events.clear();
    waiting = state == State.WAITING;
    return new Batch(read, state, cursor == null ? 0 : cursor.no());
  }

  @Override
  public void shown(Batch batch) {
    passed = batch.position();
  }

  private State next(Duration wait) {
    if (cursor == null) {
      site.watches().forEach(WatchedDatabase::startLate);
      extent = watched.log().advance();
      cursor = site.history().cursorAtEnd(extent);
    }
    Extent known = Objects.requireNonNull(extent);
    if (history != null) {
      if (trouble != null) {
        cursor.meet(watched.log().advance(), events);
      }
      Batch batch = history.poll(wait);
      events.addAll(batch.events());
      if (batch.state() != State.ENDED) {
        return batch.state();
      }
      history = null;
      cursor.skipTo(known.stored().last());
      return State.WAITING;
    }
    if (stale || waiting) {
      known = look(known, Math.min(passed, cursor.no()), wait);
      cursor.meet(known, events);
    }
    cursor.read(known.stored().last(), events);
    if (cursor.no() >= known.stored().last()) {
      return State.WAITING;
    }
    return cursor.isMidTransaction() ? State.MID_TRANSACTION : State.MORE;
  }

  /** Housekeeping comes before the wait, so that none lies between a commit and the screen. */
  private Extent look(Extent known, long shown, Duration wait) {
    if (trouble != null) {
      upkeeps.forEach(TableScanner::lookNow);
    } else {
      upkeeps.forEach(TableScanner::lookIfDue);
      stale |= trimming != null && trimming.trim(known, shown);
    }
    Duration longest = wait;
    for (TableScanner upkeep : upkeeps) {
      longest = upkeep.limit(longest);
    }
    try {
      if (!stale && !watched.log().await(longest)) {
        return known;
      }
    } catch (InterruptedException e) {
      throw RetryPolicy.interrupted(e);
    }
    upkeeps.forEach(TableScanner::markDue);
    Extent current = watched.log().advance();
    extent = current;
    stale = false;
    return current;
  }

  private State failed(DatabaseException error) {
    if (error.reason() == Reason.PASSWORD) {
      throw error;
    }
    if (error.reason() == Reason.NOT_INSTALLED) {
      history = null;
    }
    stale = true;
    String message = String.valueOf(error.getMessage());
    boolean toldAtStart = "".equals(trouble) && error.reason() == Reason.UNAVAILABLE;
    if (!message.equals(trouble) && !toldAtStart) {
      events.add(status(message + " dbw keeps trying."));
    }
    trouble = message;
    // The feed lets other databases speak if the rest of a transaction is long in coming.
    return cursor != null && cursor.isMidTransaction() ? State.MID_TRANSACTION : State.WAITING;
  }

  private Notice status(String message) {
    return Notice.now(watched.database(), Notice.Kind.STATUS, null, message);
  }
}
