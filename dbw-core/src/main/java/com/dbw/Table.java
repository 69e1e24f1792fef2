package com.dbw;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's name and shape at the time of a change. A source hands out one instance per shape, so
 * an output may cache by identity what it derives from it.
 *
 * @param id the source's identifier of the watched table, which outlives a rename
 * @param key the positions in {@code columns} of the primary key, in key order; empty without one
 * @param partitionOf the watched table, when the change concerns only this partition of it
 */
public record Table(
    String id,
    TableName name,
    List<Column> columns,
    List<Integer> key,
    @Nullable TableName partitionOf) {

  public Table {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
  }

  public Table(String id, TableName name, List<Column> columns, List<Integer> key) {
    this(id, name, columns, key, null);
  }

  /** Returns the name under which the table is watched: its own, or its partitioned table's. */
  public TableName watchedName() {
    return partitionOf != null ? partitionOf : name;
  }

  /** Returns the position of the column with exactly this name, or -1. */
  public int indexOf(String column) {
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).name().equals(column)) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the names of the columns, in table order. */
  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}
