package com.dbw.postgres.internal.catalog;

import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.TableDefinition.Part;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.sql.ToolTables;
import com.dbw.spi.HistoryTransfer.TableVersion;
import com.dbw.spi.Resources;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definitions of all tables at one moment. Reading them locks none. */
public final class CatalogScan {
  private static final String VERSION = Resources.text(CatalogScan.class, "catalog-version.sql");
  private static final String NO_FILE = "0";

  private final Map<String, Scanned> byId = new LinkedHashMap<>();

  /**
   * A table or partition.
   *
   * @param root the OID of its partitioned table
   * @param file changes when its rows are rewritten
   */
  private record Scanned(
      String id,
      TableName name,
      @Nullable String root,
      String file,
      List<Attribute> columns,
      List<Part> constraints,
      List<Part> indexes) {}

  /**
   * A column.
   *
   * @param settings what other commands than ALTER COLUMN … TYPE write to its row
   * @param stamp PostgreSQL 15.20 writes a converted column's new pg_attver to each later column
   *     too, which gives them this in common
   */
  private record Attribute(
      ColumnDefinition definition, String xmin, String settings, String stamp) {}

  public CatalogScan(Sql sql) {
    String query =
        Resources.text(CatalogScan.class, "definitions.sql")
            .replace("${filled by copy}", CopyMark.isOn("c.oid"))
            .replace("${is a work table}", ToolTables.isWorkTable("c"));
    sql.list(query, CatalogScan::table).forEach(table -> byId.put(table.id, table));
  }

  /** Returns a text that changes whenever a scan may. It is cheap. */
  public static String version(Sql sql) {
    return sql.one(VERSION, row -> row.getString(1));
  }

  /** Returns the tables that differ from an earlier scan's, and perhaps others. */
  public List<SchemaChange> since(CatalogScan earlier) {
    Set<String> rewritten = new HashSet<>();
    for (Scanned table : byId.values()) {
      Scanned old = earlier.byId.get(table.id);
      if (old != null && !old.file.equals(table.file)) {
        rewritten.add(Objects.requireNonNullElse(table.root, table.id));
      }
    }
    List<SchemaChange> changes = new ArrayList<>();
    for (SchemaChange change : SchemaChange.between(earlier.definitions(), definitions())) {
      String id = change.latest().id();
      Scanned old = earlier.byId.get(id);
      Scanned now = byId.get(id);
      changes.add(
          old != null && now != null && rewritten.contains(id)
              ? new SchemaChange(change.before(), change.after(), converted(old, now))
              : change);
    }
    return changes;
  }

  /**
   * {@code ALTER COLUMN price TYPE int USING price * 100} rewrites the table, and writes the
   * column's catalog row again just as it was.
   */
  private static Set<String> converted(Scanned before, Scanned after) {
    Set<String> stamps = new HashSet<>();
    return after.columns.stream()
        .filter(
            now ->
                before.columns.stream()
                    .anyMatch(
                        old -> old.settings.equals(now.settings) && !old.xmin.equals(now.xmin)))
        .filter(column -> stamps.add(column.stamp))
        .map(column -> column.definition.name())
        .collect(Collectors.toSet());
  }

  /** Returns the tables, a partitioned one with the files of its partitions. */
  public List<TableVersion> versions() {
    Map<String, Set<String>> files = new HashMap<>();
    for (Scanned table : byId.values()) {
      if (!table.file.equals(NO_FILE)) {
        String owner = Objects.requireNonNullElse(table.root, table.id);
        files.computeIfAbsent(owner, id -> new HashSet<>()).add(table.file);
      }
    }
    List<TableVersion> versions = new ArrayList<>();
    for (Scanned table : byId.values()) {
      Map<Integer, String> columns = new HashMap<>();
      table.columns.forEach(column -> columns.put(column.definition.id(), column.xmin));
      versions.add(
          new TableVersion(definition(table), files.getOrDefault(table.id, Set.of()), columns));
    }
    return versions;
  }

  public @Nullable TableDefinition definition(String id) {
    Scanned table = byId.get(id);
    return table == null ? null : definition(table);
  }

  private List<TableDefinition> definitions() {
    return byId.values().stream().map(this::definition).toList();
  }

  private TableDefinition definition(Scanned table) {
    Scanned root = byId.get(table.root);
    return new TableDefinition(
        table.id,
        table.name,
        root == null ? null : root.name,
        table.columns.stream().map(Attribute::definition).toList(),
        table.constraints,
        table.indexes);
  }

  private static Scanned table(ResultSet row) throws SQLException {
    return new Scanned(
        row.getString(1),
        new TableName(row.getString(2), row.getString(3)),
        row.getString(4),
        row.getString(5),
        items(row, 6).map(CatalogScan::attribute).toList(),
        items(row, 7).map(CatalogScan::part).toList(),
        items(row, 8).map(CatalogScan::part).toList());
  }

  private static Attribute attribute(String[] facts) {
    int number = Integer.parseInt(facts[0]);
    return new Attribute(
        new ColumnDefinition(number, facts[1], facts[2], Boolean.valueOf(facts[3]), null),
        facts[4],
        facts[5],
        facts[6]);
  }

  private static Part part(String[] facts) {
    return new Part(facts[0], facts[1], "", false);
  }

  private static Stream<String[]> items(ResultSet row, int column) throws SQLException {
    return Stream.of((Object[]) row.getArray(column).getArray()).map(String[].class::cast);
  }
}
