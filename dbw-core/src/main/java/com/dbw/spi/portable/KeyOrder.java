package com.dbw.spi.portable;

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
 * Orders steps so that no foreign key is broken in between. A database checks keys only at the end
 * of a statement, or cascades after its triggers. One DELETE may therefore log a child before its
 * parent or after it, but an undo, which has a statement per row, must insert the parent first. A
 * step waits here until its keys allow it.
 *
 * <p>No order can give a wrong result: each step swaps one whole row for another, or is refused.
 */
final class KeyOrder {
  private final List<ForeignKey> keys;
  private final Map<KeyValue, Boolean> present = new HashMap<>();
  private final Map<KeyValue, Integer> references = new HashMap<>();
  private final Map<KeyValue, List<Step>> waiting = new LinkedHashMap<>();

  /** The values by which the rows of a key's child refer to one parent. */
  private record KeyValue(int key, List<Value> values) {}

  /** The key values that a step takes away and adds, on one side of the keys. */
  private record KeyChange(List<KeyValue> gone, List<KeyValue> added) {}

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
    Map<KeyValue, Integer> added = new HashMap<>();
    for (Step step : steps) {
      KeyChange parent = asParent(step);
      parent.gone.forEach(value -> present.putIfAbsent(value, true));
      parent.added.forEach(value -> present.putIfAbsent(value, false));
      KeyChange child = asChild(step);
      for (KeyValue value : child.gone) {
        if (added.getOrDefault(value, 0) > 0) {
          added.merge(value, -1, Integer::sum);
        } else {
          references.merge(value, 1, Integer::sum);
        }
      }
      child.added.forEach(value -> added.merge(value, 1, Integer::sum));
    }
  }

  private void offer(Step first, Consumer<Step> next) {
    Deque<Step> ready = new ArrayDeque<>(List.of(first));
    while (!ready.isEmpty()) {
      Step step = ready.remove();
      KeyChange parent = asParent(step);
      KeyChange child = asChild(step);
      KeyValue awaited = awaited(step, parent, child);
      if (awaited != null) {
        waiting.computeIfAbsent(awaited, value -> new ArrayList<>()).add(step);
        continue;
      }
      next.accept(step);
      parent.gone.forEach(value -> present.put(value, false));
      parent.added.forEach(value -> present.put(value, true));
      child.added.forEach(value -> references.merge(value, 1, Integer::sum));
      child.gone.forEach(value -> references.merge(value, -1, Integer::sum));
      parent.added.forEach(value -> wake(value, ready));
      child.gone.forEach(value -> wake(value, ready));
    }
  }

  private @Nullable KeyValue awaited(Step step, KeyChange parent, KeyChange child) {
    for (KeyValue value : child.added) {
      if (!present.getOrDefault(value, true) && !parent.added.contains(value)) {
        return value;
      }
    }
    for (KeyValue value : parent.gone) {
      boolean takesChildrenAlong = step.to() != null && keys.get(value.key).cascadesUpdate();
      if (!takesChildrenAlong
          && references.getOrDefault(value, 0) > (child.gone.contains(value) ? 1 : 0)) {
        return value;
      }
    }
    return null;
  }

  private void wake(KeyValue value, Deque<Step> ready) {
    List<Step> steps = waiting.remove(value);
    if (steps != null) {
      ready.addAll(steps);
    }
  }

  private KeyChange asParent(Step step) {
    return change(step, ForeignKey::parent, ForeignKey::parentColumns);
  }

  private KeyChange asChild(Step step) {
    return change(step, ForeignKey::child, ForeignKey::childColumns);
  }

  private KeyChange change(
      Step step,
      Function<ForeignKey, TableName> table,
      Function<ForeignKey, List<String>> columns) {
    KeyChange change = new KeyChange(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < keys.size(); i++) {
      if (table.apply(keys.get(i)).equals(step.table().name())) {
        List<Value> from = values(step.from(), columns.apply(keys.get(i)));
        List<Value> to = values(step.to(), columns.apply(keys.get(i)));
        if (!from.isEmpty() && !from.equals(to)) {
          change.gone.add(new KeyValue(i, from));
        }
        if (!to.isEmpty() && !from.equals(to)) {
          change.added.add(new KeyValue(i, to));
        }
      }
    }
    return change;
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
