package com.dbw.internal.pipeline;

import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.internal.spill.HashIndex;
import com.dbw.internal.spill.OperationList;
import com.dbw.internal.spill.PagedBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Folds each row's changes into one operation, from its first state to its last, and leaves out the
 * rows that end as they began. The operations are numbered and ordered as their last changes.
 *
 * <p>An update or a delete continues the earlier change whose new row equals its old row. An insert
 * continues the delete of a row with the same key. Folding does not reach across a truncate or a
 * change of the table's name or columns. Any number of rows fits in a small heap.
 *
 * <p>A change with a masked value, as a local history has them, is left as it is: two rows that
 * differ only in that value look alike.
 */
public final class NetEffect implements Iterable<Operation>, AutoCloseable {
  // Each operation has these longs in `links`. One that names an operation is its index plus 1.
  private static final int PREVIOUS = 0;
  private static final int FIRST = 1;
  private static final int IS_SUPERSEDED = 2;
  private static final int LINKS = 3;

  private final OperationList changes = new OperationList();
  private final PagedBuffer links = new PagedBuffer();

  /** By table, the columns that are {@link Value.Absent#UNNEEDED} in some row. */
  private final Map<Shape, BitSet> unneeded = new HashMap<>();

  /** The index of each row's last change. */
  private final PagedBuffer ends = new PagedBuffer();

  private final boolean truncateEndsAll;
  private boolean hasMaskedValues;

  /** How many {@link #ends} there are, or -1 before folding. */
  private int rows = -1;

  /** Makes one in which a truncate stops the folding of its own table. */
  public NetEffect() {
    this(false);
  }

  /** With {@code truncateEndsAll}, all that came before a truncate stays before it. */
  public NetEffect(boolean truncateEndsAll) {
    this.truncateEndsAll = truncateEndsAll;
  }

  /** Takes the next operation. All must come before the first reading. */
  public void add(Operation operation) {
    if (rows >= 0) {
      throw new IllegalStateException("The net effect has been read already.");
    }
    changes.add(operation);
    noteAbsentValues(operation.before());
    noteAbsentValues(operation.after());
  }

  /** Returns the operations as they were added. */
  public OperationList changes() {
    return changes;
  }

  /** Returns the whole result at once, and closes this. */
  public List<Operation> operations() {
    List<Operation> all = new ArrayList<>();
    forEach(all::add);
    close();
    return all;
  }

  @Override
  public Iterator<Operation> iterator() {
    return IntStream.range(0, rowCount())
        .mapToObj(this::row)
        .filter(NetEffect::mayDiffer)
        .iterator();
  }

  /** Returns the number of operations that {@link #row} gives. */
  public int rowCount() {
    if (rows < 0) {
      fold();
    }
    return rows;
  }

  /** Returns one of the operations, counting as updates the rows that end as they began. */
  public Operation row(int index) {
    return endingAt((int) ends.getLong(Objects.checkIndex(index, rowCount())));
  }

  @Override
  public void close() {
    changes.close();
    links.close();
    ends.close();
  }

  private void noteAbsentValues(@Nullable Row row) {
    for (int i = 0; row != null && i < row.values().size(); i++) {
      if (row.get(i) == Value.Absent.UNNEEDED) {
        unneeded.computeIfAbsent(Shape.of(row.table()), shape -> new BitSet()).set(i);
      }
      hasMaskedValues |= row.get(i).isMasked();
    }
  }

  private static boolean isMasked(@Nullable Row row) {
    return row != null && row.values().stream().anyMatch(Value::isMasked);
  }

  /** Links each change to the one that it continues. */
  private void fold() {
    Map<Shape, Hasher> hashers = new HashMap<>();
    IdentityHashMap<Table, Hasher> hashersByTable = new IdentityHashMap<>();
    try (HashIndex lastChanges = new HashIndex(changes.size())) {
      for (int index = 0; index < changes.size(); index++) {
        Operation change = changes.get(index);
        Table table = change.table();
        if (change.kind() == Kind.TRUNCATE) {
          hashers.values().removeIf(each -> truncateEndsAll || each.table.id().equals(table.id()));
          hashersByTable.clear();
          continue;
        } else if (hasMaskedValues && (isMasked(change.before()) || isMasked(change.after()))) {
          continue;
        }
        Hasher hasher = hashersByTable.get(table);
        if (hasher == null) {
          BitSet skipped = unneeded.getOrDefault(Shape.of(table), new BitSet());
          Hasher fresh = new Hasher(table, index, skipped);
          hasher = hashers.computeIfAbsent(Shape.of(table), shape -> fresh);
          hashersByTable.put(table, hasher);
        }
        link(index, change, hasher, lastChanges);
      }
    }
    rows = 0;
    for (int index = 0; index < changes.size(); index++) {
      if (get(index, IS_SUPERSEDED) == 0) {
        ends.putLong(rows++, index);
      }
    }
  }

  private void link(int index, Operation change, Hasher hasher, HashIndex lastChanges) {
    Row before = change.before();
    Row after = change.after();
    long previous =
        before != null
            ? lastChanges.remove(
                hasher.ofRow(before), other -> matches(changes.get((int) other).after(), before))
            : lastChanges.remove(
                hasher.ofDeleted(Objects.requireNonNull(after)),
                other -> hasher.isSameKey(changes.get(first((int) other)).before(), after));
    if (previous != HashIndex.NONE) {
      put(index, PREVIOUS, previous + 1);
      put(index, FIRST, first((int) previous) + 1L);
      put((int) previous, IS_SUPERSEDED, 1);
    }
    if (after != null) {
      lastChanges.add(hasher.ofRow(after), index);
    } else {
      Row original = previous == HashIndex.NONE ? before : changes.get(first(index)).before();
      if (original != null) {
        lastChanges.add(hasher.ofDeleted(original), index);
      } else {
        put(index, IS_SUPERSEDED, 1); // It was inserted and deleted.
      }
    }
  }

  /** Returns what the changes of a row come to, given the index of its last. */
  private Operation endingAt(int index) {
    Operation last = changes.get(index);
    if (last.kind() == Kind.TRUNCATE) {
      return last;
    }
    Row before = last.before();
    Row after = last.after();
    if (!unneeded.isEmpty() && unneeded.containsKey(Shape.of(last.table()))) {
      // Say an update left a long text out, and a later delete shows it: it was so all along.
      for (int at = index; get(at, PREVIOUS) != 0; ) {
        at = (int) get(at, PREVIOUS) - 1;
        Operation earlier = changes.get(at);
        before = filledIn(earlier.before(), before);
        after = filledIn(after, earlier.after());
      }
    } else if (first(index) != index) {
      before = changes.get(first(index)).before();
    }
    if (before != null && !before.table().equals(last.table())) {
      before = new Row(last.table(), before.values());
    }
    Kind kind = before == null ? Kind.INSERT : after == null ? Kind.DELETE : Kind.UPDATE;
    boolean found = kind == Kind.INSERT && last.found();
    return new Operation(
        last.no(), last.transaction(), last.at(), kind, last.table(), before, after, null, found);
  }

  private static boolean mayDiffer(Operation net) {
    Row before = net.before();
    return before == null
        || !before.equals(net.after())
        || before.values().contains(Value.Absent.UNKNOWN);
  }

  private int first(int index) {
    long first = get(index, FIRST);
    return first == 0 ? index : (int) first - 1;
  }

  private long get(int index, int link) {
    return links.getLong((long) index * LINKS + link);
  }

  private void put(int index, int link, long value) {
    links.putLong((long) index * LINKS + link, value);
  }

  private static @Nullable Row filledIn(@Nullable Row row, @Nullable Row from) {
    if (row == null || from == null) {
      return row;
    }
    List<Value> values = new ArrayList<>(row.values());
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i) == Value.Absent.UNNEEDED) {
        values.set(i, from.get(i));
      }
    }
    return new Row(row.table(), values);
  }

  private static boolean matches(@Nullable Row left, Row found) {
    for (int i = 0; left != null && i < found.values().size(); i++) {
      Value value = found.get(i);
      if (!value.equals(left.get(i))
          && value != Value.Absent.UNNEEDED
          && left.get(i) != Value.Absent.UNNEEDED) {
        return false;
      }
    }
    return left != null;
  }

  /** What must stay the same for a row to be followed. The table's id and key need not. */
  private record Shape(TableName name, List<String> columns) {
    static Shape of(Table table) {
      return new Shape(
          table.name(), table.columns().stream().map(c -> c.name() + " " + c.type()).toList());
    }
  }

  /**
   * Hashes one table's rows.
   *
   * @param seed differs from table to table, and after each truncate
   * @param skipped the columns that are left out of the hash, since some changes lack their values
   */
  private record Hasher(Table table, long seed, BitSet skipped) {
    boolean isSameKey(@Nullable Row deleted, Row inserted) {
      return deleted != null && identity(deleted).equals(identity(inserted));
    }

    private List<Value> identity(Row row) {
      return table.key().isEmpty() ? row.values() : table.key().stream().map(row::get).toList();
    }

    long ofRow(Row row) {
      long hash = HashIndex.hash(seed, "present");
      for (int i = 0; i < row.values().size(); i++) {
        // Quicker than HashIndex.hash, and good enough, since each match is compared.
        hash = skipped.get(i) ? hash : (hash + row.get(i).hashCode()) * 0x9E3779B97F4A7C15L;
      }
      return hash ^ (hash >>> 32);
    }

    long ofDeleted(Row row) {
      long hash = HashIndex.hash(seed, "deleted");
      for (Value value : identity(row)) {
        hash = HashIndex.hash(hash, value.toString());
      }
      return hash;
    }
  }
}
