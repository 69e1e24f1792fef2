package com.dbw.oracle;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.portable.RowReplayer;
import com.dbw.spi.portable.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Undo and redo on Oracle. DDL commits there, so no key or trigger can stand aside: all keys stay
 * in force, and what an application's trigger would see is refused.
 */
final class OracleReplayer extends RowReplayer {
  /** Oracle's keys act on a delete only. */
  private static final String ACTING_KEYS =
      """
      SELECT f.owner, f.table_name, f.constraint_name, fc.column_name, pc.column_name
      FROM all_constraints p
      JOIN all_constraints f ON f.r_owner = p.owner AND f.r_constraint_name = p.constraint_name
      JOIN all_cons_columns fc ON fc.owner = f.owner AND fc.constraint_name = f.constraint_name
      JOIN all_cons_columns pc ON pc.owner = p.owner AND pc.constraint_name = p.constraint_name
        AND pc.position = fc.position
      WHERE p.owner = ? AND p.table_name = ? AND f.constraint_type = 'R'
        AND f.status = 'ENABLED' AND f.delete_rule <> 'NO ACTION'
      ORDER BY f.owner, f.constraint_name, fc.position""";

  private final Map<TableName, Map<Key, List<Pair>>> keysByParent = new HashMap<>();

  private record Key(TableName child, String name) {}

  private record Pair(String childColumn, String parentColumn) {}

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
    return kind == Kind.DELETE ? keys(table).keySet().stream().map(Key::child).toList() : List.of();
  }

  private Map<Key, List<Pair>> keys(TableName parent) {
    return sql.query(
        ACTING_KEYS,
        rows -> {
          Map<Key, List<Pair>> keys = new LinkedHashMap<>();
          while (rows.next()) {
            Key key = new Key(new TableName(rows.getString(1), rows.getString(2)), rows.getString(3));
            keys.computeIfAbsent(key, k -> new ArrayList<>())
                .add(new Pair(rows.getString(4), rows.getString(5)));
          }
          return keys;
        },
        parent.schema(),
        parent.name());
  }

  /** Without the locks, a row could come to refer to another between its check and its delete. */
  @Override
  protected List<String> opening(Set<TableName> written) {
    keysByParent.clear();
    return written.stream()
        .map(table -> "LOCK TABLE " + quote(table) + " IN EXCLUSIVE MODE WAIT 5")
        .sorted()
        .toList();
  }

  /** A delete must not cascade to a row that has come to refer to it since. */
  @Override
  protected List<Guarded> checksBefore(Step step, String subject) {
    Row row = step.from();
    List<Guarded> checks = new ArrayList<>();
    if (row != null && step.kind() == Kind.DELETE) {
      keysByParent
          .computeIfAbsent(step.table().name(), this::keys)
          .forEach(
              (key, pairs) ->
                  checks.add(
                      new Guarded(
                          children(row, key, pairs),
                          true,
                          subject,
                          ": it is now referenced by a row of " + key.child() + ".")));
    }
    return checks;
  }

  private String children(Row parent, Key key, List<Pair> pairs) {
    StringJoiner refers = new StringJoiner(" AND ");
    StringJoiner isParent = new StringJoiner(" AND ");
    for (Pair pair : pairs) {
      Column column = parent.table().columns().get(parent.table().indexOf(pair.parentColumn));
      String value = value(column, parent.get(pair.parentColumn));
      refers.add(quote(pair.childColumn) + " = " + value);
      isParent.add(quote(pair.parentColumn) + " = " + value);
    }
    String query = "SELECT 1 FROM " + quote(key.child) + " WHERE " + refers;
    return key.child.equals(parent.table().name())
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
