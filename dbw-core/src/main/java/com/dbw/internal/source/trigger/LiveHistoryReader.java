package com.dbw.internal.source.trigger;

import com.dbw.Event;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.HistoryCursor;
import com.dbw.internal.history.HistoryReader;
import com.dbw.internal.history.HistoryTrimmer;
import com.dbw.internal.provision.TableScanner;
import com.dbw.internal.source.FailureLog;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a selection from a history, and then each change as it commits. Meanwhile it keeps the
 * triggers in place and applies the {@code operationsLimit}. After a failure it resumes where it
 * was.
 */
final class LiveHistoryReader implements AuditSource {
  private final SharedHistory history;
  private final AuditLog log;
  private final List<TableScanner> scanners;
  private final Optional<HistoryTrimmer> trimmer;
  private final FailureLog failures;
  private final ReadingPace pace = new ReadingPace(System.nanoTime());
  private final List<Event> events = new ArrayList<>();

  /** Null once the selection has been read. */
  private @Nullable HistoryReader selection;

  /** Null, like {@link #extent}, while the database has never been up. */
  private @Nullable HistoryCursor cursor;

  private @Nullable Extent extent;
  private boolean extentIsStale = true;
  private boolean caughtUp;

  /** The last number that has reached the output. Only operations up to it may be deleted. */
  private volatile long shown;

  /** Without a selection and its extent, the database is down, and is started when it comes up. */
  LiveHistoryReader(
      SharedHistory history, @Nullable HistoryReader selection, @Nullable Extent extent) {
    this.history = history;
    this.log = history.log();
    this.scanners = history.sources().stream().map(TriggerSource::scanner).toList();
    this.trimmer = history.trimmer();
    this.failures = new FailureLog(history.database(), selection == null);
    this.selection = selection;
    this.cursor = selection == null ? null : selection.cursor();
    this.extent = extent;
    if (selection != null) {
      history.sources().forEach(source -> source.provisioner().watchForPauses());
    }
  }

  @Override
  public Batch poll(Duration wait) {
    State state;
    try {
      failures.pauseIfFailing();
      state = history.reader().link().withTimeout(() -> next(wait));
      failures.succeeded().ifPresent(resumed -> events.add(0, resumed));
    } catch (DatabaseException e) {
      failures.failed(e).ifPresent(events::add);
      selection = e.reason() == Reason.NOT_INSTALLED ? null : selection;
      extentIsStale = true;
      state = cursor != null && cursor.isMidTransaction() ? State.MID_TRANSACTION : State.WAITING;
    }
    events.addAll(history.takeNotices());
    List<Event> read = List.copyOf(events);
    events.clear();
    caughtUp = state == State.WAITING;
    return new Batch(read, state, cursor == null ? 0 : cursor.no());
  }

  @Override
  public void shown(Batch batch) {
    shown = batch.position();
  }

  private State next(Duration wait) {
    if (cursor == null) {
      history.sources().forEach(TriggerSource::startLate);
      extent = log.advance();
      cursor = history.history().cursorAtEnd(extent);
    }
    Extent known = Objects.requireNonNull(extent);
    if (selection != null) {
      if (failures.isFailing()) {
        cursor.meet(log.advance(), events);
      }
      Batch batch = selection.poll(wait);
      events.addAll(batch.events());
      if (batch.state() != State.ENDED) {
        return batch.state();
      }
      selection = null;
      cursor.skipTo(known.stored().last());
      return State.WAITING;
    }
    if (extentIsStale || caughtUp) {
      known = awaitCommit(known, Math.min(shown, cursor.no()), wait);
      cursor.meet(known, events);
    }
    cursor.read(known.stored().last(), events);
    if (cursor.no() >= known.stored().last()) {
      return State.WAITING;
    }
    return cursor.isMidTransaction() ? State.MID_TRANSACTION : State.MORE;
  }

  /** Scans and deletes before it waits, so that neither lies between a commit and the screen. */
  private Extent awaitCommit(Extent known, long deletable, Duration wait) {
    if (failures.isFailing()) {
      scanners.forEach(TableScanner::lookNow);
    } else {
      scanners.forEach(TableScanner::lookIfDue);
      extentIsStale |= trimmer.isPresent() && trimmer.get().trim(known, deletable);
    }
    Duration longest = wait;
    for (TableScanner scanner : scanners) {
      longest = scanner.limit(longest);
    }
    try {
      if (!extentIsStale && !pace.pauseIfBusy(longest) && !log.await(longest)) {
        return known;
      }
    } catch (InterruptedException e) {
      throw RetryPolicy.interrupted(e);
    }
    scanners.forEach(TableScanner::markDue);
    long start = System.nanoTime();
    Extent current = log.advanceLive();
    pace.found(current.stored().last() - known.stored().last(), start);
    if (current.lastSchemaChange() != known.lastSchemaChange()) {
      // A new table's notice comes before the next look, and its parent's masks must hold for it.
      history.sources().forEach(source -> source.provisioner().readHierarchy());
    }
    extent = current;
    extentIsStale = false;
    return current;
  }
}
