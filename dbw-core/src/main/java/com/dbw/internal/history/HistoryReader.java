package com.dbw.internal.history;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Reads one database's stored history up to a number, and then ends. It deletes nothing. */
public final class HistoryReader implements AuditSource {
  private final HistoryCursor cursor;
  private final long upTo;
  private final Range stored;
  private final List<Event> events;
  private final long start;
  private volatile long reached;

  /** The given events come first. */
  HistoryReader(HistoryCursor cursor, Extent extent, long upTo, List<? extends Event> first) {
    this.cursor = cursor;
    this.upTo = Math.min(upTo, extent.stored().last());
    this.start = cursor.no();
    this.reached = start;
    this.stored = extent.stored();
    this.events = new ArrayList<>(first);
    cursor.meet(extent, events);
  }

  public HistoryCursor cursor() {
    return cursor;
  }

  /** Makes it skip the operations that the history can tell will not pass a filter. */
  public void skipBy(AuditLog log, EventFilter filter, SelectedRange selected) {
    Range range = new Range(cursor.no() + 1, upTo).intersection(stored);
    if (range.size() < Candidates.LEAST_SEARCHED) {
      return;
    } else if (selected.candidates() != null) {
      Deque<Range> known = new ArrayDeque<>(selected.candidates());
      cursor.readOnly(range, () -> Optional.ofNullable(known.poll()));
    } else if (log.search().isPresent() && Candidates.isSelective(log, filter)) {
      cursor.readOnly(range, new Candidates(log, filter, range, false)::next);
    }
  }

  /** Returns the part that has been read, until that is all. Any thread may ask. */
  public OptionalDouble progress() {
    long no = reached;
    return no < upTo && start < upTo
        ? OptionalDouble.of((double) Math.max(0, no - start) / (upTo - start))
        : OptionalDouble.empty();
  }

  /** In place of reading: returns only the notices, each in its place. */
  public List<NoticeEntry> notices() {
    List<NoticeEntry> notices = new ArrayList<>();
    events.forEach(first -> notices.add(new NoticeEntry(cursor.no(), (Notice) first)));
    notices.addAll(cursor.skimTo(upTo, stored));
    return notices;
  }

  @Override
  public Batch poll(Duration wait) {
    cursor.read(upTo, events);
    reached = cursor.no();
    List<Event> read = List.copyOf(events);
    events.clear();
    State more = cursor.isMidTransaction() ? State.MID_TRANSACTION : State.MORE;
    return new Batch(read, cursor.no() >= upTo ? State.ENDED : more, cursor.no());
  }
}
