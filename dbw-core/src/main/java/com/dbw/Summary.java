package com.dbw;

import com.dbw.internal.text.Words;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** Counts operations per table and kind, tables in order of first change. Not thread-safe. */
public final class Summary {
  private final Map<TableName, Map<Operation.Kind, Long>> counts = new LinkedHashMap<>();
  private long total;

  /** Counts one more operation. */
  public void add(Operation operation) {
    counts
        .computeIfAbsent(operation.table().name(), table -> new EnumMap<>(Operation.Kind.class))
        .merge(operation.kind(), 1L, Long::sum);
    total++;
  }

  /** Returns the number of operations. */
  public long total() {
    return total;
  }

  /** Returns the counts; a kind that did not occur is left out. */
  public Map<TableName, Map<Operation.Kind, Long>> counts() {
    return Collections.unmodifiableMap(counts);
  }

  /** Returns one table's counts in words, such as {@code 2 inserts, 1 delete}. */
  public String describe(TableName table) {
    StringJoiner words = new StringJoiner(", ");
    counts
        .getOrDefault(table, Map.of())
        .forEach(
            (kind, count) -> words.add(Words.count(count, kind.name().toLowerCase(Locale.ROOT))));
    return words.toString();
  }

  @Override
  public String toString() {
    StringJoiner tables = new StringJoiner("; ").setEmptyValue("no changes");
    counts.keySet().forEach(table -> tables.add(table + ": " + describe(table)));
    return tables.toString();
  }
}
