package com.dbw.internal.pipeline;

import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.internal.spill.HashIndex;
import com.dbw.internal.spill.OperationList;
import com.dbw.internal.spill.SpillBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Folds each row's changes into one operation, from its first state to its last, and leaves out the
 * rows that end as they began. The operations are numbered and ordered as their last changes.
 *
 * <p>A change continues the one that left the row which it finds, and an insert continues the
 * delete of a row with that key. Folding does not reach across a truncate or a change of the
 * table's shape. Any number of rows fits in a small heap.
 */
public final class NetEffect implements Iterable<Operation>, AutoCloseable {
  // Each operation has these longs in `links`. One that names an operation is its index plus 1.
  private static final int PREVIOUS = 0;
  private static final int FIRST = 1;
  private static final int IS_CONTINUED = 2;
  private static final int LINKS = 3;

  private final OperationList changes = new OperationList();
  private final SpillBuffer links = new SpillBuffer();

  /** By table, the columns that are {@link Value.Absent#UNNEEDED} in some row. */
  private final Map<Table, BitSet> unneeded = new HashMap<>();

  private boolean isFolded;

  /** Takes the next operation, which must not be masked. All must come before the first reading. */
  public void add(Operation operation) {
    if (isFolded) {
      throw new IllegalStateException("The net effect has been read already.");
    }
    changes.add(operation);
    noteUnneeded(operation.before());
    noteUnneeded(operation.after());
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
    return iterator(false);
  }

  /** Returns the result in its order, or last first. */
  public Iterator<Operation> iterator(boolean backwards) {
    fold();
    return new Iterator<>() {
      private int read;
      private @Nullable Operation next;

      @Override
      public boolean hasNext() {
        for (; next == null && read < changes.size(); read++) {
          next = endingAt(backwards ? changes.size() - 1 - read : read);
        }
        return next != null;
      }

      @Override
      public Operation next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        Operation result = Objects.requireNonNull(next);
        next = null;
        return result;
      }
    };
  }

  @Override
  public void close() {
    changes.close();
    links.close();
  }

  private void noteUnneeded(@Nullable Row row) {
    for (int i = 0; row != null && i < row.values().size(); i++) {
      if (row.get(i) == Value.Absent.UNNEEDED) {
        unneeded.computeIfAbsent(row.table(), table -> new BitSet()).set(i);
      }
    }
  }

  /** Links each change to the one that it continues. */
  private void fold() {
    if (isFolded) {
      return;
    }
    isFolded = true;
    IdentityHashMap<Table, Hasher> hashers = new IdentityHashMap<>();
    try (HashIndex lastChanges = new HashIndex(changes.size())) {
      for (int index = 0; index < changes.size(); index++) {
        Operation change = changes.get(index);
        Table table = change.table();
        if (change.kind() == Kind.TRUNCATE) {
          hashers.keySet().removeIf(shape -> shape.id().equals(table.id()));
          continue;
        }
        if (!hashers.containsKey(table)) {
          hashers.put(table, new Hasher(index, unneeded.getOrDefault(table, new BitSet())));
        }
        link(index, change, Objects.requireNonNull(hashers.get(table)), lastChanges);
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
                other -> hasKeyOf(changes.get(first((int) other)).before(), after));
    if (previous != HashIndex.NONE) {
      put(index, PREVIOUS, previous + 1);
      put(index, FIRST, first((int) previous) + 1L);
      put((int) previous, IS_CONTINUED, 1);
    }
    if (after != null) {
      lastChanges.add(hasher.ofRow(after), index);
    } else {
      Row original = previous == HashIndex.NONE ? before : changes.get(first(index)).before();
      if (original != null) {
        lastChanges.add(hasher.ofDeleted(original), index);
      }
    }
  }

  /** Returns what a row's changes come to, if this is its last and they come to anything. */
  private @Nullable Operation endingAt(int index) {
    if (get(index, IS_CONTINUED) != 0) {
      return null;
    }
    Operation last = changes.get(index);
    if (last.kind() == Kind.TRUNCATE) {
      return last;
    }
    Row before = last.before();
    Row after = last.after();
    if (!unneeded.isEmpty() && unneeded.containsKey(last.table())) {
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
    boolean mayDiffer = before != null && before.values().contains(Value.Absent.UNKNOWN);
    if (Objects.equals(before, after) && !mayDiffer) {
      return null;
    }
    Kind kind = before == null ? Kind.INSERT : after == null ? Kind.DELETE : Kind.UPDATE;
    return new Operation(
        last.no(), last.transaction(), last.at(), kind, last.table(), before, after, null);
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
    return found.equals(left)
        || (left != null && Objects.equals(filledIn(left, found), filledIn(found, left)));
  }

  private static boolean hasKeyOf(@Nullable Row deleted, Row inserted) {
    return deleted != null
        && deleted.table().equals(inserted.table())
        && identity(deleted).equals(identity(inserted));
  }

  private static List<Value> identity(Row row) {
    List<Integer> key = row.table().key();
    return key.isEmpty() ? row.values() : key.stream().map(row::get).toList();
  }

  /**
   * Hashes one table's rows.
   *
   * @param seed differs from table to table, and after each truncate
   * @param skipped the columns that two sightings of one row may not both show
   */
  private record Hasher(long seed, BitSet skipped) {
    long ofRow(Row row) {
      long hash = seed;
      for (int i = 0; i < row.values().size(); i++) {
        hash = skipped.get(i) ? hash : HashIndex.hash(hash, row.get(i).toString());
      }
      return hash;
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
