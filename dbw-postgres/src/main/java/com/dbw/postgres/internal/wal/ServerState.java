package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.wal.log.ServerFiles;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import com.dbw.spi.Resources;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.postgresql.PGConnection;

/**
 * A server whose WAL can be followed.
 *
 * @param redo where the last complete checkpoint began
 * @param nextXid transactions from this one on began after that
 */
record ServerState(Lineage lineage, int segmentSize, long redo, int nextXid) {

  /** What must stay the same for a position in the WAL, and a file's number, to mean the same. */
  record Lineage(long system, String timeline, long database) {}

  /** Reads it, or throws with the remedy. */
  static ServerState read(Link link) {
    return link.call(
        connection -> {
          int pid = connection.unwrap(PGConnection.class).getBackendPID();
          return new Sql(link)
              .one(
                  Resources.text(ServerState.class, "server.sql"),
                  row -> {
                    check(row, pid);
                    return new ServerState(
                        new Lineage(
                            row.getLong("system_identifier"),
                            row.getString("timeline"),
                            row.getLong("database")),
                        row.getInt("segment_size"),
                        row.getLong("redo"),
                        (int) row.getLong("next_xid"));
                  },
                  ServerFiles.READER);
        });
  }

  private static void check(ResultSet row, int pid) throws SQLException {
    require(
        row.getBoolean("may_read"),
        ("The role %s may not read the WAL. Connect as a superuser, or use triggers."
                + " This grant, made in this database, also works, but lets the role read all of the server's data:"
                + " GRANT EXECUTE ON FUNCTION %s TO %1$s")
            .formatted(row.getString("role"), ServerFiles.READER));
    // A pooler tells its clients a process id of its own.
    require(
        row.getInt("pid") == pid,
        "WAL capture cannot go through a pooler, which would keep its slot after dbw has gone. Connect to the server itself.");
    require(
        !row.getBoolean("is_standby"),
        "WAL capture cannot follow a standby. Connect to the primary.");
    require(
        !row.getBoolean("is_minimal"),
        "With wal_level = minimal, the WAL lacks some rows. Set it to replica, the default, or use triggers.");
    require(
        row.getBoolean("has_images"),
        "With full_page_writes = off, the WAL lacks the old rows. Set it to on, the default, and run CHECKPOINT; or use triggers.");
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new DatabaseException(DatabaseException.Reason.OTHER, message, null);
    }
  }
}
