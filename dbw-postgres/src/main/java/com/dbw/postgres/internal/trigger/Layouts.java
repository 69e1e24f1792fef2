package com.dbw.postgres.internal.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.mask.Aliases.Naming;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.SqlValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the table behind a record's layout: an id, or a description as dbw.describe writes it. */
final class Layouts {
  private static final int MOST_CACHED = 10_000;
  private static final int FIRST_COLUMN = 6;

  private final Sql sql;
  private final Map<String, Table> tables = new HashMap<>();
  private byte[] lastLayout = {};
  private @Nullable Table lastTable;

  Layouts(Sql sql) {
    this.sql = sql;
  }

  /**
   * Returns the table.
   *
   * @throws IllegalArgumentException if its description is lost
   */
  Table find(byte[] layout) {
    if (lastTable == null || !Arrays.equals(layout, lastLayout)) {
      if (tables.size() > MOST_CACHED) {
        tables.clear();
      }
      lastTable = tables.computeIfAbsent(new String(layout, UTF_8), this::load);
      lastLayout = layout;
    }
    return lastTable;
  }

  List<Naming> namings() {
    List<Naming> namings =
        new ArrayList<>(
            sql.list(
                "select facts from dbw.dbw_layout", row -> Naming.of(table(Sql.texts(row, 1)))));
    namings.addAll(
        sql.list(
            """
            select c.oid, n.nspname, c.relname,
                   array(select attname::text from pg_catalog.pg_attribute
                         where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)
            from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
            where c.oid in (select rel from dbw.dbw_watched)
            """,
            row ->
                new Naming(
                    row.getString(1),
                    new TableName(row.getString(2), row.getString(3)),
                    List.of(Sql.texts(row, 4)))));
    return namings;
  }

  private Table load(String layout) {
    List<String[]> found =
        sql.list(
            "select f from dbw.facts(?) f where f is not null", row -> Sql.texts(row, 1), layout);
    if (found.isEmpty()) {
      throw new IllegalArgumentException("the names of its table and columns are lost");
    }
    Table table = table(found.get(0));
    if (layout.startsWith("{") && !table.columns().isEmpty()) {
      // New statistics make the writers plan again, and use the short id that is now stored.
      sql.update("analyze (skip_locked) dbw.dbw_layout");
    }
    return table;
  }

  private static Table table(String[] facts) {
    List<Column> columns = new ArrayList<>();
    for (int i = FIRST_COLUMN; i < facts.length; i += 2) {
      columns.add(SqlValues.column(facts[i], facts[i + 1]));
    }
    List<Integer> key = new ArrayList<>();
    for (String position : facts[3].isEmpty() ? new String[0] : facts[3].split(" ", -1)) {
      key.add(Integer.parseInt(position) - 1);
    }
    TableName root = facts[5] == null ? null : new TableName(facts[4], facts[5]);
    return new Table(facts[0], new TableName(facts[1], facts[2]), columns, key, root);
  }
}
