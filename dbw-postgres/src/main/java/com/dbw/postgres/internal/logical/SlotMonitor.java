package com.dbw.postgres.internal.logical;

import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.LogicalCapture.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A connection that stays beside a slot. It holds the advisory lock that shows the watch to be
 * alive, notices a server that has gone silent, and gives way to DROP DATABASE and to a copy. It
 * also drops a slot that nobody reads, before its WAL fills the server's disk.
 *
 * <p>DROP DATABASE fails at once while a slot is active, but it first locks the database. So the
 * monitor holds the weakest lock on it, and drops the slot when it sees the command waiting.
 */
final class SlotMonitor {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

  /**
   * pg_repack and other tools wait until every transaction that was open at their start has ended,
   * and no lock shows that they do. So the monitor's ends after this many checks in any case.
   */
  private static final int CHECKS_PER_TRANSACTION = 10;

  private static final int NETWORK_TIMEOUT_MS = 30_000;

  /**
   * Takes that lock. Any role may run this statement. It normally writes nothing, and is never
   * committed.
   */
  private static final String LOCK_DATABASE =
      "begin isolation level read committed, read write;"
          + " alter role session_user in database %s reset application_name";

  /** Should dbw be frozen, the server ends the session, and with it the lock. */
  private static final String SETTINGS =
      OwnSettings.NO_TIME_LIMITS
          + "; set idle_in_transaction_session_timeout = '60s'; select pg_advisory_lock_shared(%d)";

  /** Where the WAL is, in the units of max_wal_size: the room that the server plans for it. */
  private static final String WAL_POSITION =
      "select (pg_current_wal_lsn() - '0/0') / pg_size_bytes(current_setting('max_wal_size'))";

  /** Returns the name of a {@link Finding}. */
  private static final String CHECK =
      """
      select case
        when bool_or(ours and mode = 'AccessExclusiveLock') then 'DROP'
        when bool_or(ours and mode = 'ShareLock') then 'COPY'
        when bool_or(case when not granted then pg_backend_pid() = any (pg_blocking_pids(pid)) end)
             or pg_current_xact_id_if_assigned() is not null then 'RENEW'
        else 'NOTHING' end
      from (select *, locktype = 'object' and classid = 'pg_database'::regclass
                      and objid = (select oid from pg_database where datname = current_database()) as ours
            from pg_locks) locks
      """;

  /** The result of a check, and the message with which the stream then ends. */
  private enum Finding {
    NOTHING("The stream of changes is closed."),
    /** The monitor's own transaction is in someone's way. */
    RENEW(NOTHING.message),
    DROP("Stepping aside: the database is being dropped or copied."),
    COPY(DROP.message),
    TOO_MUCH_WAL(
        "Stepping aside: dbw's output was not read, and the server kept too much WAL for it.");

    final String message;

    Finding(String message) {
      this.message = message;
    }
  }

  private final Connections connections;
  private final Connection connection;
  private final Slot slot;
  private final Consumer<Connection> beforeCopy;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final Thread thread = new Thread(this::monitor, "dbw-slot-monitor");
  private double stalledAt = Double.POSITIVE_INFINITY;

  /**
   * Starts at once, and owns the connection and the slot from here on.
   *
   * @param beforeCopy removes what a copy of the database should not inherit
   */
  SlotMonitor(
      Connections connections,
      Connection connection,
      Slot slot,
      long lockKey,
      Consumer<Connection> beforeCopy)
      throws SQLException {
    this.connections = connections;
    this.connection = connection;
    this.slot = slot;
    this.beforeCopy = beforeCopy;
    connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MS);
    run(SETTINGS.formatted(lockKey));
    run(hold());
    thread.setDaemon(true);
    thread.start();
  }

  private String hold() throws SQLException {
    return LOCK_DATABASE.formatted(Quote.name(connection.getCatalog()));
  }

  private void monitor() {
    try (connection) {
      Finding seen = watch();
      slot.abort(new DatabaseException(Reason.UNAVAILABLE, seen.message, null));
      awaitSlotGone();
      if (seen == Finding.COPY) {
        run("rollback");
        beforeCopy.accept(connection);
      }
    } catch (SQLException e) {
      slot.abort(connections.explain(e));
    } catch (DatabaseException | InterruptedException e) {
      slot.abort(new DatabaseException(Reason.UNAVAILABLE, "The stream of changes is closed.", e));
    }
  }

  /** Returns what dbw must give way to, or nothing if it was told to stop. */
  private Finding watch() throws SQLException, InterruptedException {
    for (long check = 1; !stop.await(CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS); check++) {
      Finding seen = keepsTooMuchWal() ? Finding.TOO_MUCH_WAL : Finding.valueOf(run(CHECK));
      if (seen == Finding.RENEW
          || (seen == Finding.NOTHING && check % CHECKS_PER_TRANSACTION == 0)) {
        run("rollback; " + hold());
      } else if (seen != Finding.NOTHING) {
        return seen;
      }
    }
    return Finding.NOTHING;
  }

  /**
   * Tells whether more than max_wal_size has been written since the reader stalled. The slot's own
   * position would not do: any large transaction holds that back, also with a fast reader.
   */
  private boolean keepsTooMuchWal() throws SQLException {
    if (!slot.isStalled()) {
      stalledAt = Double.POSITIVE_INFINITY;
      return false;
    }
    double now = Double.parseDouble(run(WAL_POSITION));
    stalledAt = Math.min(stalledAt, now);
    return now - stalledAt > 1;
  }

  /** A sender that is busy decoding, or waits for a writer, does not notice a closed socket. */
  private void awaitSlotGone() throws SQLException, InterruptedException {
    String end =
        "select count(pg_terminate_backend(active_pid)) from pg_replication_slots"
            + " where temporary and starts_with(slot_name, 'dbw_') and active_pid = "
            + slot.pid();
    for (int round = 0; round < 300 && !run(end).equals("0"); round++) {
      Thread.sleep(10);
    }
  }

  /** Returns the first value of the first result, if that has one. */
  private String run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(sql) && statement.getResultSet().next()
          ? String.valueOf(statement.getResultSet().getString(1))
          : "";
    }
  }

  /** Returns once the slot is gone, or the server does not answer. */
  void close() {
    stop.countDown();
    try {
      thread.join(Duration.ofSeconds(5).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
