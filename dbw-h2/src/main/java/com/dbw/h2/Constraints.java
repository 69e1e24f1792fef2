package com.dbw.h2;

import static com.dbw.h2.H2Catalog.name;

import com.dbw.TableName;
import com.dbw.spi.portable.ForeignKey;
import com.dbw.spi.portable.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The primary, unique and foreign keys of all tables. The views are joined here, because H2 would
 * build the inner one anew for each row of the outer.
 *
 * @param uniqueKeys the primary keys too
 */
record Constraints(
    Map<TableName, List<String>> primaryKeys,
    Map<TableName, List<List<String>>> uniqueKeys,
    List<ForeignKey> foreignKeys) {

  /** A column of a constraint, and for a foreign key its position in the key that it refers to. */
  private record KeyColumn(TableName table, String name, int referredPosition) {}

  static Constraints empty() {
    return new Constraints(new HashMap<>(), new HashMap<>(), new ArrayList<>());
  }

  List<ForeignKey> keysTo(TableName parent) {
    return foreignKeys.stream().filter(key -> key.parent().equals(parent)).toList();
  }

  List<ForeignKey> cascadingUpdates() {
    return foreignKeys.stream().filter(ForeignKey::cascadesUpdate).toList();
  }

  List<String> keyOf(TableName table) {
    return primaryKeys.getOrDefault(table, List.of());
  }

  static Constraints read(Sql sql) {
    Map<TableName, List<KeyColumn>> columns = new HashMap<>();
    sql.list(
        """
        SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME,
          POSITION_IN_UNIQUE_CONSTRAINT
        FROM INFORMATION_SCHEMA.KEY_COLUMN_USAGE ORDER BY ORDINAL_POSITION""",
        row ->
            columns
                .computeIfAbsent(name(row, 1), constraint -> new ArrayList<>())
                .add(new KeyColumn(name(row, 3), row.getString(5), row.getInt(6))));
    Constraints all = empty();
    sql.list(
        """
        SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, CONSTRAINT_TYPE = 'PRIMARY KEY'
        FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS WHERE CONSTRAINT_TYPE IN ('PRIMARY KEY', 'UNIQUE')""",
        row -> all.addUniqueKey(columns.getOrDefault(name(row, 1), List.of()), row.getBoolean(3)));
    sql.list(
        """
        SELECT CONSTRAINT_SCHEMA, CONSTRAINT_NAME, UNIQUE_CONSTRAINT_SCHEMA, UNIQUE_CONSTRAINT_NAME,
          DELETE_RULE, UPDATE_RULE
        FROM INFORMATION_SCHEMA.REFERENTIAL_CONSTRAINTS ORDER BY 1, 2""",
        row -> all.addForeignKey(row, columns));
    return all;
  }

  private boolean addUniqueKey(List<KeyColumn> key, boolean isPrimary) {
    if (key.isEmpty()) {
      return false; // it was created since the columns were read
    } else if (isPrimary) {
      primaryKeys.put(key.get(0).table, names(key));
    }
    return uniqueKeys.computeIfAbsent(key.get(0).table, table -> new ArrayList<>()).add(names(key));
  }

  private boolean addForeignKey(ResultSet row, Map<TableName, List<KeyColumn>> columns)
      throws SQLException {
    List<KeyColumn> child = columns.get(name(row, 1));
    List<KeyColumn> parent = columns.get(name(row, 3));
    if (child == null || parent == null) {
      return false; // it was created since the columns were read
    }
    child.sort(Comparator.comparingInt(KeyColumn::referredPosition));
    ForeignKey key =
        new ForeignKey(
            child.get(0).table,
            names(child),
            parent.get(0).table,
            names(parent),
            acts(row.getString(5)),
            acts(row.getString(6)),
            row.getString(6).equals("CASCADE"));
    return foreignKeys.add(key);
  }

  private static boolean acts(String rule) {
    return !rule.equals("RESTRICT") && !rule.equals("NO ACTION");
  }

  private static List<String> names(List<KeyColumn> columns) {
    return columns.stream().map(KeyColumn::name).toList();
  }
}
