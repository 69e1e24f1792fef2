package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.KeyTrial.Handover;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.Resources;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes a plan as one transaction, in parts. With each part goes the number of steps made by then.
 */
final class UndoScript {
  /** It resets session_replication_role, since a replica's foreign keys check nothing. */
  private static final String BEGIN = Resources.text(UndoScript.class, "begin.sql");

  private final UndoPlan plan;
  private final ObjLongConsumer<String> parts;
  private final Set<String> truncated = new LinkedHashSet<>();
  private Block block;
  private long made;

  UndoScript(UndoPlan plan, ObjLongConsumer<String> parts) {
    this.plan = plan;
    this.parts = parts;
    this.block = new Block(plan);
  }

  void write() {
    parts.accept(opening(), 0);
    for (Step step : plan.replay().steps()) {
      add(step);
      made++;
    }
    endBlock();
    endTruncate();
    parts.accept(closing(), made);
  }

  private void add(Step step) {
    Form form = Form.of(step);
    if (form.kind() == Kind.TRUNCATE) {
      endBlock();
      truncated.add(StepSql.target(plan.relation(form.table())));
    } else if (!form.isIdle()) {
      endTruncate();
      if (block.isFullFor(step)) {
        endBlock();
      }
      block.add(step, form);
    }
  }

  private void endBlock() {
    if (block.size() > 0) {
      parts.accept(block.sql(), made);
      block = new Block(plan);
    }
  }

  /** Tables that refer to each other can only be truncated together, and with no check pending. */
  private void endTruncate() {
    if (!truncated.isEmpty()) {
      parts.accept(
          "SET CONSTRAINTS ALL IMMEDIATE;\nTRUNCATE %s;\nSET CONSTRAINTS ALL DEFERRED;\n\n"
              .formatted(String.join(", ", truncated)),
          made);
      truncated.clear();
    }
  }

  private String opening() {
    StringBuilder sql = new StringBuilder(BEGIN);
    // The application's CHECK functions may rely on the usual path. Only names of objects need
    // another.
    boolean namesObjects =
        plan.written().stream()
            .flatMap(t -> t.columns().stream())
            .anyMatch(c -> c.baseType().startsWith("reg"));
    sql.append(ExactValues.each("SET LOCAL ", "; ", namesObjects).strip()).append('\n');
    for (Relation table : plan.written()) {
      sql.append(
          "LOCK TABLE %s IN %s MODE;\n"
              .formatted(
                  StepSql.target(table),
                  plan.switches(table).isEmpty() ? "ROW EXCLUSIVE" : "SHARE ROW EXCLUSIVE"));
    }
    sql.append(shapeGuard());
    plan.switches().forEach(each -> sql.append(each.off()).append(";\n"));
    for (KeyTrial trial : plan.dropped()) {
      sql.append(alter(trial.key(), "DROP", "")).append(handoverGuard(trial));
    }
    return sql.append("SET CONSTRAINTS ALL DEFERRED;\n\n").toString();
  }

  private String closing() {
    StringBuilder sql = new StringBuilder();
    for (KeyTrial trial : plan.dropped()) {
      ForeignKey key = trial.key();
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

  private String handoverGuard(KeyTrial trial) {
    List<Handover> handovers = trial.handovers(plan.replay().steps());
    if (handovers.isEmpty()) {
      return "";
    }
    ForeignKey key = trial.key();
    String rows =
        handovers.stream()
            .map(
                each ->
                    "(%d, %s::text[], %d)"
                        .formatted(
                            each.no(), Block.array(each.values(), i -> true), each.children()))
            .collect(Collectors.joining(", "));
    String refers =
        IntStream.range(0, key.childColumns().size())
            .mapToObj(
                i ->
                    "v.key[%d]::%s %s c.%s"
                        .formatted(
                            i + 1,
                            parentType(key, i),
                            key.equalities().get(i),
                            Quote.name(key.childColumns().get(i))))
            .collect(Collectors.joining(" AND "));
    return guard(
        ("SELECT 'No. ' || v.no || %s FROM (VALUES %s) v (no, key, children), %s c\n"
                + "    WHERE %s GROUP BY v.no, v.children HAVING count(*) > v.children")
            .formatted(
                Quote.literal(", " + key.parent()),
                rows,
                StepSql.target(plan.relation(key.child())),
                refers),
        "%: the row is now referenced by another row, which would end up with the wrong parent.");
  }

  private String parentType(ForeignKey key, int position) {
    return plan.relation(key.parent()).columns().stream()
        .filter(column -> column.name().equals(key.parentColumns().get(position)))
        .map(Attribute::type)
        .findFirst()
        .orElseThrow();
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
