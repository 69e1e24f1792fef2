package com.dbw.sqlite;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.TableName;
import com.dbw.spi.Replay;
import com.dbw.spi.portable.RowReplayer;
import com.dbw.spi.portable.Sql;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;

/** Runs with foreign keys off, so that nothing cascades, and checks them at the end. */
final class SqliteReplayer extends RowReplayer {
  private static final String CHILDREN =
      "select distinct m.name from sqlite_master m, pragma_foreign_key_list(m.name) k"
          + " where m.type = 'table' and k.\"table\" = ? collate nocase";

  SqliteReplayer(Sql sql) {
    super(sql, new SqliteBackend(sql));
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    sql.link()
        .run(
            connection -> {
              long before = sql.number("pragma foreign_keys");
              sql.execute("pragma foreign_keys = 0");
              try {
                super.apply(replay, progress);
              } finally {
                sql.execute("pragma foreign_keys = " + before);
              }
            });
  }

  @Override
  protected String literal(Column column, String text) {
    return SqliteValues.literal(column, text);
  }

  @Override
  protected String matches(Column column, String text) {
    // The first comparison can use an index of any collation; the second is exact.
    String equal = quote(column.name()) + " = " + literal(column, text);
    return column.kind() == Column.Kind.NUMBER
        ? equal
        : equal + " AND " + equal + " COLLATE BINARY";
  }

  @Override
  protected String oneRow(TableName table, String condition) {
    return "rowid = (SELECT rowid FROM %s WHERE %s LIMIT 1)".formatted(quote(table), condition);
  }

  @Override
  protected List<String> triggers(TableName table, Kind kind) {
    return sql.texts(
        "select name from sqlite_master where type = 'trigger' and tbl_name = ? collate nocase"
            + " and sql like ? and not "
            + SqliteBackend.OWN_TRIGGER,
        table.name(),
        "%" + kind + "%");
  }

  @Override
  protected List<TableName> cascades(TableName table, Kind kind) {
    String acts = " and k.on_" + kind + " not in ('NO ACTION', 'RESTRICT')";
    return sql.list(CHILDREN + acts, row -> new TableName(null, row.getString(1)), table.name());
  }

  @Override
  protected List<Guarded> checksAfter(Set<TableName> written) {
    return written.stream()
        .flatMap(
            table -> sql.texts(CHILDREN + " union select ?", table.name(), table.name()).stream())
        .distinct()
        .map(
            table ->
                new Guarded(
                    "SELECT 1 FROM pragma_foreign_key_check(" + SqliteValues.text(table) + ")",
                    true,
                    "A row of " + table,
                    " would refer to one that is gone."))
        .toList();
  }

  @Override
  protected String scriptHead() {
    return ".bail on\nPRAGMA foreign_keys = 0;\nBEGIN IMMEDIATE;\n";
  }

  /** Only a trigger can RAISE. A bad JSON path is an error too, and one that quotes our words. */
  @Override
  protected String script(Guarded statement) {
    String fail =
        "SELECT json_extract('{}', " + SqliteValues.text(statement.refusal()) + ") WHERE ";
    return statement.isQuery()
        ? fail + "EXISTS (" + statement.sql() + ");\n"
        : statement.sql() + ";\n" + fail + "changes() <> 1;\n";
  }
}
