package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.spi.Replay.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plays the steps against one foreign key, to see whether it holds between them. It does not after
 * a cascade, which is logged after its cause, or in a cycle.
 */
final class KeyTrial {
  private final ForeignKey key;
  private final boolean rowsMove;
  private final Set<List<Value>> removedParents = new HashSet<>();
  private final Set<List<Value>> addedReferences = new HashSet<>();
  private final Map<List<Value>, Long> renumbered = new LinkedHashMap<>();
  private final Set<List<Value>> addedParents = new HashSet<>();
  private long moves;
  private boolean broken;

  /** A parent key that passes to another row, and how many rows may refer to it at the start. */
  record Handover(long no, List<Value> values, long children) {}

  /** With {@code rowsMove}, a parent's delete may be half of an update. */
  KeyTrial(ForeignKey key, boolean rowsMove) {
    this.key = key;
    this.rowsMove = rowsMove;
  }

  ForeignKey key() {
    return key;
  }

  boolean isBroken() {
    return broken;
  }

  void play(Step step) {
    Move reference =
        step.table().name().equals(key.child()) ? move(step, key.childColumns()) : NONE;
    Move parent = step.table().name().equals(key.parent()) ? move(step, key.parentColumns()) : NONE;
    // Periods match by covering, not by being equal, so any two moves may depend on each other.
    if (key.temporal() && !(reference.equals(NONE) && parent.equals(NONE))) {
      broken |= ++moves > 1;
    }
    // In this order, a row that refers to itself is in order.
    broken |= reference.from != null && removedParents.contains(reference.from);
    if (parent.from != null) {
      removedParents.add(parent.from);
      if ((step.kind() == Kind.UPDATE || rowsMove) && key.actsOnUpdate()) {
        renumbered.putIfAbsent(parent.from, step.no());
      }
    }
    if (parent.to != null) {
      broken |= addedReferences.contains(parent.to) || removedParents.contains(parent.to);
      if (key.actsOnUpdate()) {
        addedParents.add(parent.to);
      }
    }
    if (reference.to != null) {
      addedReferences.add(reference.to);
    }
  }

  /**
   * With the key dropped, a row that came to refer to such a parent later would silently end up
   * with another parent, and still pass validation. All that should refer to it are among the
   * steps.
   */
  List<Handover> handovers(Iterable<Step> steps) {
    renumbered.keySet().retainAll(addedParents);
    Map<List<Value>, Long> children = new HashMap<>();
    Map<List<Value>, Integer> madeByAStep = new HashMap<>();
    for (Step step : renumbered.isEmpty() ? List.<Step>of() : steps) {
      if (step.table().name().equals(key.child())) {
        Row from = step.from();
        Row to = step.to();
        if (from != null && madeByAStep.getOrDefault(from.values(), 0) > 0) {
          madeByAStep.merge(from.values(), -1, Integer::sum);
        } else if (from != null) {
          children.merge(values(from, key.childColumns()), 1L, Long::sum);
        }
        if (to != null) {
          madeByAStep.merge(to.values(), 1, Integer::sum);
        }
      }
    }
    List<Handover> handovers = new ArrayList<>();
    renumbered.forEach(
        (values, no) -> handovers.add(new Handover(no, values, children.getOrDefault(values, 0L))));
    return handovers;
  }

  /** A key's values before and after a step; null where there are none, or they stay the same. */
  private record Move(@Nullable List<Value> from, @Nullable List<Value> to) {}

  private static final Move NONE = new Move(null, null);

  private static Move move(Step step, List<String> columns) {
    List<Value> from = values(step.from(), columns);
    List<Value> to = values(step.to(), columns);
    return from.equals(to) ? NONE : new Move(usable(from), usable(to));
  }

  private static @Nullable List<Value> usable(List<Value> values) {
    return values.isEmpty() || values.contains(Value.Absent.NULL) ? null : values;
  }

  private static List<Value> values(@Nullable Row row, List<String> columns) {
    return row == null
        ? List.of()
        : columns.stream().map(column -> row.get(row.table().indexOf(column))).toList();
  }
}
