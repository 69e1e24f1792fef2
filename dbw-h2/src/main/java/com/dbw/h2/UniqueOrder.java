package com.dbw.h2;

import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.spi.Replay.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Orders updates so that each finds its unique key free. H2 checks a key only when all rows of a
 * statement are written, so {@code SET id = id + 1} logs 1 to 2 and then 2 to 3. Taken back from
 * the end, 3 would become 2 while another row still is. No order can give a wrong result: each step
 * swaps one whole row for another, or is refused.
 */
final class UniqueOrder {
  private final Map<TableName, List<List<String>>> keys;

  private record KeyValue(TableName table, List<String> key, List<Value> values) {}

  UniqueOrder(Map<TableName, List<List<String>>> keys) {
    this.keys = keys;
  }

  /** Returns the steps as they are, unless some change a key. Only then are they all in memory. */
  Iterable<Step> arrange(Iterable<Step> steps) {
    for (Step any : steps) {
      if (!changedKeys(any).isEmpty()) {
        return reorder(steps);
      }
    }
    return steps;
  }

  private List<Step> reorder(Iterable<Step> steps) {
    List<Step> ordered = new ArrayList<>();
    List<Step> run = new ArrayList<>();
    for (Step step : steps) {
      if (changedKeys(step).isEmpty()) {
        flush(run, ordered::add);
        ordered.add(step);
      } else {
        run.add(step);
      }
    }
    flush(run, ordered::add);
    return ordered;
  }

  /** Passes on consecutive changes of keys, each after the later one that frees its new key. */
  private void flush(List<Step> run, Consumer<Step> next) {
    Map<Integer, Integer> freedBy = new HashMap<>();
    Map<KeyValue, Integer> nextHolder = new HashMap<>();
    for (int i = run.size() - 1; i >= 0; i--) {
      Step step = run.get(i);
      for (List<String> key : changedKeys(step)) {
        Integer holder = nextHolder.get(value(Objects.requireNonNull(step.to()), key));
        if (holder != null && !Objects.equals(run.get(holder).from(), step.to())) {
          freedBy.put(i, holder);
        }
      }
      for (List<String> key : keys.getOrDefault(step.table().name(), List.of())) {
        KeyValue held = value(Objects.requireNonNull(step.from()), key);
        if (!held.values.contains(Value.Absent.NULL)) {
          nextHolder.put(held, i);
        }
      }
    }
    boolean[] passed = new boolean[run.size()];
    for (int first = 0; first < run.size(); first++) {
      Deque<Step> chain = new ArrayDeque<>();
      for (Integer i = first; i != null && !passed[i]; i = freedBy.get(i)) {
        passed[i] = true;
        chain.push(run.get(i));
      }
      chain.forEach(next);
    }
    run.clear();
  }

  private List<List<String>> changedKeys(Step step) {
    return keys.getOrDefault(step.table().name(), List.of()).stream()
        .filter(key -> key.stream().map(step.table()::indexOf).anyMatch(step::changes))
        .toList();
  }

  private static KeyValue value(Row row, List<String> key) {
    return new KeyValue(row.table().name(), key, UpdateCascades.values(row, key));
  }
}
