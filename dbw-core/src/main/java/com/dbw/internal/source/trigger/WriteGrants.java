package com.dbw.internal.source.trigger;

import com.dbw.TableName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Set;

/** Asks a driver whether a role may write to a table that it does not own. */
final class WriteGrants {
  private static final Set<String> WRITES = Set.of("INSERT", "UPDATE", "DELETE", "TRUNCATE");

  private WriteGrants() {}

  /** A grant to any other role than the owner counts too, since it may be a group of this one's. */
  static boolean exist(Connection connection, TableName table) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    try (ResultSet grants = about.getTablePrivileges(null, table.schema(), table.name())) {
      while (grants.next()) {
        String grantee = grants.getString("GRANTEE");
        if (table.name().equals(grants.getString("TABLE_NAME"))
            && WRITES.contains(grants.getString("PRIVILEGE"))
            && (grantee.equals(about.getUserName())
                || !grantee.equals(grants.getString("GRANTOR")))) {
          return true;
        }
      }
      return false;
    }
  }
}
