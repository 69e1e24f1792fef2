package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.internal.spill.SpillBuffer;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.spi.Replay.Step;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The net steps that one statement can make: a table's inserts, its updates or its deletes. */
final class StepGroup {
  private final Relation table;
  private final Kind kind;
  private final Store store;
  private final BitSet changedInAny = new BitSet();
  private final BitSet keptInAny = new BitSet();
  private final BitSet unknownInAny = new BitSet();
  private final BitSet nullInAny = new BitSet();
  private long first;
  private long last;
  private int size;
  private long characters;

  /** Holds the members of all groups, as linked lists outside the heap. */
  static final class Store implements AutoCloseable {
    private final List<Step> steps;

    /** A member is the index of its step, and then the place of the next member. */
    private final SpillBuffer members = new SpillBuffer();

    private long end;

    Store(List<Step> steps) {
      this.steps = steps;
    }

    @Override
    public void close() {
      members.close();
    }
  }

  /** Looks at a step, and tells whether it is the one that is sought. */
  interface Search {
    boolean isFound(int index, Step step);
  }

  StepGroup(Relation table, Kind kind, Store store) {
    this.table = table;
    this.kind = kind;
    this.store = store;
  }

  /** Adds the step at an index. Of an update, a group of deletes or of inserts takes its half. */
  void add(int index, Step whole) {
    store.members.putLong(store.end, index);
    if (size++ == 0) {
      first = store.end;
    } else {
      store.members.putLong(last + 1, store.end);
    }
    last = store.end;
    store.end += 2;
    Step step = ownHalf(whole);
    Row row = firstRow(step);
    for (int i = 0; i < row.values().size(); i++) {
      Value value = row.get(i);
      characters += value.toString().length();
      if (step.changes(i)) {
        changedInAny.set(i);
        characters += Objects.requireNonNull(step.to()).get(i).toString().length();
      } else {
        keptInAny.set(i);
      }
      if (value instanceof Value.Absent) {
        (value.isNull() ? nullInAny : unknownInAny).set(i);
      }
    }
  }

  /** Goes through the steps in their order, and returns the one that is found. */
  @Nullable Step find(Search search) {
    long member = first;
    for (int i = 0; i < size; i++, member = store.members.getLong(member + 1)) {
      int index = (int) store.members.getLong(member);
      Step step = ownHalf(store.steps.get(index));
      if (search.isFound(index, step)) {
        return step;
      }
    }
    return null;
  }

  /** Goes through all the steps in their order, each with its index. */
  void forEach(ObjIntConsumer<Step> action) {
    find(
        (index, step) -> {
          action.accept(step, index);
          return false;
        });
  }

  /** Returns the row that a step expects, or the one that it inserts. */
  static Row firstRow(Step step) {
    return Objects.requireNonNull(step.from() != null ? step.from() : step.to());
  }

  Relation table() {
    return table;
  }

  Kind kind() {
    return kind;
  }

  int size() {
    return size;
  }

  /** Tells whether the steps are few and small enough to be sent at once. */
  boolean isOneBatch() {
    return JsonRows.fit(size, characters);
  }

  /** Returns the positions of the columns that some update changes. */
  List<Integer> changed() {
    return changedInAny.stream().boxed().toList();
  }

  /** Tells whether some step leaves the column at a position as it is. */
  boolean mayKeep(int position) {
    return keptInAny.get(position);
  }

  boolean mayBeUnknown(int position) {
    return unknownInAny.get(position);
  }

  /** Tells whether each {@link #firstRow} has a text at a position. */
  boolean alwaysHas(int position) {
    return !unknownInAny.get(position) && !nullInAny.get(position);
  }

  /** Tells whether some step adds, changes or removes a value in one of these columns. */
  boolean writesAny(Collection<String> columns) {
    return size > 0
        && (kind != Kind.UPDATE || positions(columns).stream().anyMatch(changedInAny::get));
  }

  /** Returns the test for such a step. */
  Predicate<Step> writerOf(Collection<String> columns) {
    List<Integer> positions = positions(columns);
    return step -> kind != Kind.UPDATE || positions.stream().anyMatch(step::changes);
  }

  /** Returns the positions of some columns, in table order. */
  List<Integer> positions(Collection<String> columns) {
    return IntStream.range(0, table.columns().size())
        .filter(i -> columns.contains(table.columns().get(i).name()))
        .boxed()
        .toList();
  }

  private Step ownHalf(Step step) {
    return step.kind() == kind
        ? step
        : new Step(
            step.no(),
            step.table(),
            kind == Kind.DELETE ? step.from() : null,
            kind == Kind.INSERT ? step.to() : null);
  }
}
