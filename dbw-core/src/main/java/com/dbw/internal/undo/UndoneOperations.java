package com.dbw.internal.undo;

import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoLog.StoredUndo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Works out from the stored undos which operations are undone now.
 *
 * <p>An undo counts once, less the times that it was itself taken back. If No. 2 undoes No. 1, and
 * No. 3 undoes No. 2, then No. 2 counts zero times, and No. 1 is not undone.
 *
 * <p>There is no telling which of an undo's rows stand for which operations. So a transaction that
 * took back only a part of an undo counts as a change of its own, and not as an undo.
 */
public final class UndoneOperations {
  /** By their first numbers. Those that wrote nothing are left out. */
  private final NavigableMap<Long, Range> undos = new TreeMap<>();

  /** How often the operations are undone, from each key down to just above the next lower one. */
  private final NavigableMap<Long, Long> timesUndone = new TreeMap<>();

  public UndoneOperations(List<StoredUndo> stored) {
    List<StoredUndo> oldestFirst =
        stored.stream().sorted(Comparator.comparingLong(undo -> undo.own().first())).toList();
    boolean[] counts = new boolean[oldestFirst.size()];
    for (int i = 0; i < counts.length; i++) {
      StoredUndo undo = oldestFirst.get(i);
      counts[i] =
          undo.takenBack().stream()
              .noneMatch(range -> splitsUndo(range.first() - 1) || splitsUndo(range.last()));
      if (counts[i] && !undo.own().isEmpty()) {
        undos.put(undo.own().first(), undo.own());
      }
    }
    NavigableMap<Long, Long> differences = new TreeMap<>();
    for (int i = counts.length - 1; i >= 0; i--) {
      Range own = oldestFirst.get(i).own();
      addUp(differences, own.first());
      long weight = !counts[i] ? 0 : own.isEmpty() ? 1 : 1 - timesUndone(own.first());
      for (Range range : oldestFirst.get(i).takenBack()) {
        differences.merge(range.last(), weight, Long::sum);
        differences.merge(range.first() - 1, -weight, Long::sum);
      }
    }
    addUp(differences, Long.MIN_VALUE);
  }

  public boolean isUndone(long no) {
    return timesUndone(no) > 0;
  }

  /** Tells whether an undo made this operation. */
  public boolean isOfUndo(long no) {
    Map.Entry<Long, Range> undo = undos.floorEntry(no);
    return undo != null && no <= undo.getValue().last();
  }

  /** Tells whether each operation of a range is undone. */
  public boolean areUndone(Range range) {
    return isUndone(range.last())
        && timesUndone.subMap(range.first(), range.last()).values().stream().allMatch(n -> n > 0);
  }

  /** Tells whether an operation and the next one are of the same undo. */
  private boolean splitsUndo(long no) {
    return isOfUndo(no) && isOfUndo(no + 1) && !undos.containsKey(no + 1);
  }

  private long timesUndone(long no) {
    Map.Entry<Long, Long> entry = timesUndone.ceilingEntry(no);
    return entry == null ? 0 : entry.getValue();
  }

  /** Turns the differences from the top down to a number into totals. */
  private void addUp(NavigableMap<Long, Long> differences, long downTo) {
    while (!differences.isEmpty() && differences.lastKey() >= downTo) {
      Map.Entry<Long, Long> next = differences.pollLastEntry();
      timesUndone.put(next.getKey(), timesUndone(next.getKey()) + next.getValue());
    }
  }
}
