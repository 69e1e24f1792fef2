package com.dbw.postgres.internal.catalog;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * TimescaleDB's hypertables, which are not watched. Their rows are in chunks, which TimescaleDB
 * creates, compresses and drops without a change of any row that dbw could see. A history of them
 * would look complete and not be.
 */
final class Hypertables {
  private static final TableName LIST = new TableName("_timescaledb_catalog", "hypertable");

  private final Catalog catalog;
  private final Set<TableName> names;

  private Hypertables(Catalog catalog, List<TableName> names) {
    this.catalog = catalog;
    this.names = Set.copyOf(names);
  }

  static Hypertables read(Sql sql, Catalog catalog) {
    return new Hypertables(
        catalog,
        catalog.find(LIST).isEmpty()
            ? List.of()
            : sql.list(
                "select schema_name, table_name from " + LIST,
                row -> new TableName(row.getString(1), row.getString(2))));
  }

  boolean contains(Relation relation) {
    return names.contains(relation.name());
  }

  /** Returns why a hypertable or a chunk is not watched, and null for any other relation. */
  @Nullable String obstacle(Relation relation) {
    String hypertable = "a TimescaleDB hypertable, which dbw cannot capture. Watch a query on it";
    if (contains(relation)) {
      return "is " + hypertable;
    }
    return catalog.ancestors(relation).stream()
        .filter(this::contains)
        .map(parent -> "is a chunk of %s, %s".formatted(parent.name(), hypertable))
        .findFirst()
        .orElse(null);
  }
}
