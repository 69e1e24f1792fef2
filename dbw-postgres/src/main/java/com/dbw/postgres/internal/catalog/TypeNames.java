package com.dbw.postgres.internal.catalog;

import com.dbw.Column;
import com.dbw.spi.RowReader;
import com.dbw.spi.SqlValues;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** Describes columns whose type is known by its OID. It asks the catalog once per type. */
public final class TypeNames {
  private static final String BASE_TYPE =
      """
      with recursive chain (oid, depth) as (
        select ?::oid, 0
        union all select typbasetype, depth + 1 from chain join pg_catalog.pg_type using (oid) where typtype = 'd')
      -- With its schema, whatever the search path.
      select concat(case when pg_type_is_visible(oid) then nullif(typnamespace::regnamespace::text, 'pg_catalog') || '.' end,
                    oid::regtype)
      from chain left join pg_catalog.pg_type using (oid) order by depth desc limit 1
      """;

  private final Map<Integer, String> names = new HashMap<>();

  /** Describes a column. It runs in the connection's transaction, if there is one. */
  public Column column(Connection connection, String name, int type) throws SQLException {
    return SqlValues.column(name, baseType(connection, type));
  }

  /** Returns a type's name, or for a domain that of the type beneath it. */
  public String baseType(Connection connection, int type) throws SQLException {
    String baseType = names.get(type);
    if (baseType == null) {
      try (PreparedStatement statement = connection.prepareStatement(BASE_TYPE)) {
        statement.setLong(1, Integer.toUnsignedLong(type));
        baseType = RowReader.each(statement.executeQuery(), row -> row.getString(1)).get(0);
      }
      names.put(type, baseType);
    }
    return baseType;
  }
}
