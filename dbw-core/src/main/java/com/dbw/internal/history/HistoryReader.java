package com.dbw.internal.history;

import com.dbw.Event;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads one database's stored history up to a number, and then ends. It deletes nothing. */
public final class HistoryReader implements AuditSource {
  private final HistoryCursor cursor;
  private final long upTo;
  private final List<Event> events;

  /** The given events come first. */
  HistoryReader(HistoryCursor cursor, Extent extent, long upTo, List<? extends Event> first) {
    this.cursor = cursor;
    this.upTo = Math.min(upTo, extent.stored().last());
    this.events = new ArrayList<>(first);
    cursor.meet(extent, events);
  }

  public HistoryCursor cursor() {
    return cursor;
  }

  @Override
  public Batch poll(Duration wait) {
    cursor.read(upTo, events);
    List<Event> read = List.copyOf(events);
    events.clear();
    State more = cursor.isMidTransaction() ? State.MID_TRANSACTION : State.MORE;
    return new Batch(read, cursor.no() >= upTo ? State.ENDED : more, cursor.no());
  }
}
