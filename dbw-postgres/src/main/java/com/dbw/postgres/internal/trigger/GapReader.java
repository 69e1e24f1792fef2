package com.dbw.postgres.internal.trigger;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.RowReader;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Reads a gap from its id, after_no, at, schema_name, table_name, message and cause. */
record GapReader(Database database) implements RowReader<Gap> {
  @Override
  public Gap read(ResultSet row) throws SQLException {
    String table = row.getString(5);
    return new Gap(
        row.getString(1),
        row.getLong(2),
        new Notice(
            database,
            Sql.time(row, 3),
            Notice.Kind.GAP,
            Notice.Cause.valueOf(row.getString(7)),
            table == null ? null : new TableName(row.getString(4), table),
            row.getString(6)));
  }
}
