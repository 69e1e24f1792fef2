package com.dbw.postgres.internal.wal.catalog;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.sql.ToolTables;
import com.dbw.spi.Link;
import java.util.HashSet;
import java.util.Set;

/** Knows the tables of extensions and tools. The WAL's edits do not tell, so it asks the server. */
final class ToolRelations {
  /** The schemas too, since a work table of pg_repack may be gone by the time that dbw asks. */
  private static final String QUERY =
      """
      select oid::bigint, relnamespace::bigint
      from (select oid, relnamespace from pg_catalog.pg_class where relkind in ('r', 'p') and oid >= 16384
            union all select 0, oid from pg_catalog.pg_namespace) c
      where
      """
          + ToolTables.includes("c");

  private final Set<Long> tables = new HashSet<>();
  private final Set<Long> schemas = new HashSet<>();

  /** Adds those that there are now. */
  void read(Link link) {
    for (long[] ids :
        new Sql(link).list(QUERY, row -> new long[] {row.getLong(1), row.getLong(2)})) {
      if (ids[0] == 0) {
        schemas.add(ids[1]);
      } else {
        tables.add(ids[0]);
      }
    }
  }

  /** Takes a row of pg_class. */
  boolean contains(CatalogRow relation) {
    return tables.contains(relation.id()) || schemas.contains(relation.number("relnamespace"));
  }
}
