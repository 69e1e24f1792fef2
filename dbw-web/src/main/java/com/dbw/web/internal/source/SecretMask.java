package com.dbw.web.internal.source;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.feed.View;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntPredicate;

/** Masks likely secrets in events that have been read already. Not thread-safe. */
public final class SecretMask {
  private final View view;
  private final IdentityHashMap<Table, List<Integer>> positions = new IdentityHashMap<>();

  SecretMask(View view) {
    this.view = view;
  }

  /** Returns an output that masks what it passes on. */
  public Output before(Output output) {
    return !view.masksSecrets()
        ? output
        : new ForwardingOutput(output) {
          @Override
          public void operation(Operation operation) {
            super.operation(apply(operation));
          }

          @Override
          public void notice(Notice notice) {
            super.notice(apply(notice));
          }
        };
  }

  /** Masks a row of a table. */
  public Row apply(Row row) {
    return masked(row, position -> false);
  }

  private Operation apply(Operation operation) {
    Row before = operation.before();
    Row after = operation.after();
    return new Operation(
        operation.no(),
        operation.transaction(),
        operation.at(),
        operation.kind(),
        operation.table(),
        before == null ? null : apply(before),
        after == null ? null : masked(after, operation::isChanged),
        null,
        operation.found());
  }

  /** A default or a check of a table with a secret may hold one. */
  private Notice apply(Notice notice) {
    if (notice.change() == null
        || notice.change().tables().stream().allMatch(table -> secretsOf(table).isEmpty())) {
      return notice;
    }
    String message = notice.table() + ": changed. The details are left out, since it holds secrets";
    return new Notice(
        notice.database(), notice.at(), notice.kind(), notice.cause(), notice.table(), message);
  }

  private Row masked(Row row, IntPredicate isNew) {
    List<Value> values = new ArrayList<>(row.values());
    for (int i : secretsOf(row.table())) {
      if (!values.get(i).isUnknown()) {
        values.set(i, isNew.test(i) ? Value.Absent.MASKED_CHANGED : Value.Absent.MASKED);
      }
    }
    return new Row(row.table(), values);
  }

  private List<Integer> secretsOf(Table table) {
    return positions.computeIfAbsent(
        table, unused -> view.likelySecrets(table).stream().map(table::indexOf).toList());
  }
}
