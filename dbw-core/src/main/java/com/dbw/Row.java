package com.dbw;

import com.dbw.internal.text.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One state of a row.
 *
 * @param values one per column of the table, in its order
 */
public record Row(Table table, List<Value> values) {

  public Row {
    values = List.copyOf(values);
    if (values.size() != table.columns().size()) {
      throw new DbwException(
          "A row of %s has %d values for %d columns."
              .formatted(table.name(), values.size(), table.columns().size()));
    }
  }

  /** Returns the value at a position, counted from 0. */
  public Value get(int position) {
    return values.get(position);
  }

  /**
   * Returns a column's value. The name matches exactly, else ignoring case.
   *
   * @throws UsageException if that finds no column, or several
   */
  public Value get(String column) {
    return values.get(positionOf(column));
  }

  /** Returns the position of the column that {@link #get(String)} reads. */
  public int positionOf(String column) {
    List<String> names = table.columnNames();
    List<String> found = Names.matching(column, names);
    if (found.size() != 1) {
      throw new UsageException(
          "%s has no column '%s'.%s"
              .formatted(table.name(), column, Names.suggestion(column, names)));
    }
    return names.indexOf(found.get(0));
  }

  /** Returns the primary key's values by column name, in key order; empty without a key. */
  public Map<String, Value> key() {
    Map<String, Value> key = new LinkedHashMap<>();
    for (int position : table.key()) {
      key.put(table.columns().get(position).name(), values.get(position));
    }
    return key;
  }

  /** Returns all values by column name, in table order. */
  public Map<String, Value> toMap() {
    Map<String, Value> all = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      all.put(table.columns().get(i).name(), values.get(i));
    }
    return all;
  }

  @Override
  public String toString() {
    return toMap().toString();
  }
}
