package com.dbw.oracle;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.TableName;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.portable.ForeignKey;
import com.dbw.spi.portable.RowReplayer;
import com.dbw.spi.portable.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Undo and redo on Oracle. Disabling a constraint or a trigger is DDL, which would commit. So all
 * constraints stay in force, and a statement that would fire an application's trigger is refused.
 */
final class OracleReplayer extends RowReplayer {
  private final Map<TableName, List<ForeignKey>> keysByParent = new HashMap<>();
  private final Map<TableName, List<String>> reservableColumns = new HashMap<>();
  private final Map<TableName, Boolean> showsAllKeys = new HashMap<>();
  private final Dictionary dictionary;

  OracleReplayer(Sql sql) {
    super(sql, new OracleBackend(sql));
    this.dictionary = new Dictionary(sql);
  }

  @Override
  public void print(Replay replay, Consumer<String> text) {
    clearCaches();
    super.print(replay, text);
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    clearCaches();
    super.apply(replay, progress);
  }

  private void clearCaches() {
    reservableColumns.clear();
    showsAllKeys.clear();
  }

  @Override
  protected @Nullable String stepObstacle(Step step) {
    TableName table = step.table().name();
    if (step.kind() == Kind.DELETE
        && !showsAllKeys.computeIfAbsent(table, dictionary::showsAllKeysTo)) {
      return "deleting it could cascade into a table that this user cannot see. Grant the user READ"
          + " ANY TABLE, so that dbw can check the foreign keys";
    }
    for (String column : reservableColumns.computeIfAbsent(table, dictionary::reservableColumns)) {
      if (step.changes(step.table().indexOf(column))) {
        return "%s is RESERVABLE, and Oracle lets no value be assigned to it. Make it NOT RESERVABLE first"
            .formatted(column);
      }
    }
    return null;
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
      // By itself, = may ignore case or accents, as the column's collation or the session says.
      case TEXT, NATIONAL_TEXT ->
          "%1$s = %2$s AND STANDARD_HASH(%1$s) = STANDARD_HASH(%2$s)"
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
    return ForeignKeys.to(table, sql).stream()
        .filter(key -> key.actsOn(kind))
        .map(ForeignKey::child)
        .toList();
  }

  @Override
  protected void arrange(Iterable<Step> steps, Set<TableName> written, Consumer<Step> next) {
    written.forEach(table -> keysByParent.put(table, ForeignKeys.to(table, sql)));
    arrangeByKeys(
        steps, keysByParent.values().stream().flatMap(List::stream).toList(), written, next);
  }

  /** Without the locks, a row could come to refer to another between its check and its delete. */
  @Override
  protected List<String> opening(Set<TableName> written) {
    return written.stream()
        .map(table -> "LOCK TABLE " + quote(table) + " IN EXCLUSIVE MODE WAIT 5")
        .sorted()
        .toList();
  }

  @Override
  protected List<Guarded> checksBefore(Step step, String subject) {
    return unreferenced(step, subject, keysByParent.getOrDefault(step.table().name(), List.of()));
  }

  /** The opening comment quotes values, and SQL*Plus takes {@code &T} in one for a variable. */
  @Override
  public String preamble() {
    return "SET DEFINE OFF\n";
  }

  /** Without EXITCOMMIT OFF, SQL*Plus would commit the first part of a script that is cut short. */
  @Override
  protected String scriptHead() {
    return """
    -- For SQL*Plus or SQLcl, which stop and roll back at the first error.
    WHENEVER SQLERROR EXIT FAILURE ROLLBACK
    SET DEFINE OFF
    SET AUTOCOMMIT OFF
    SET EXITCOMMIT OFF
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
