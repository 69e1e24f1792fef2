package com.dbw.internal.pipeline;

import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.internal.spill.OperationList;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps the events of a source without history, so that they can be read many times. Only the
 * notices stay in the heap.
 */
public final class EventBuffer implements AutoCloseable {
  private static final int BATCH = 500;

  private final OperationList operations = new OperationList();

  /** The notices, by the number of operations that came before them. */
  private final Map<Integer, List<Event>> notices = new HashMap<>();

  /** Takes the next event. */
  public synchronized void add(Event event) {
    if (event instanceof Operation operation) {
      operations.add(operation);
    } else {
      notices.computeIfAbsent(operations.size(), index -> new ArrayList<>()).add(event);
    }
  }

  /** Returns a source that reads the events from the start. Use one at a time. */
  public AuditSource events() {
    return new AuditSource() {
      private int index;

      @Override
      public Batch poll(Duration wait) {
        List<Event> events = new ArrayList<>();
        while (events.size() < BATCH) {
          events.addAll(notices.getOrDefault(index, List.of()));
          if (index == operations.size()) {
            return new Batch(events, State.ENDED, index);
          }
          events.add(operations.get(index++));
        }
        return new Batch(events, State.MID_TRANSACTION, index);
      }
    };
  }

  /** May be called while another thread adds, whose next call then fails. */
  @Override
  public synchronized void close() {
    operations.close();
  }
}
