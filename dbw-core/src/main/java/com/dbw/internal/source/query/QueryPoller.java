package com.dbw.internal.source.query;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.config.Query;
import com.dbw.spi.AuditSource;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The differences between each result of a query and the next, as one transaction each. */
final class QueryPoller implements AuditSource {
  private static final int BATCH = 500;

  private final Database database;
  private final Query query;
  private final QueryRunner runner;
  private final boolean alone;
  private final Consumer<Snapshot> onShown;
  private final CountDownLatch end = new CountDownLatch(1);

  /** The results whose differences are on their way to the output, by their last batch. */
  private final Map<Long, Snapshot> awaitingOutput = new ConcurrentHashMap<>();

  private @Nullable Snapshot last;
  private @Nullable Snapshot next;
  private @Nullable Round round;
  private @Nullable String lastFailure;
  private boolean isLast;
  private long rounds;
  private long no;

  /** A comparison that is being handed out. */
  private record Round(Comparison comparison, Transaction transaction, Snapshot result) {}

  /** The consumer gets a result once all its differences have reached the output. */
  QueryPoller(
      Database database,
      Query query,
      QueryRunner runner,
      boolean alone,
      Consumer<Snapshot> onShown) {
    this.database = database;
    this.query = query;
    this.runner = runner;
    this.alone = alone;
    this.onShown = onShown;
  }

  /** Gives it a baseline, and a result that is read already. Without, it takes the first as one. */
  void begin(Snapshot baseline, Snapshot result) {
    last = baseline;
    next = result;
  }

  void once() {
    isLast = true;
  }

  void endHere() {
    end.countDown();
  }

  @Override
  public Batch poll(Duration wait) {
    List<Event> events = new ArrayList<>();
    if (round == null) {
      Snapshot result = next != null ? next : fetch(wait, events);
      next = null;
      if (result != null) {
        round = compare(result, events);
      }
    }
    long position = 0;
    if (round != null) {
      while (round.comparison.hasNext() && events.size() < BATCH) {
        Operation operation = round.comparison.next(no + 1, round.transaction);
        if (operation != null) {
          events.add(operation);
          no++;
        }
      }
      if (round.comparison.hasNext()) {
        return new Batch(events, State.MID_TRANSACTION, 0);
      }
      position = rounds;
      awaitingOutput.put(position, round.result);
      round = null;
    }
    return new Batch(events, isLast ? State.ENDED : State.WAITING, position);
  }

  @Override
  public void shown(Batch batch) {
    Snapshot result = awaitingOutput.remove(batch.position());
    if (result != null) {
      onShown.accept(result);
    }
  }

  /** A failure loses nothing: the next result is compared with the last that could be read. */
  private @Nullable Snapshot fetch(Duration wait, List<Event> events) {
    try {
      isLast = end.await(wait.toMillis(), TimeUnit.MILLISECONDS);
      Snapshot result = runner.fetch(last);
      if (lastFailure != null) {
        events.add(notice(Cause.RESUMED, "Watching %s again.".formatted(query.subject())));
        lastFailure = null;
      }
      return result;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      isLast = true;
    } catch (DbwException e) {
      if (alone && e instanceof DuplicateKeyException) {
        throw e;
      }
      String message = String.valueOf(e.getMessage());
      if (isLast) {
        events.add(
            notice(Cause.SOURCE_INTERRUPTED, message + " The query's changes are not known."));
      } else if (!message.equals(lastFailure)) {
        events.add(notice(Cause.RETRYING, message + " dbw keeps trying."));
      }
      lastFailure = message;
    }
    return null;
  }

  /** Returns null if there is nothing to show or to save. */
  private @Nullable Round compare(Snapshot result, List<Event> events) {
    Snapshot old = last;
    last = result;
    if (old == null) {
      events.add(notice(Cause.TABLE_ADDED, "Now watching %s.".formatted(query.subject())));
    }
    if (old == null || old.equals(result)) {
      return null;
    }
    boolean layoutChanged = !old.layout().equals(result.layout());
    if (!old.layout().table().equals(result.layout().table())) {
      events.add(
          notice(
              Cause.TABLE_ALTERED,
              "The columns of %s have changed. Earlier values of new ones are not known."
                  .formatted(query.subject())));
    }
    Comparison comparison = new Comparison(layoutChanged ? old.in(result.layout()) : old, result);
    if (!layoutChanged && !comparison.hasNext()) {
      return null;
    }
    String id = String.valueOf(++rounds);
    return new Round(
        comparison,
        new Transaction(database, id, result.at(), null, null, null, null, null),
        result);
  }

  private Notice notice(Cause cause, String message) {
    return Notice.now(database, cause, new TableName(null, query.name()), message);
  }
}
