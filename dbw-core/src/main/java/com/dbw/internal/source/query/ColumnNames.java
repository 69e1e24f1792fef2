package com.dbw.internal.source.query;

import com.dbw.TableName;
import com.dbw.spi.RowReader;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks a driver what the columns of tables and views are called. */
final class ColumnNames {
  private ColumnNames() {}

  static Map<TableName, List<String>> ofAll(DatabaseMetaData about) throws SQLException {
    try {
      return like(about, null, "%");
    } catch (SQLException e) {
      // Some drivers can list only a few hundred columns at once.
      Map<TableName, List<String>> all = new HashMap<>();
      for (String table :
          RowReader.each(
              about.getTables(null, null, "%", null), row -> row.getString("TABLE_NAME"))) {
        all.putAll(like(about, null, table));
      }
      return all;
    }
  }

  static List<String> of(DatabaseMetaData about, @Nullable String catalog, TableName table)
      throws SQLException {
    return like(about, catalog, table.name()).getOrDefault(table, List.of());
  }

  /** Even a plain name may find other tables, since an underscore is any character. */
  private static Map<TableName, List<String>> like(
      DatabaseMetaData about, @Nullable String catalog, String pattern) throws SQLException {
    Map<TableName, List<String>> found = new HashMap<>();
    try (ResultSet row = about.getColumns(catalog, null, pattern, "%")) {
      while (row.next()) {
        TableName table = new TableName(row.getString("TABLE_SCHEM"), row.getString("TABLE_NAME"));
        found.computeIfAbsent(table, any -> new ArrayList<>()).add(row.getString("COLUMN_NAME"));
      }
    }
    return found;
  }
}
