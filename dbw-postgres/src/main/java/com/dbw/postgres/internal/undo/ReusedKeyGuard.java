package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.internal.spill.HashIndex;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.spi.Replay.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to give a child another parent. Say that Bob's id went from 2 to 3, then Ann's from 1 to
 * 2, and later an order for customer 2 was added. After the undo it would be Bob's, and the foreign
 * key would still hold. Where the key acts on updates, all rows that rightly refer to such an id
 * are among the steps, so there must be no more than those.
 */
final class ReusedKeyGuard {
  private final UndoPlan plan;
  private final ForeignKey key;
  private final Relation parent;

  ReusedKeyGuard(UndoPlan plan, ForeignKey key) {
    this.plan = plan;
    this.key = key;
    this.parent = plan.relation(key.parent());
  }

  /** Passes on the queries of all keys that a plan could put at risk. */
  static void writeAll(UndoPlan plan, Consumer<String> queries) {
    plan.written().stream()
        .flatMap(table -> plan.keysTo(table).stream())
        .filter(ForeignKey::actsOnUpdate)
        .forEach(key -> new ReusedKeyGuard(plan, key).write(queries));
  }

  /** Passes on the queries that must find nothing. One that finds a row gives its name. */
  void write(Consumer<String> queries) {
    try (HashIndex taken = new HashIndex(plan.replay().size());
        HashIndex children = new HashIndex(plan.replay().size())) {
      boolean anyGivenUp = false;
      for (Step step : plan.replay().steps()) {
        anyGivenUp |= givesUpKey(step);
        if (step.to() != null && writesKey(step)) {
          taken.add(hash(step.to(), key.parentColumns()), 0);
        }
      }
      if (anyGivenUp) {
        for (Step step : plan.replay().netSteps()) {
          if (step.from() != null && step.table().name().equals(key.child())) {
            children.add(hash(step.from(), key.childColumns()), 0);
          }
        }
        write(taken, children, queries);
      }
    }
  }

  private void write(HashIndex taken, HashIndex children, Consumer<String> queries) {
    JsonRows rows = new JsonRows();
    for (Step step : plan.replay().steps()) {
      long hash = givesUpKey(step) ? hash(step.from(), key.parentColumns()) : 0;
      if (givesUpKey(step) && removeAll(taken, hash) > 0) {
        List<Value> values = new ArrayList<>(values(step.from(), key.parentColumns()));
        values.add(0, new Value.Text(Long.toString(removeAll(children, hash))));
        rows.add(plan.replay().describe(step), values);
        if (rows.isFull()) {
          queries.accept(query(rows.take()));
        }
      }
    }
    if (rows.size() > 0) {
      queries.accept(query(rows.take()));
    }
  }

  /** Each row has the parent's name, the number of its rightful children, and its key. */
  private String query(String rows) {
    StringJoiner refers = new StringJoiner(" AND ");
    for (int i = 0; i < key.parentColumns().size(); i++) {
      String name = key.parentColumns().get(i);
      Attribute column =
          parent.columns().stream()
              .filter(each -> each.name().equals(name))
              .findAny()
              .orElseThrow();
      refers.add(key.refers(i, "(s.j->>%d)::%s".formatted(2 + i, column.type()), "c"));
    }
    return """
        SELECT s.j->>0 FROM jsonb_array_elements(%s) s (j), %s c
          WHERE %s GROUP BY s.j HAVING count(*) > (s.j->>1)::bigint\
        """
        .formatted(rows, GroupSql.target(plan.relation(key.child())), refers);
  }

  /** An update that moves a row to another partition is logged as a delete and an insert. */
  private boolean givesUpKey(Step step) {
    return (step.kind() == Kind.UPDATE || (step.kind() == Kind.DELETE && parent.partitioned()))
        && writesKey(step);
  }

  private boolean writesKey(Step step) {
    return step.table().name().equals(key.parent())
        && !values(step.from(), key.parentColumns()).equals(values(step.to(), key.parentColumns()));
  }

  private static long removeAll(HashIndex index, long hash) {
    long count = 0;
    while (index.remove(hash, number -> true) != HashIndex.NONE) {
      count++;
    }
    return count;
  }

  private static long hash(@Nullable Row row, List<String> columns) {
    long hash = 0;
    for (Value value : values(row, columns)) {
      hash = HashIndex.hash(hash, value.toString());
    }
    return hash;
  }

  private static List<Value> values(@Nullable Row row, List<String> columns) {
    List<Value> values = new ArrayList<>();
    for (String column : columns) {
      if (row != null && row.table().indexOf(column) >= 0) {
        values.add(row.get(row.table().indexOf(column)));
      }
    }
    return values;
  }
}
