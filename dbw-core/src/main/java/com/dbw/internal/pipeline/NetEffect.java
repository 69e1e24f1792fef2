package com.dbw.internal.pipeline;

import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Folds each row's changes into its first and last state. A row is followed by its key, or without
 * one by all its values. Folding does not reach across a truncate or a change of the table's shape.
 */
public final class NetEffect {
  private final List<Story> stories = new ArrayList<>();
  private final Map<Table, Rows> byTable = new HashMap<>();

  /** What happened to one row. */
  private static final class Story {
    final @Nullable Row first;
    Operation latest;

    Story(Operation start) {
      this.first = start.before();
      this.latest = start;
    }
  }

  /** A deferred key may be shared for a while, and equal rows without one always may. */
  private record Rows(
      Map<List<Value>, Deque<Story>> present, Map<List<Value>, Deque<Story>> deleted) {}

  /** Takes the next operation, which must not be masked. */
  public void add(Operation operation) {
    Row before = operation.before();
    Row after = operation.after();
    if (operation.kind() == Kind.TRUNCATE) {
      byTable.keySet().removeIf(table -> table.id().equals(operation.table().id()));
      stories.add(new Story(operation));
      return;
    }
    Rows rows =
        byTable.computeIfAbsent(operation.table(), t -> new Rows(new HashMap<>(), new HashMap<>()));
    Story story = before != null ? take(rows.present, before) : take(rows.deleted, after);
    if (story == null) {
      story = new Story(operation);
      stories.add(story);
    }
    story.latest = operation;
    if (after != null) {
      put(rows.present, after, story);
    } else if (story.first != null) {
      put(rows.deleted, story.first, story);
    }
  }

  /** Returns one operation per row that ended up different, numbered as its last change. */
  public List<Operation> operations() {
    List<Operation> net = new ArrayList<>();
    for (Story story : stories) {
      Operation last = story.latest;
      Row after = last.after();
      if (last.kind() == Kind.TRUNCATE) {
        net.add(last);
      } else if (story.first == null ? after != null : differs(story.first, after)) {
        Kind kind = story.first == null ? Kind.INSERT : after == null ? Kind.DELETE : Kind.UPDATE;
        net.add(
            new Operation(
                last.no(),
                last.transaction(),
                last.at(),
                kind,
                last.table(),
                story.first,
                after,
                null));
      }
    }
    net.sort(Comparator.comparingLong(Operation::no));
    return net;
  }

  private static boolean differs(Row first, @Nullable Row last) {
    return !first.equals(last) || first.values().contains(Value.Absent.UNKNOWN);
  }

  private static void put(Map<List<Value>, Deque<Story>> index, Row row, Story story) {
    index.computeIfAbsent(identity(row), key -> new ArrayDeque<>(1)).add(story);
  }

  private static @Nullable Story take(Map<List<Value>, Deque<Story>> index, @Nullable Row row) {
    Deque<Story> candidates = row == null ? null : index.get(identity(row));
    if (row == null || candidates == null) {
      return null;
    }
    // With the key alike but the rest not, it is another row that has just been given this key.
    Story story =
        candidates.stream()
            .filter(each -> each.latest.after() == null || row.equals(each.latest.after()))
            .findFirst()
            .orElse(null);
    candidates.remove(story);
    return story;
  }

  private static List<Value> identity(Row row) {
    List<Integer> key = row.table().key();
    return key.isEmpty() ? row.values() : key.stream().map(row::get).toList();
  }
}
