package com.dbw.web.internal.source;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.feed.View;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Masks likely secrets in events that have been read already. Not thread-safe. */
final class SecretMask {
  private final View view;
  private final IdentityHashMap<Table, List<Integer>> positions = new IdentityHashMap<>();

  SecretMask(View view) {
    this.view = view;
  }

  boolean isActive() {
    return view.masksSecrets();
  }

  Operation apply(Operation operation) {
    if (!isActive()) {
      return operation;
    }
    return new Operation(
        operation.no(),
        operation.transaction(),
        operation.at(),
        operation.kind(),
        operation.table(),
        masked(operation.before(), operation, false),
        masked(operation.after(), operation, true),
        null,
        operation.found());
  }

  /** A default or a check of a table with a secret may hold one. */
  Notice apply(Notice notice) {
    if (notice.change() == null
        || notice.change().tables().stream().allMatch(table -> secretsOf(table).isEmpty())) {
      return notice;
    }
    String message = notice.table() + ": changed. The details are left out, since it holds secrets";
    return new Notice(
        notice.database(), notice.at(), notice.kind(), notice.cause(), notice.table(), message);
  }

  private @Nullable Row masked(@Nullable Row row, Operation operation, boolean isNew) {
    if (row == null) {
      return null;
    }
    List<Value> values = new ArrayList<>(row.values());
    for (int i : secretsOf(row.table())) {
      if (!values.get(i).isUnknown()) {
        values.set(
            i, isNew && operation.isChanged(i) ? Value.Absent.MASKED_CHANGED : Value.Absent.MASKED);
      }
    }
    return new Row(row.table(), values);
  }

  private List<Integer> secretsOf(Table table) {
    return positions.computeIfAbsent(
        table, unused -> view.likelySecrets(table).stream().map(table::indexOf).toList());
  }
}
