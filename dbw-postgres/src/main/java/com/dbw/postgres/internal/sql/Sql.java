package com.dbw.postgres.internal.sql;

import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Link;
import com.dbw.spi.RowReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Runs SQL as one transaction in one round trip. So it works through a transaction pooler, whatever
 * the role's default settings, and a client that stalls or dies never leaves a lock behind.
 */
public final class Sql {
  /** Far below deadlock_timeout: when dbw and the application meet, dbw is the one to give way. */
  private static final String BEGIN =
      "begin isolation level read committed; select set_config('lock_timeout', '200', true),"
          + " set_config('synchronous_commit', 'local', true), "
          + OwnSettings.LOCAL
          + "; ";

  /**
   * Finds a DROP DATABASE, or a CREATE DATABASE with this one as its template. Both lock the
   * database, and then wait five seconds for its sessions to leave.
   */
  private static final String DROP_OR_COPY_WAITS =
      """
      select from pg_catalog.pg_locks l, pg_catalog.pg_database d
      where l.locktype = 'object' and l.classid = d.tableoid and l.objid = d.oid
        and d.datname = current_database() and l.mode in ('ShareLock', 'AccessExclusiveLock')
      """;

  private static final Duration DROP_CHECK_INTERVAL = Duration.ofMillis(900);
  private static final Duration LONGEST_LOCK_WAIT = Duration.ofSeconds(60);

  private final Link link;
  private final String opening;
  private final String closing;
  private long lastDropCheck = System.nanoTime();

  public Sql(Link link) {
    this(link, BEGIN, "\n; commit");
  }

  private Sql(Link link, String opening, String closing) {
    this.link = link;
    this.opening = opening;
    this.closing = closing;
  }

  /**
   * For a connection that waits in an empty transaction, so that the server can end it if the
   * client stalls. Each call ends that transaction and begins the next, in its own round trip.
   */
  public static Sql waitingInTransaction(Link link) {
    return new Sql(link, "commit; " + BEGIN, "\n; commit; begin");
  }

  public Link link() {
    return link;
  }

  /** Runs statements once, and gives up on a lock with {@code BLOCKED}. */
  public void attempt(String sql, @Nullable Object... values) {
    once(sql + "\n; select", result -> true, values);
  }

  /** Runs statements and reads the last result. It tries again while a lock is in the way. */
  public <T> T query(String sql, RowReader<T> reader, @Nullable Object... values) {
    return RetryPolicy.whileBlocked(LONGEST_LOCK_WAIT)
        .call(blocker -> {}, () -> once(sql, reader, values));
  }

  /** Like {@link #query}, for statements without a result. */
  public void update(String sql, @Nullable Object... values) {
    query(sql + "\n; select", result -> true, values);
  }

  /** Like {@link #query}, reading each row. */
  public <T> List<T> list(String sql, RowReader<T> row, @Nullable Object... values) {
    return query(sql, result -> RowReader.each(result, row), values);
  }

  /** Like {@link #query}, reading each row as an entry. Of two with one key, the later counts. */
  public <K, V> Map<K, V> map(
      String sql, RowReader<Map.Entry<K, V>> row, @Nullable Object... values) {
    Map<K, V> map = new HashMap<>();
    list(sql, row, values).forEach(entry -> map.put(entry.getKey(), entry.getValue()));
    return map;
  }

  /** Like {@link #query}, reading the one row that must be there. */
  public <T> T one(String sql, RowReader<T> row, @Nullable Object... values) {
    return list(sql, row, values).get(0);
  }

  /** Like {@link #query}, but gives up on a lock with {@code BLOCKED}. */
  public <T> T once(String sql, RowReader<T> reader, @Nullable Object... values) {
    return link.call(
        connection -> {
          failIfDropOrCopyWaits(connection);
          return transact(connection, sql, reader, values);
        });
  }

  /** Reads a column of type {@code text[]}. */
  public static String[] texts(ResultSet row, int column) throws SQLException {
    return (String[]) row.getArray(column).getArray();
  }

  /** Reads a column of type {@code timestamptz}. */
  public static Instant time(ResultSet row, int column) throws SQLException {
    return row.getObject(column, OffsetDateTime.class).toInstant();
  }

  /** Returns the SQLSTATE behind an exception, or the empty string. */
  public static String state(DatabaseException error) {
    return error.getCause() instanceof SQLException cause
        ? Objects.requireNonNullElse(cause.getSQLState(), "")
        : "";
  }

  /** Returns the server's words, without severity, details or a full stop. */
  public static String firstLine(SQLException error) {
    // The severity is in the server's language, so it cannot be cut off by its name.
    ServerErrorMessage server =
        error instanceof PSQLException known ? known.getServerErrorMessage() : null;
    return String.valueOf(server != null ? server.getMessage() : error.getMessage())
        .replaceFirst("(?s)\\R.*", "")
        .replaceFirst("\\.$", "");
  }

  private void failIfDropOrCopyWaits(Connection connection) throws SQLException {
    if (System.nanoTime() - lastDropCheck < DROP_CHECK_INTERVAL.toNanos()) {
      return;
    }
    lastDropCheck = System.nanoTime();
    if (transact(connection, DROP_OR_COPY_WAITS, ResultSet::next)) {
      throw new DatabaseException(
          Reason.UNAVAILABLE, "Stepping aside: the database is being dropped or copied.", null);
    }
  }

  private <T> T transact(
      Connection connection, String sql, RowReader<T> reader, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(opening + sql + closing)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      return reader.read(lastResult(connection, statement));
    }
  }

  private static ResultSet lastResult(Connection connection, PreparedStatement statement)
      throws SQLException {
    boolean hasRows;
    try {
      hasRows = statement.execute();
    } catch (SQLException e) {
      try (Statement rollback = connection.createStatement()) {
        rollback.execute("rollback");
      } catch (SQLException lost) {
        e.addSuppressed(lost);
      }
      throw e;
    }
    ResultSet last = null;
    while (hasRows || statement.getUpdateCount() >= 0) {
      last = hasRows ? statement.getResultSet() : last;
      hasRows = statement.getMoreResults(Statement.KEEP_CURRENT_RESULT);
    }
    return Objects.requireNonNull(last);
  }
}
