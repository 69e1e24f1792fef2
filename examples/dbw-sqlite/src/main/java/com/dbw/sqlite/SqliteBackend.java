package com.dbw.sqlite;

import static com.dbw.spi.portable.RowReplayer.quote;
import static java.util.stream.Collectors.joining;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.portable.Backend;
import com.dbw.spi.portable.Layouts;
import com.dbw.spi.portable.OwnTable;
import com.dbw.spi.portable.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** SQLite's catalog and triggers. A table's id is its name. */
final class SqliteBackend implements Backend {
  static final String OWN_TRIGGER = "name glob 'dbw$*'";

  private static final List<String> EVENTS = List.of("DELETE", "INSERT", "UPDATE");
  private static final String NOW =
      "cast(round((julianday('now') - 2440587.5) * 86400000) as integer) * 1000";

  /**
   * A trigger cannot know its transaction. But 'now' stands still during a statement, so a record
   * joins the one before it if that has the same time and no number yet.
   */
  private static final String TRIGGER =
      """
      create trigger %1$s after %2$s on %3$s begin
        insert into dbw_log (op_no, tx, made_at, op, layout_id, old_image, new_image)
        values (0, coalesce(
          (select tx from dbw_log
           where id = (select max(id) from dbw_log) and op_no = 0 and made_at = %4$s),
          lower(hex(randomblob(6)))),
          %4$s, '%2$.1s', '%5$s', %6$s, %7$s);
      end""";

  private final Sql sql;

  SqliteBackend(Sql sql) {
    this.sql = sql;
  }

  @Override
  public Instant now() {
    return Instant.ofEpochMilli(sql.number("select " + NOW) / 1000);
  }

  @Override
  public String fingerprint() {
    return String.valueOf(sql.number("pragma schema_version"));
  }

  @Override
  public List<Found> tables() {
    List<Found> tables =
        sql.list(
            "select name, type from pragma_table_list"
                + " where schema = 'main' and name not glob 'sqlite_*' order by name",
            row -> {
              Table table = table(row.getString(1));
              return row.getString(2).equals("table")
                  ? new Found(table, state(table), null, Nature.TABLE)
                  : new Found(table, Triggers.NONE, "is not an ordinary table", Nature.OTHER);
            });
    tables.removeIf(found -> !OwnTable.among(List.of(found.table().id())).isEmpty());
    return tables;
  }

  private Table table(String name) {
    // Only an ordinary table's columns can always be read: a view may be broken.
    String columns =
        "select c.name, c.type from sqlite_master m, pragma_table_info(m.name) c"
            + " where m.name = ? and m.type = 'table' and m.rootpage > 0";
    List<Column> all =
        sql.list(columns, row -> SqliteValues.column(row.getString(1), row.getString(2)), name);
    List<String> names = all.stream().map(Column::name).toList();
    List<Integer> key =
        sql.list(columns + " and pk > 0 order by pk", row -> names.indexOf(row.getString(1)), name);
    return new Table(name, new TableName(null, name), all, key);
  }

  private List<String> triggersOn(String table) {
    return sql.texts(
        "select name from sqlite_master where type = 'trigger' and tbl_name = ? and "
            + OWN_TRIGGER
            + " order by name",
        table);
  }

  private static String triggerName(Table table, String event) {
    return "dbw$" + Layouts.id(table) + "_" + event;
  }

  private Triggers state(Table table) {
    List<String> found = triggersOn(table.id());
    if (found.equals(EVENTS.stream().map(event -> triggerName(table, event)).toList())) {
      return Triggers.WORKING;
    }
    return found.isEmpty() ? Triggers.NONE : Triggers.BROKEN;
  }

  @Override
  public Set<OwnTable> ownTables() {
    return OwnTable.among(sql.texts("select name from sqlite_master where type = 'table'"));
  }

  @Override
  public void install(Set<OwnTable> missing) {
    for (OwnTable table : missing) {
      String columns =
          table.fields().stream()
              .map(f -> f.name() + (f.type() == OwnTable.Type.NUMBER ? " integer" : " text"))
              .collect(joining(", "));
      sql.execute(
          "create table if not exists %s (%s, primary key (%s))"
              .formatted(table.sqlName(), columns, String.join(", ", table.key())));
    }
    sql.execute("create index if not exists dbw_log_no on dbw_log (op_no)");
  }

  @Override
  public boolean createTriggers(Table table) {
    return sql.transaction(
        () -> {
          sql.execute(lockState()); // a transaction that reads first cannot wait for the lock
          if (state(table) == Triggers.WORKING || !table.equals(table(table.id()))) {
            return false;
          }
          drop(triggersOn(table.id()));
          for (String event : EVENTS) {
            sql.execute(
                TRIGGER.formatted(
                    quote(triggerName(table, event)),
                    event,
                    quote(table.name()),
                    NOW,
                    Layouts.id(table),
                    event.equals("INSERT") ? "null" : image("old", table.columns()),
                    event.equals("DELETE") ? "null" : image("new", table.columns())));
          }
          return true;
        });
  }

  /** Joins by halves, since an expression may be only 1,000 levels deep. */
  private static String image(String row, List<Column> columns) {
    int half = columns.size() / 2;
    return half == 0
        ? SqliteValues.field(row + "." + quote(columns.get(0).name()))
        : "(%s\n|| %s)"
            .formatted(
                image(row, columns.subList(0, half)),
                image(row, columns.subList(half, columns.size())));
  }

  @Override
  public void dropTriggers(String tableId) {
    // A renamed table has taken its triggers along, and is attached under its new name.
    drop(triggersOn(tableId));
  }

  private void drop(List<String> triggers) {
    triggers.forEach(name -> sql.execute("drop trigger if exists " + quote(name)));
  }

  @Override
  public void uninstall() {
    drop(sql.texts("select name from sqlite_master where type = 'trigger' and " + OWN_TRIGGER));
    ownTables().forEach(table -> sql.execute("drop table if exists " + table.sqlName()));
  }

  @Override
  public Value decode(Column column, String field) {
    return SqliteValues.decode(column, field);
  }
}
