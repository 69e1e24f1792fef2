package com.dbw.mine;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.Value;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts what was mined, and what of it is not known. */
public final class Findings {
  private final Summary summary = new Summary();
  private final Map<String, Long> unknownValues = new LinkedHashMap<>();
  private long unknownRows;

  Findings() {}

  /** Returns the operations per table and kind. */
  public Summary summary() {
    return summary;
  }

  /** Returns the number of operations of whose old or new row no value is known. */
  public long unknownRows() {
    return unknownRows;
  }

  /** Returns, by {@code schema.table.column}, in how many other operations its value is unknown. */
  public Map<String, Long> unknownValues() {
    return Collections.unmodifiableMap(unknownValues);
  }

  void add(Operation operation) {
    summary.add(operation);
    if (isKnown(operation.before()) && isKnown(operation.after())) {
      return;
    }
    List<Column> columns = operation.table().columns();
    for (int i = 0; i < columns.size(); i++) {
      if (operation.isUnknown(i)) {
        if (isLost(operation.before()) || isLost(operation.after())) {
          unknownRows++;
          return;
        }
        unknownValues.merge(operation.table().name() + "." + columns.get(i).name(), 1L, Long::sum);
      }
    }
  }

  private static boolean isKnown(@Nullable Row row) {
    List<Value> values = row == null ? List.of() : row.values();
    for (int i = values.size() - 1; i >= 0; i--) {
      if (values.get(i) instanceof Value.Absent absent && absent.isUnknown()) {
        return false;
      }
    }
    return true;
  }

  private static boolean isLost(@Nullable Row row) {
    return row != null && row.values().stream().allMatch(Value::isUnknown);
  }
}
