package com.dbw.spi;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.dbw.TableKeys;
import com.dbw.TableKeys.ForeignKey;
import com.dbw.TableName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Reads a table's keys from a driver's metadata. */
final class JdbcKeys {
  private record Constraint(String name, TableName parent) {}

  private record Reference(Constraint constraint, String column, String parentColumn) {}

  private JdbcKeys() {}

  static TableKeys read(Connection connection, TableName table) throws SQLException {
    DatabaseMetaData catalog = connection.getMetaData();
    return new TableKeys(
        generated(catalog, table), foreignKeys(catalog, table), hasSequence(catalog, table));
  }

  /** The metadata does not say whether a sequence fills a column, so any counts. */
  private static boolean hasSequence(DatabaseMetaData catalog, TableName table)
      throws SQLException {
    try (ResultSet row = catalog.getTables(null, table.schema(), "%", new String[] {"SEQUENCE"})) {
      return row.next();
    }
  }

  private static List<String> generated(DatabaseMetaData catalog, TableName table)
      throws SQLException {
    List<String> generated = new ArrayList<>();
    try (ResultSet row = catalog.getColumns(null, table.schema(), table.name(), "%")) {
      while (row.next()) {
        // The names are taken as patterns, so other tables may match too.
        TableName found = new TableName(row.getString("TABLE_SCHEM"), row.getString("TABLE_NAME"));
        String column = row.getString("COLUMN_NAME");
        String fallback = String.valueOf(row.getString("COLUMN_DEF")).toLowerCase(Locale.ROOT);
        if (found.equals(table)
            && ("YES".equals(row.getString("IS_AUTOINCREMENT"))
                || fallback.matches("(?s)next value for .*|[^']*\\bnextval\\b.*"))) {
          generated.add(column);
        }
      }
    }
    return generated;
  }

  private static List<ForeignKey> foreignKeys(DatabaseMetaData catalog, TableName table)
      throws SQLException {
    List<Reference> references;
    try (ResultSet rows = catalog.getImportedKeys(null, table.schema(), table.name())) {
      references = RowReader.each(rows, JdbcKeys::reference);
    }
    return references.stream()
        .collect(groupingBy(Reference::constraint, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(
            parts ->
                new ForeignKey(
                    parts.stream().map(Reference::column).toList(),
                    parts.get(0).constraint.parent,
                    parts.stream().map(Reference::parentColumn).toList()))
        .toList();
  }

  private static Reference reference(ResultSet row) throws SQLException {
    TableName parent = new TableName(row.getString("PKTABLE_SCHEM"), row.getString("PKTABLE_NAME"));
    String parentColumn = row.getString("PKCOLUMN_NAME");
    String column = row.getString("FKCOLUMN_NAME");
    // Some databases do not name their constraints. Then each column stands alone.
    String name = Objects.requireNonNullElse(row.getString("FK_NAME"), "");
    return new Reference(
        new Constraint(name.isEmpty() ? column : name, parent), column, parentColumn);
  }
}
