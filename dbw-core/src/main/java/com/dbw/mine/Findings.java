package com.dbw.mine;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.Value;
import com.dbw.feed.View;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the operations that were read from a log, and the rows and values that are unknown. */
public final class Findings {
  private static final int MOST_NAMED = 5;

  private final Summary summary = new Summary();
  private final Map<String, Long> unknownValues = new LinkedHashMap<>();
  private final Deque<String> lastTransactions = new ArrayDeque<>();
  private long operations;
  private long transactions;
  private long unknownRows;
  private boolean mayBeUndone;

  Findings(View view) {
    this.mayBeUndone = view.mask().isEmpty();
  }

  /** Returns the operations per table and kind. */
  public Summary summary() {
    return summary;
  }

  /** Returns the number of transactions. */
  public long transactions() {
    return transactions;
  }

  /** Returns the ids of the last few transactions, in order. */
  public List<String> lastTransactions() {
    return List.copyOf(lastTransactions);
  }

  /**
   * Tells whether no mask, truncate, schema change or unknown value stands in the way of an undo
   * script.
   */
  public boolean mayBeUndone() {
    return mayBeUndone && summary.schemaChanges() == 0;
  }

  /** Returns the number of operations of whose old or new row no value is known. */
  public long unknownRows() {
    return unknownRows;
  }

  /** Returns, by {@code schema.table.column}, in how many other operations its value is unknown. */
  public Map<String, Long> unknownValues() {
    return Collections.unmodifiableMap(unknownValues);
  }

  void add(Notice notice) {
    summary.add(notice);
  }

  /** Returns the operation with its number among those that passed the filters. */
  Operation add(Operation operation) {
    summary.add(operation);
    mayBeUndone &= operation.kind() != Operation.Kind.TRUNCATE;
    String transaction = operation.transaction().id();
    if (!transaction.equals(lastTransactions.peekLast())) {
      transactions++;
      lastTransactions.add(transaction);
      if (lastTransactions.size() > MOST_NAMED) {
        lastTransactions.remove();
      }
    }
    if (!isKnown(operation.before()) || !isKnown(operation.after())) {
      addUnknown(operation);
    }
    return new Operation(
        ++operations,
        operation.transaction(),
        operation.at(),
        operation.kind(),
        operation.table(),
        operation.before(),
        operation.after(),
        null);
  }

  private void addUnknown(Operation operation) {
    mayBeUndone &=
        Stream.of(operation.before(), operation.after())
            .noneMatch(row -> row != null && row.values().contains(Value.Absent.UNKNOWN));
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
