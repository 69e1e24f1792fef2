package com.dbw.internal.undo;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an undo can do with an operation that was saved with masks, and so lacks those values. */
final class MaskedValues {
  private MaskedValues() {}

  /**
   * An update that left a masked column alone is taken back without it, if a key finds the row.
   * Every other masked value stays, and refuses the undo.
   */
  static Operation withUnneeded(Operation operation) {
    Row before = operation.before();
    Row after = operation.after();
    Table table = operation.table();
    if (before == null
        || after == null
        || table.key().isEmpty()
        || firstMasked(operation) == null) {
      return operation;
    }
    List<Value> from = new ArrayList<>(before.values());
    List<Value> to = new ArrayList<>(after.values());
    for (int i = 0; i < from.size(); i++) {
      if (from.get(i) == Value.Absent.MASKED
          && to.get(i) == Value.Absent.MASKED
          && !table.key().contains(i)) {
        from.set(i, Value.Absent.UNNEEDED);
        to.set(i, Value.Absent.UNNEEDED);
      }
    }
    return new Operation(
        operation.no(),
        operation.transaction(),
        operation.at(),
        operation.kind(),
        table,
        new Row(table, from),
        new Row(table, to),
        operation.query());
  }

  /** Returns the name of a column whose old or new value is masked, or null. */
  static @Nullable String firstMasked(Operation operation) {
    Row before = operation.before();
    Row after = operation.after();
    for (int i = 0; i < operation.table().columns().size(); i++) {
      if ((before != null && before.get(i).isMasked())
          || (after != null && after.get(i).isMasked())) {
        return operation.table().columns().get(i).name();
      }
    }
    return null;
  }
}
