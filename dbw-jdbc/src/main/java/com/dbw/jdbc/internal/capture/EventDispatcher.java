package com.dbw.jdbc.internal.capture;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Transaction;
import com.dbw.feed.View;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.pipeline.EventFilter;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Numbers committed transactions and hands them to the listeners, one at a time. Thread-safe.
 *
 * <p>A commit takes its turn while it still holds its row locks, so turns are in each row's order.
 * No thread waits for another's commit: whoever ends the oldest turn delivers all that are ready.
 */
public final class EventDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(EventDispatcher.class);

  private final EventFilter filter;
  private final List<Output> listeners;
  private final Queue<Turn> turns = new ArrayDeque<>();
  private boolean isDelivering;
  private long lastNo;

  static final class Turn {
    private @Nullable List<Event> events;
  }

  public EventDispatcher(View view, WatchedTables scope, List<Output> listeners) {
    this.filter =
        new EventFilter(
            view,
            ColumnRules.ofUnchecked(view),
            table -> scope.mayWatch(table.name()),
            operation -> true);
    this.listeners = List.copyOf(listeners);
  }

  synchronized Turn enter() {
    Turn turn = new Turn();
    turns.add(turn);
    return turn;
  }

  /** Ends a turn, with nothing if the commit failed. */
  void leave(Turn turn, List<Event> events) {
    synchronized (this) {
      turn.events = events;
      if (isDelivering) {
        return;
      }
      isDelivering = true;
    }
    for (List<Event> ready = next(); ready != null; ready = next()) {
      deliver(ready);
    }
  }

  void announce(Notice notice) {
    leave(enter(), List.of(notice));
  }

  private synchronized @Nullable List<Event> next() {
    isDelivering = !turns.isEmpty() && turns.element().events != null;
    return isDelivering ? turns.remove().events : null;
  }

  private void deliver(List<Event> events) {
    List<Event> shown = filter.apply(numbered(events));
    if (shown.isEmpty()) {
      return;
    }
    for (Output listener : listeners) {
      try {
        for (Event event : shown) {
          if (event instanceof Operation operation) {
            listener.operation(operation);
          } else {
            listener.notice((Notice) event);
          }
        }
        if (shown.stream().anyMatch(Operation.class::isInstance)) {
          listener.endTransaction();
        }
        listener.flush();
      } catch (Throwable e) {
        // Even an Error: the commit has succeeded, and the application must not think otherwise.
        LOG.error("A listener of dbw failed, and misses the rest of a transaction.", e);
      }
    }
  }

  private List<Event> numbered(List<Event> events) {
    List<Event> numbered = new ArrayList<>(events.size());
    Transaction shared = null;
    for (Event event : events) {
      if (event instanceof Operation each) {
        shared = shared == null ? committed(each.transaction()) : shared;
        numbered.add(
            new Operation(
                ++lastNo,
                shared,
                each.at(),
                each.kind(),
                each.table(),
                each.before(),
                each.after(),
                each.query()));
      } else {
        numbered.add(event);
      }
    }
    return numbered;
  }

  private static Transaction committed(Transaction open) {
    return new Transaction(
        open.database(),
        open.id(),
        Instant.now(),
        open.user(),
        open.app(),
        open.client(),
        open.session(),
        open.tag());
  }
}
