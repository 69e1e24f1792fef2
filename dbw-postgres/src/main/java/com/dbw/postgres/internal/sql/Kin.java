package com.dbw.postgres.internal.sql;

import com.dbw.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The other tables that a table's rows belong to. */
public final class Kin {
  /** A partition's rows show under its root, and an inheriting table's under its own name. */
  private static final String PAIRS =
      """
      set local jit = off;
      with recursive line (child, parent) as (
        select inhrelid, inhparent from pg_catalog.pg_inherits, pg_catalog.pg_class c
        where c.oid = inhrelid and c.relkind in ('r', 'p', 'f')
        union select child, inhparent from line join pg_catalog.pg_inherits on inhrelid = parent)
      select sn.nspname, s.relname, kn.nspname, k.relname
      from line join pg_catalog.pg_class c on c.oid = child
        join pg_catalog.pg_class s on s.oid = case when c.relispartition then parent else child end
        join pg_catalog.pg_class k on k.oid = case when c.relispartition then child else parent end
        join pg_catalog.pg_namespace sn on sn.oid = s.relnamespace
        join pg_catalog.pg_namespace kn on kn.oid = k.relnamespace
      """;

  private Kin() {}

  /** Implements {@link com.dbw.spi.Installation#kin}. */
  public static Map<TableName, List<TableName>> read(Sql sql) {
    return sql
        .list(
            PAIRS,
            row ->
                Map.entry(
                    new TableName(row.getString(1), row.getString(2)),
                    new TableName(row.getString(3), row.getString(4))))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }
}
