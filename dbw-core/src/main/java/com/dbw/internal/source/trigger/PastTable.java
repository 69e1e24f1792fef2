package com.dbw.internal.source.trigger;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Timeline.RowVisitor;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.pipeline.TransactionDelimiter;
import com.dbw.internal.spill.HashIndex;
import com.dbw.internal.spill.OperationList;
import com.dbw.internal.spill.PagedBuffer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as it was: its rows of today, with the net effect of the changes since taken back. Both
 * may be larger than memory.
 */
final class PastTable implements AutoCloseable {
  /** Beyond this, deleted rows come in the order of their deletion, to spare the heap. */
  private static final int MOST_SORTED = 100_000;

  private final Table table;
  private final EventFilter wanted;
  private final EventFilter columns;

  /** Rows are kept and filtered as operations, which need a transaction. */
  private final Transaction reading;

  private final OperationList current = new OperationList();
  private final NetEffect changes = new NetEffect();

  /** For each current row, 1 plus the index of the net change that has led to it, or 0. */
  private final PagedBuffer changeOf = new PagedBuffer();

  /** The wanted rows that have been deleted since. */
  private final OperationList deleted = new OperationList();

  /**
   * Makes an empty one.
   *
   * @param wanted tests whole rows
   * @param columns masks and ignores
   */
  PastTable(Database database, Table table, EventFilter wanted, EventFilter columns) {
    this.table = table;
    this.wanted = wanted;
    this.columns = columns;
    this.reading = new Transaction(database, "", Instant.EPOCH, null, null, null, null, null);
  }

  void addCurrent(Row row) {
    current.add(operation(null, row));
  }

  void addChange(Operation change) {
    changes.add(change);
  }

  /** Finds the row that each change has left. Returns why not, if the two do not fit. */
  Optional<String> reconcile() {
    try (HashIndex left = new HashIndex(changes.rowCount())) {
      int missing = 0;
      for (int i = 0; i < changes.rowCount(); i++) {
        Operation change = changes.row(i);
        if (change.after() != null) {
          left.add(hash(change.after()), i);
          missing++;
        } else if (wanted.apply(change) != null) {
          deleted.add(change);
        }
      }
      for (int i = 0; i < current.size() && missing > 0; i++) {
        Row row = currentRow(i);
        long change = left.remove(hash(row), other -> row.equals(changes.row((int) other).after()));
        if (change != HashIndex.NONE) {
          changeOf.putLong(i, change + 1);
          missing--;
        }
      }
      return missing == 0
          ? Optional.empty()
          : Optional.of(
              "Some of its rows are not as the history has left them, so a change was not captured.");
    }
  }

  /** Passes on the rows, and returns the table as it is shown. */
  Table visit(RowVisitor visitor) {
    int[] order = deletedByKey();
    int next = 0;
    boolean goOn = true;
    for (int i = 0; i < current.size() && goOn; i++) {
      Row now = currentRow(i);
      long change = changeOf.getLong(i);
      Row then = change == 0 ? now : changes.row((int) change - 1).before();
      if (then != null && wanted.apply(operation(null, then)) != null) {
        for (;
            goOn && next < order.length && compare(key(deletedRow(order[next])), key(now)) < 0;
            next++) {
          goOn = show(deletedRow(order[next]), null, visitor);
        }
        goOn = goOn && show(then, now, visitor);
      }
    }
    for (; goOn && next < order.length; next++) {
      goOn = show(deletedRow(order[next]), null, visitor);
    }
    List<Value> nulls = Collections.nCopies(table.columns().size(), Value.Absent.NULL);
    return Objects.requireNonNull(columns.apply(operation(null, new Row(table, nulls)))).table();
  }

  private boolean show(Row then, @Nullable Row now, RowVisitor visitor) {
    // As an update, a masked value still tells whether it has changed.
    Operation shown = now == null || now.equals(then) ? null : columns.apply(operation(then, now));
    if (shown != null) {
      return visitor.visit(Objects.requireNonNull(shown.before()), shown.after());
    }
    Row same =
        Objects.requireNonNull(
            Objects.requireNonNull(columns.apply(operation(null, then))).after());
    return visitor.visit(same, now == null ? null : same);
  }

  void showDifferences(Output output) {
    TransactionDelimiter shown = new TransactionDelimiter(output);
    for (Operation change : changes) {
      Optional.ofNullable(wanted.apply(change)).map(columns::apply).ifPresent(shown::deliver);
    }
    shown.endTransaction();
    output.finish();
  }

  @Override
  public void close() {
    current.close();
    changes.close();
    changeOf.close();
    deleted.close();
  }

  private Row currentRow(int index) {
    return Objects.requireNonNull(current.get(index).after());
  }

  private Row deletedRow(int index) {
    return Objects.requireNonNull(deleted.get(index).before());
  }

  private Operation operation(@Nullable Row before, Row after) {
    Operation.Kind kind = before == null ? Operation.Kind.INSERT : Operation.Kind.UPDATE;
    return new Operation(0, reading, reading.at(), kind, table, before, after, null);
  }

  private int[] deletedByKey() {
    IntStream indexes = IntStream.range(0, deleted.size());
    if (deleted.size() > MOST_SORTED) {
      return indexes.toArray();
    }
    List<List<Value>> keys = new ArrayList<>();
    deleted.forEach(each -> keys.add(key(Objects.requireNonNull(each.before()))));
    return indexes
        .boxed()
        .sorted(Comparator.comparing(keys::get, this::compare))
        .mapToInt(i -> i)
        .toArray();
  }

  private List<Value> key(Row row) {
    return table.key().stream().map(row::get).toList();
  }

  /** Numbers by value, and all else by text, which is near enough to the database's order. */
  private int compare(List<Value> one, List<Value> other) {
    int order = 0;
    for (int i = 0; order == 0 && i < one.size(); i++) {
      String a = one.get(i).toString();
      String b = other.get(i).toString();
      boolean isNumber = table.columns().get(table.key().get(i)).kind() == Column.Kind.NUMBER;
      order =
          isNumber && endsInDigit(a) && endsInDigit(b)
              ? new BigDecimal(a).compareTo(new BigDecimal(b))
              : a.compareTo(b);
    }
    return order;
  }

  /** Tells a number from a word such as NaN. */
  private static boolean endsInDigit(String text) {
    return Character.isDigit(text.charAt(text.length() - 1));
  }

  private static long hash(Row row) {
    long hash = 0;
    for (Value value : row.values()) {
      hash = HashIndex.hash(hash, value.toString());
    }
    return hash;
  }
}
