package com.dbw.postgres.internal.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.cache.BoundedCache;
import com.dbw.postgres.internal.catalog.Catalog;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.SqlValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the table behind a record's layout: an id, or a description as dbw.describe writes it. */
final class Layouts {
  private static final int FIRST_COLUMN = 6;

  private final Sql sql;
  private final BoundedCache<String, Table> tables = new BoundedCache<>();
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
      int end = layout.length;
      while (end > 0 && Character.isDigit(layout[end - 1])) {
        end--;
      }
      // Without the file at its end, which every TRUNCATE changes.
      int length = end > 0 && layout[end - 1] == '@' ? end - 1 : layout.length;
      lastTable = tables.get(new String(layout, 0, length, UTF_8), this::load);
      lastLayout = layout;
    }
    return lastTable;
  }

  /** Returns every stored layout, and the watched tables as they are now. */
  List<Table> all() {
    List<Table> all =
        new ArrayList<>(
            sql.list("select facts from dbw.dbw_layout", row -> table(Sql.texts(row, 1))));
    Set<String> watched =
        Set.copyOf(sql.list("select rel from dbw.dbw_watched", row -> row.getString(1)));
    Catalog.readByIds(sql, watched).relations().stream()
        .filter(relation -> watched.contains(relation.id()))
        .forEach(relation -> all.add(relation.table()));
    return all;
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
    // The layouts of format 1 have no column numbers.
    String[] numbers = facts[4] == null ? null : facts[4].split(" ", -1);
    List<Column> columns = new ArrayList<>();
    for (int i = FIRST_COLUMN; i < facts.length; i += 2) {
      int number = numbers == null ? 0 : Integer.parseInt(numbers[columns.size()]);
      columns.add(SqlValues.column(facts[i], facts[i + 1], number));
    }
    List<Integer> key = new ArrayList<>();
    for (String position : facts[3].isEmpty() ? new String[0] : facts[3].split(" ", -1)) {
      key.add(Integer.parseInt(position) - 1);
    }
    TableName root = facts[5] == null ? null : new TableName(facts[4], facts[5]);
    return new Table(facts[0], new TableName(facts[1], facts[2]), columns, key, root);
  }
}
