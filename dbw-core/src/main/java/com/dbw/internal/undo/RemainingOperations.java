package com.dbw.internal.undo;

import com.dbw.Event;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoLog.StoredUndo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Reads a part of a history without the undos in it and what they took back. Its net effect is that
 * of the whole part, which after a run of tests is far larger.
 */
public final class RemainingOperations {
  private RemainingOperations() {}

  /** Passes on the events in order. A record that cannot be read is a notice. */
  public static void read(AuditLog log, Range numbers, Consumer<Event> events) {
    if (numbers.isEmpty()) {
      return;
    }
    List<StoredUndo> undos =
        log.undoLog().map(undoLog -> undoLog.undosAfter(numbers.first())).orElse(List.of());
    long next = numbers.first();
    for (Range skipped : cancelled(undos, numbers).values()) {
      readAll(log, new Range(next, skipped.first() - 1), events);
      next = skipped.last() + 1;
    }
    readAll(log, new Range(next, numbers.last()), events);
  }

  /**
   * The latest go first: if No. 3 undoes the undo No. 2, then these two cancel, and No. 1 stays.
   */
  private static NavigableMap<Long, Range> cancelled(List<StoredUndo> undos, Range within) {
    NavigableMap<Long, Range> byFirst = new TreeMap<>();
    Comparator<StoredUndo> oldestFirst = Comparator.comparingLong(undo -> undo.own().first());
    for (StoredUndo undo : undos.stream().sorted(oldestFirst.reversed()).toList()) {
      List<Range> ranges = new ArrayList<>(undo.takenBack());
      if (!undo.own().isEmpty()) {
        ranges.add(undo.own());
      }
      if (ranges.stream().allMatch(range -> isFree(range, within, byFirst))) {
        ranges.forEach(range -> byFirst.put(range.first(), range));
      }
    }
    return byFirst;
  }

  private static boolean isFree(Range range, Range within, NavigableMap<Long, Range> taken) {
    Map.Entry<Long, Range> nearest = taken.floorEntry(range.last());
    return range.first() >= within.first()
        && range.last() <= within.last()
        && (nearest == null || !nearest.getValue().overlaps(range));
  }

  private static void readAll(AuditLog log, Range range, Consumer<Event> events) {
    for (long next = range.first(); next <= range.last(); ) {
      Page page = log.read(new Range(next, range.last()), false);
      page.events().forEach(events);
      next = page.covers().last() + 1;
    }
  }
}
