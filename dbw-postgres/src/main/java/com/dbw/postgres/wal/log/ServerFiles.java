package com.dbw.postgres.wal.log;

import com.dbw.DbwException;
import com.dbw.postgres.sql.Sql;
import com.dbw.spi.Link;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGStatement;

/** The files of a log, read through the server that writes them. */
public final class ServerFiles implements WalFiles {
  /** The oldest segments are read only once, since the next checkpoint may recycle them. */
  private static final long MOST_KEPT = 1L << 30;

  /** Three times the default wal_writer_delay, by when an asynchronous commit is written. */
  private static final Duration LONGEST_LAG = Duration.ofMillis(600);

  private static final String READER = "pg_read_binary_file(text, bigint, bigint, boolean)";

  /** An expression for how far the log has been written, as a number. */
  public static final String WRITTEN =
      "(case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end - '0/0')::bigint";

  private final Sql sql;
  private final Scratch copies = new Scratch();
  private final Map<String, Copy> copied = new HashMap<>();
  private long end;

  private record Copy(long position, int length) {}

  /** Checks the role's rights, and waits until what has been committed is in the files. */
  public ServerFiles(Link link) {
    this.sql = new Sql(link);
    String role =
        sql.one(
            "select case when has_function_privilege('pg_ls_waldir()', 'execute')"
                + " and has_function_privilege(?, 'execute') then '' else quote_ident(current_user) end",
            row -> row.getString(1),
            READER);
    if (!role.isEmpty()) {
      throw new DbwException(
          ("The role %s may not read the WAL. Connect as a superuser, or copy the files and use --files."
                  + " This grant also works, but lets the role read all of the server's data:"
                  + " GRANT EXECUTE ON FUNCTION pg_ls_waldir(), %s TO %s")
              .formatted(role, READER, role));
    }
    long inserted =
        number("case when pg_is_in_recovery() then 0 else pg_current_wal_insert_lsn() - '0/0' end");
    long deadline = System.nanoTime() + LONGEST_LAG.toNanos();
    while (number(WRITTEN) < inserted && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(LONGEST_LAG.toNanos() / 30);
    }
  }

  @Override
  public Set<String> names() {
    end = number(WRITTEN);
    return Set.copyOf(
        sql.list("select name from pg_catalog.pg_ls_waldir()", row -> row.getString(1)));
  }

  @Override
  public OptionalLong end() {
    return OptionalLong.of(end);
  }

  @Override
  public int read(String name, long offset, byte[] into, int length) {
    String key = name + " " + offset + " " + length;
    Copy copy = copied.get(key);
    if (copy != null) {
      copies.read(copy.position, into, copy.length);
      return copy.length;
    }
    int count = sql.link().call(connection -> fetch(connection, name, offset, into, length));
    if (count > 0 && copies.size() < MOST_KEPT) {
      copied.put(key, new Copy(copies.append(into, count), count));
    }
    return count;
  }

  @Override
  public void close() {
    copies.close();
  }

  private long number(String expression) {
    return sql.one("select " + expression, row -> row.getLong(1));
  }

  private static int fetch(Connection connection, String name, long offset, byte[] into, int length)
      throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "select pg_catalog.pg_read_binary_file('pg_wal/' || ?, ?, ?, true)")) {
      // Binary from the first call: hex would be twice the bytes.
      statement.unwrap(PGStatement.class).setPrepareThreshold(-1);
      statement.setString(1, name);
      statement.setLong(2, offset);
      statement.setLong(3, length);
      ResultSet result = statement.executeQuery();
      byte[] bytes = result.next() ? result.getBytes(1) : null;
      if (bytes == null) {
        return -1;
      }
      System.arraycopy(bytes, 0, into, 0, bytes.length);
      return bytes.length;
    }
  }
}
