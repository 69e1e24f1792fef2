package com.dbw.postgres.internal.undo;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.postgres.internal.undo.UndoPlan.Phase;
import com.dbw.spi.Resources;
import com.dbw.spi.UndoContext;
import com.dbw.spi.UndoContext.ResetScope;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;

/**
 * Writes a plan as one transaction, in parts. With each part goes its progress, as a number of the
 * replay's steps.
 */
final class UndoScript {
  /** It resets session_replication_role, since a replica's foreign keys check nothing. */
  private static final String BEGIN = Resources.text(UndoScript.class, "begin.sql");

  private static final String WRONG_PARENT =
      "%: the row is now referenced by another row, which would end up with the wrong parent.";

  private static final String BROUGHT_ROWS =
      "%: this new partition has rows that dbw has not seen inserted. Set the mark again.";

  private final UndoPlan plan;
  private final ObjLongConsumer<String> parts;
  private final long rows;
  private long rowsMade;

  UndoScript(UndoPlan plan, ObjLongConsumer<String> parts) {
    this.plan = plan;
    this.parts = parts;
    this.rows =
        plan.phases().stream()
            .flatMap(phase -> phase.groups().stream())
            .mapToLong(StepGroup::size)
            .sum();
  }

  /** Returns the statements that open the transaction, and take the locks of a reset. */
  static String lock(UndoContext context) {
    return BEGIN + new ContextSql(context).prepare();
  }

  /** Returns the statements under which the steps' values mean what they meant when captured. */
  static String exactValues(UndoPlan plan) {
    // The application's CHECK functions may rely on the usual path. Only names of objects need
    // another.
    boolean namesObjects =
        plan.written().stream()
            .flatMap(t -> t.columns().stream())
            .anyMatch(c -> c.baseType().startsWith("reg"));
    return ExactValues.each("SET LOCAL ", "; ", namesObjects).strip();
  }

  void write() {
    write("");
  }

  /** The given statements run before any write, as soon as a reset has its locks. */
  void write(String first) {
    emit(opening(first));
    ReusedKeyGuard.writeAll(plan, query -> emit(guard(query, WRONG_PARENT)));
    for (Phase phase : plan.phases()) {
      phase.groups().forEach(this::write);
      if (!phase.truncated().isEmpty()) {
        // Tables that refer to each other can only be truncated together, with no check pending.
        emit(
            "SET CONSTRAINTS ALL IMMEDIATE;\nTRUNCATE %s;\nSET CONSTRAINTS ALL DEFERRED;\n\n"
                .formatted(
                    phase.truncated().stream()
                        .map(GroupSql::target)
                        .collect(Collectors.joining(", "))));
      }
    }
    ResetScope reset = plan.replay().context().reset();
    for (TableName partition : reset == null ? List.<TableName>of() : reset.newPartitions()) {
      emit(guard("SELECT tableoid::regclass FROM " + Quote.name(partition), BROUGHT_ROWS));
    }
    emit(closing());
  }

  private void write(StepGroup group) {
    GroupSql sql = new GroupSql(plan, group);
    if (!sql.isStaged()) {
      inBatches(group, sql, (steps, count) -> emit(sql.block(steps, count), count));
      return;
    }
    emit("CREATE TABLE %s (n serial, j jsonb);\n".formatted(GroupSql.STAGED));
    inBatches(
        group,
        sql,
        (steps, count) ->
            emit(
                "INSERT INTO %s (j) SELECT jsonb_array_elements(%s);\n"
                    .formatted(GroupSql.STAGED, steps)));
    emit(
        "ANALYZE %1$s (n);\n%2$sDROP TABLE %1$s;\n\n"
            .formatted(GroupSql.STAGED, sql.block(null, group.size())),
        group.size());
  }

  /** Passes on each batch as a JSON constant, with the number of its steps. */
  private void inBatches(StepGroup group, GroupSql sql, ObjIntConsumer<String> batches) {
    JsonRows batch = new JsonRows();
    Runnable send =
        () -> {
          int count = batch.size();
          batches.accept(batch.take(), count);
        };
    group.forEach(
        (step, index) -> {
          if (batch.isFull() && !group.isOneBatch()) {
            send.run();
          }
          batch.add(plan.replay().describe(step), sql.values(step));
        });
    send.run();
  }

  private void emit(String part) {
    emit(part, 0);
  }

  private void emit(String part, int count) {
    rowsMade += count;
    parts.accept(part, rows == 0 ? plan.replay().size() : plan.replay().size() * rowsMade / rows);
  }

  private String opening(String first) {
    UndoContext context = plan.replay().context();
    StringBuilder sql = new StringBuilder(lock(context)).append(first);
    sql.append(new ContextSql(context).store(plan.replay().firstTransaction()));
    sql.append(exactValues(plan)).append('\n');
    for (Relation table : plan.written()) {
      sql.append(
          "LOCK TABLE %s IN %s MODE;\n"
              .formatted(
                  GroupSql.target(table),
                  plan.switches(table).isEmpty() ? "ROW EXCLUSIVE" : "SHARE ROW EXCLUSIVE"));
    }
    sql.append(plan.written().isEmpty() ? "" : shapeGuard());
    plan.switches().forEach(each -> sql.append(each.off()).append(";\n"));
    plan.dropped().forEach(key -> sql.append(alter(key, "DROP", "")));
    return sql.append("SET CONSTRAINTS ALL DEFERRED;\n\n").toString();
  }

  private String closing() {
    StringBuilder sql = new StringBuilder();
    for (ForeignKey key : plan.dropped()) {
      sql.append(alter(key, "ADD", " " + key.definition()));
      if (key.comment() != null) {
        sql.append(
            "COMMENT ON CONSTRAINT %s ON %s IS %s;\n"
                .formatted(
                    Quote.name(key.name()),
                    Quote.name(key.holder()),
                    Quote.literal(key.comment())));
      }
    }
    plan.switches().forEach(each -> sql.append(each.on()).append(";\n"));
    // A table with checks pending cannot be altered.
    return (sql.isEmpty() ? "" : "SET CONSTRAINTS ALL IMMEDIATE;\n" + sql) + "COMMIT;\n";
  }

  private static String alter(ForeignKey key, String verb, String definition) {
    return "ALTER TABLE %s %s CONSTRAINT %s%s;\n"
        .formatted(Quote.name(key.holder()), verb, Quote.name(key.name()), definition);
  }

  private String shapeGuard() {
    String tables =
        plan.written().stream()
            .map(t -> "(%s, %d)".formatted(Quote.regclass(t.name()), t.signature()))
            .collect(Collectors.joining(", "));
    return guard(
        "SELECT rel FROM (VALUES %s) v (rel, shape)\n  WHERE shape <> %s"
            .formatted(tables, SchemaReader.SIGNATURE),
        "%: its shape, foreign keys or triggers have changed since this script was made.");
  }

  /** Returns a statement that fails if a query finds a culprit. */
  private static String guard(String query, String message) {
    return """
        DO %1$s DECLARE dbw_culprit text := (%2$s LIMIT 1);
        BEGIN IF dbw_culprit IS NOT NULL THEN
          RAISE %3$s, dbw_culprit; END IF; END %1$s;
        """
        .formatted(Quote.BODY, query, Quote.literal(message));
  }
}
