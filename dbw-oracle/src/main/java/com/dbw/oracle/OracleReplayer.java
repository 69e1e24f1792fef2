package com.dbw.oracle;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.portable.RowReplayer;
import com.dbw.spi.portable.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Undo and redo on Oracle. DDL commits there, so no key or trigger can stand aside: all keys stay
 * in force, and what an application's trigger would see is refused.
 */
final class OracleReplayer extends RowReplayer {
  private final Map<TableName, List<ForeignKey>> keysByParent = new HashMap<>();

  OracleReplayer(Sql sql) {
    super(sql, new OracleBackend(sql));
  }

  @Override
  protected String literal(Column column, String text) {
    return Literals.of(OracleType.of(column.type()), text);
  }

  @Override
  protected @Nullable String obstacle(Column column, String text) {
    return Literals.obstacle(OracleType.of(column.type()), text);
  }

  @Override
  protected String matches(Column column, String text) {
    String name = quote(column.name());
    return switch (OracleType.of(column.type())) {
      case CLOB, NCLOB, BLOB ->
          literal(column, text).startsWith("EMPTY_")
              ? "DBMS_LOB.GETLENGTH(" + name + ") = 0"
              : "DBMS_LOB.COMPARE(" + name + ", " + literal(column, text) + ") = 0";
      // By itself, = takes one instant in two zones for the same value.
      case ZONED ->
          "%1$s = %2$s AND TO_CHAR(%1$s, 'TZR') = TO_CHAR(%2$s, 'TZR')"
              .formatted(name, literal(column, text));
      default -> name + " = " + literal(column, text);
    };
  }

  @Override
  protected String oneRow(TableName table, String condition) {
    return condition + "\n  AND ROWNUM = 1";
  }

  @Override
  protected List<String> triggers(TableName table, Kind kind) {
    return sql.texts(
        "SELECT trigger_name FROM all_triggers WHERE table_owner = ? AND table_name = ?"
            + " AND status = 'ENABLED' AND triggering_event LIKE ? AND trigger_name NOT LIKE ?",
        table.schema(),
        table.name(),
        "%" + kind + "%",
        TriggerSource.PREFIX + "%");
  }

  @Override
  protected List<TableName> cascades(TableName table, Kind kind) {
    return ForeignKey.to(table, sql).stream()
        .filter(key -> kind == Kind.DELETE && key.acts())
        .map(ForeignKey::child)
        .toList();
  }

  @Override
  protected void arrange(Iterable<Step> steps, Set<TableName> written, Consumer<Step> next) {
    written.forEach(table -> keysByParent.put(table, ForeignKey.to(table, sql)));
    List<ForeignKey> among =
        written.stream()
            .flatMap(table -> keysByParent.getOrDefault(table, List.of()).stream())
            .filter(key -> written.contains(key.child()))
            .toList();
    KeyOrder.arrange(steps, among, next);
  }

  /** Without the locks, a row could come to refer to another between its check and its delete. */
  @Override
  protected List<String> opening(Set<TableName> written) {
    return written.stream()
        .map(table -> "LOCK TABLE " + quote(table) + " IN EXCLUSIVE MODE WAIT 5")
        .sorted()
        .toList();
  }

  /** A delete must not cascade to a row that has come to refer to it since. */
  @Override
  protected List<Guarded> checksBefore(Step step, String subject) {
    Row row = step.from();
    if (row == null || step.kind() != Kind.DELETE) {
      return List.of();
    }
    return keysByParent.getOrDefault(step.table().name(), List.of()).stream()
        .filter(ForeignKey::acts)
        .map(
            key ->
                new Guarded(
                    children(row, key),
                    true,
                    subject,
                    ": it is now referenced by a row of " + key.child() + "."))
        .toList();
  }

  private String children(Row parent, ForeignKey key) {
    StringJoiner refers = new StringJoiner(" AND ");
    StringJoiner isParent = new StringJoiner(" AND ");
    for (int i = 0; i < key.childColumns().size(); i++) {
      String column = key.parentColumns().get(i);
      int position = parent.table().indexOf(column);
      if (position < 0) {
        throw new UndoRefusedException(
            "%s refers to the virtual column %s, whose values are not known."
                .formatted(key.child(), column));
      }
      String value = value(parent.table().columns().get(position), parent.get(position));
      refers.add(quote(key.childColumns().get(i)) + " = " + value);
      isParent.add(quote(column) + " = " + value);
    }
    String query = "SELECT 1 FROM " + quote(key.child()) + " WHERE " + refers;
    return key.child().equals(key.parent())
        ? query + " AND CASE WHEN " + isParent + " THEN 1 ELSE 0 END = 0"
        : query;
  }

  @Override
  protected String scriptHead() {
    return """
    -- For SQL*Plus or SQLcl, which stop and roll back at the first error.
    WHENEVER SQLERROR EXIT FAILURE ROLLBACK
    SET DEFINE OFF
    SET AUTOCOMMIT OFF
    """;
  }

  /** A block per statement, since one for all would be more than the compiler takes. */
  @Override
  protected String script(Guarded statement) {
    String fail = "RAISE_APPLICATION_ERROR(-20001, " + Literals.text(statement.refusal()) + ");";
    String body =
        statement.isQuery()
            ? "FOR hit IN (%s) LOOP\n  %s\nEND LOOP;"
            : "%s;\nIF SQL%%ROWCOUNT <> 1 THEN\n  %s\nEND IF;";
    return "BEGIN\n" + body.formatted(statement.sql(), fail) + "\nEND;\n/\n";
  }
}
