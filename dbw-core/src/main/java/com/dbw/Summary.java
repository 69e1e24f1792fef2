package com.dbw;

import com.dbw.internal.text.Words;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Counts schema changes, and operations per table and kind, tables in order of first change. Not
 * thread-safe.
 */
public final class Summary {
  private final Map<TableName, Map<Operation.Kind, Long>> counts = new LinkedHashMap<>();
  private long total;
  private long schemaChanges;

  /** Counts one more operation. */
  public void add(Operation operation) {
    add(operation.table().name(), operation.kind(), 1);
  }

  /** Counts more operations of one table and kind. */
  public void add(TableName table, Operation.Kind kind, long operations) {
    counts
        .computeIfAbsent(table, name -> new EnumMap<>(Operation.Kind.class))
        .merge(kind, operations, Long::sum);
    total += operations;
  }

  /** Counts all that another summary has. */
  public void add(Summary other) {
    other.counts.forEach((table, kinds) -> kinds.forEach((kind, count) -> add(table, kind, count)));
    schemaChanges += other.schemaChanges;
  }

  /** Counts a notice if it is a schema change. */
  public void add(Notice notice) {
    if (notice.kind() == Notice.Kind.SCHEMA) {
      schemaChanges++;
    }
  }

  /** Returns an output that counts here all that it passes on to another. */
  public Output counting(Output output) {
    return new ForwardingOutput(output) {
      @Override
      public void operation(Operation operation) {
        add(operation);
        super.operation(operation);
      }

      @Override
      public void notice(Notice notice) {
        add(notice);
        super.notice(notice);
      }
    };
  }

  /** Returns the number of notices of schema changes. */
  public long schemaChanges() {
    return schemaChanges;
  }

  /** Returns the totals in words, such as {@code 3 operations, 1 schema change}. */
  public String describe() {
    StringJoiner words = new StringJoiner(", ").setEmptyValue("no changes");
    if (total > 0) {
      words.add(Words.count(total, "operation"));
    }
    if (schemaChanges > 0) {
      words.add(Words.count(schemaChanges, "schema change"));
    }
    return words.toString();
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
    if (schemaChanges > 0) {
      tables.add(Words.count(schemaChanges, "schema change"));
    }
    return tables.toString();
  }
}
