package com.dbw.jdbc.internal.capture;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Transaction;
import com.dbw.feed.View;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.TransactionDelimiter;
import com.dbw.jdbc.internal.vendor.TargetTable;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Numbers committed transactions and hands them to the listeners, one at a time. Thread-safe.
 *
 * <p>Say A and B update the same row, and B waits for A's lock. B's thread may return from its
 * commit before A's does, yet A's change must be delivered first. So each transaction reserves a
 * slot in a queue before it commits, while it still holds its row locks, and completes it
 * afterwards. No thread waits for another's commit: whoever completes the oldest slot delivers all
 * that are ready.
 */
public final class EventDispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(EventDispatcher.class);

  private final LayoutHistory layouts = new LayoutHistory();
  private final EventFilter filter;
  private final List<Output> listeners;
  private final Queue<Slot> slots = new ArrayDeque<>();
  private boolean isDelivering;
  private long lastNo;

  static final class Slot {
    private @Nullable List<Event> events;
  }

  public EventDispatcher(View view, List<Output> listeners) {
    // Only watched tables are captured, so the filter has none to leave out.
    this.filter =
        new EventFilter(
            view, ColumnRules.ofUnchecked(view, layouts), table -> true, operation -> true);
    this.listeners = List.copyOf(listeners);
  }

  /** Makes the masks of a table's ancestors, and of a partition itself, hold for its rows. */
  void addRelatedNames(TargetTable target) {
    if (target.names().size() > 1) {
      layouts.addRelated(Map.of(target.table().name(), target.names()));
    }
  }

  synchronized Slot reserve() {
    Slot slot = new Slot();
    slots.add(slot);
    return slot;
  }

  /** Fills a slot, with no events if the commit failed. */
  void complete(Slot slot, List<Event> events) {
    synchronized (this) {
      slot.events = events;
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
    complete(reserve(), List.of(notice));
  }

  private synchronized @Nullable List<Event> next() {
    isDelivering = !slots.isEmpty() && slots.element().events != null;
    return isDelivering ? slots.remove().events : null;
  }

  private void deliver(List<Event> events) {
    List<Event> shown = filter.apply(numbered(events));
    if (shown.isEmpty()) {
      return;
    }
    for (Output listener : listeners) {
      try {
        TransactionDelimiter delimiter = new TransactionDelimiter(listener);
        shown.forEach(delimiter::deliver);
        delimiter.endTransaction();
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
