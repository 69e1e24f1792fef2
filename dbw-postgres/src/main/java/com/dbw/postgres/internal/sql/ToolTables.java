package com.dbw.postgres.internal.sql;

/** SQL conditions that tell the tables of extensions and tools from the application's. */
public final class ToolTables {
  private static final String IN_EXTENSION =
      """
      exists (select from pg_catalog.pg_depend
              where classid = 'pg_catalog.%s'::regclass and objid = %s and deptype = 'e')
      """;

  private ToolTables() {}

  /**
   * Returns a condition on a row of pg_class: it is part of an extension, or is in a schema that an
   * extension has made, as pg_repack's work tables are. Hasura and pgroll are no extensions, and
   * are known by the names of their schemas.
   */
  public static String includes(String alias) {
    return """
    (%s or %s or %s.relnamespace in (
       select oid from pg_catalog.pg_namespace where nspname in ('hdb_catalog', 'pgroll')))
    """
        .formatted(isMember(alias), isInSchemaOfExtension(alias), alias);
  }

  /**
   * Returns a condition on a row of pg_class: an extension has made it in the course of its work.
   * Such tables come and go, which is no change of the application's schema.
   */
  public static String isWorkTable(String alias) {
    return "(%s and not %s)".formatted(isInSchemaOfExtension(alias), isMember(alias));
  }

  private static String isMember(String alias) {
    return IN_EXTENSION.formatted("pg_class", alias + ".oid");
  }

  private static String isInSchemaOfExtension(String alias) {
    return IN_EXTENSION.formatted("pg_namespace", alias + ".relnamespace");
  }
}
