package com.dbw.oracle;

import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.spi.Replay.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds a step back until the foreign keys allow it. Oracle checks them at the end of a statement,
 * so a cascade, or one statement on a tree, is logged in an order that breaks them row by row.
 *
 * <p>No order can give a wrong result: each step swaps one whole row for another, or is refused.
 */
final class KeyOrder {
  private final List<ForeignKey> keys;
  private final Map<Anchor, Boolean> present = new HashMap<>();
  private final Map<Anchor, Integer> references = new HashMap<>();
  private final Map<Anchor, List<Step>> waiting = new LinkedHashMap<>();

  /** The values by which the rows of a key's child refer to one parent. */
  private record Anchor(int key, List<Value> values) {}

  /** The anchors that a step takes away and adds, on one side of the keys. */
  private record Move(List<Anchor> gone, List<Anchor> added) {}

  private KeyOrder(List<ForeignKey> keys) {
    this.keys = keys;
  }

  static void arrange(Iterable<Step> steps, List<ForeignKey> keys, Consumer<Step> next) {
    KeyOrder order = new KeyOrder(keys);
    if (!keys.isEmpty()) {
      order.findStart(steps);
    }
    steps.forEach(step -> order.offer(step, next));
    // What still waits is in a cycle, which only a deferred key lets through.
    order.waiting.values().forEach(rest -> rest.forEach(next));
  }

  /** What a step removes before any has added it must be there from the start. */
  private void findStart(Iterable<Step> steps) {
    Map<Anchor, Integer> added = new HashMap<>();
    for (Step step : steps) {
      Move parent = asParent(step);
      parent.gone.forEach(anchor -> present.putIfAbsent(anchor, true));
      parent.added.forEach(anchor -> present.putIfAbsent(anchor, false));
      Move child = asChild(step);
      for (Anchor anchor : child.gone) {
        if (added.getOrDefault(anchor, 0) > 0) {
          added.merge(anchor, -1, Integer::sum);
        } else {
          references.merge(anchor, 1, Integer::sum);
        }
      }
      child.added.forEach(anchor -> added.merge(anchor, 1, Integer::sum));
    }
  }

  private void offer(Step first, Consumer<Step> next) {
    Deque<Step> ready = new ArrayDeque<>(List.of(first));
    while (!ready.isEmpty()) {
      Step step = ready.remove();
      Move parent = asParent(step);
      Move child = asChild(step);
      Anchor awaited = awaited(parent, child);
      if (awaited != null) {
        waiting.computeIfAbsent(awaited, anchor -> new ArrayList<>()).add(step);
        continue;
      }
      next.accept(step);
      parent.gone.forEach(anchor -> present.put(anchor, false));
      parent.added.forEach(anchor -> present.put(anchor, true));
      child.added.forEach(anchor -> references.merge(anchor, 1, Integer::sum));
      child.gone.forEach(anchor -> references.merge(anchor, -1, Integer::sum));
      parent.added.forEach(anchor -> wake(anchor, ready));
      child.gone.forEach(anchor -> wake(anchor, ready));
    }
  }

  private @Nullable Anchor awaited(Move parent, Move child) {
    for (Anchor anchor : child.added) {
      if (!present.getOrDefault(anchor, true) && !parent.added.contains(anchor)) {
        return anchor;
      }
    }
    for (Anchor anchor : parent.gone) {
      if (references.getOrDefault(anchor, 0) > (child.gone.contains(anchor) ? 1 : 0)) {
        return anchor;
      }
    }
    return null;
  }

  private void wake(Anchor anchor, Deque<Step> ready) {
    List<Step> steps = waiting.remove(anchor);
    if (steps != null) {
      ready.addAll(steps);
    }
  }

  private Move asParent(Step step) {
    return move(step, ForeignKey::parent, ForeignKey::parentColumns);
  }

  private Move asChild(Step step) {
    return move(step, ForeignKey::child, ForeignKey::childColumns);
  }

  private Move move(
      Step step,
      Function<ForeignKey, TableName> table,
      Function<ForeignKey, List<String>> columns) {
    Move move = new Move(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < keys.size(); i++) {
      if (table.apply(keys.get(i)).equals(step.table().name())) {
        List<Value> from = values(step.from(), columns.apply(keys.get(i)));
        List<Value> to = values(step.to(), columns.apply(keys.get(i)));
        if (!from.isEmpty() && !from.equals(to)) {
          move.gone.add(new Anchor(i, from));
        }
        if (!to.isEmpty() && !from.equals(to)) {
          move.added.add(new Anchor(i, to));
        }
      }
    }
    return move;
  }

  /** Empty if the row refers to nothing, or does so by a virtual column. */
  private static List<Value> values(@Nullable Row row, List<String> columns) {
    List<Value> values = new ArrayList<>();
    for (String column : columns) {
      int position = row == null ? -1 : row.table().indexOf(column);
      if (row == null || position < 0 || row.get(position).isNull()) {
        return List.of();
      }
      values.add(row.get(position));
    }
    return values;
  }
}
