package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.wal.log.ServerTail;
import com.dbw.spi.DatabaseException;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Keeps checkpoints from recycling the WAL that has yet to be read, by a temporary physical slot,
 * which works at default settings and goes with its connection. A thread moves it along behind the
 * reader, but never lets it fall further back than max_wal_size.
 *
 * <p>The connection is its own, since any error in a session drops that session's temporary slots.
 * The thread also notices a DROP DATABASE while the reader is stalled.
 */
final class TemporarySlot {
  private static final long BETWEEN_ADVANCES_MS = 500;

  /**
   * The session is in a transaction for as long as it has the slot. Should dbw be frozen at any
   * moment, the server therefore ends the session, and with it the slot.
   */
  private static final String IDLE = "set idle_in_transaction_session_timeout = '60s'; begin";

  private static final String CREATE =
      """
      select case
        when not (select rolsuper or rolreplication from pg_roles where rolname = current_user)
          then format('ALTER ROLE %I REPLICATION', current_user)
        when (select count(*) from pg_replication_slots) >= current_setting('max_replication_slots')::int
          then 'A higher max_replication_slots'
        else (select '' from pg_create_physical_replication_slot('dbw_wal_' || pg_backend_pid(), true, true)) end
      """;

  private static final String OWN =
      " from pg_replication_slots where temporary and active_pid = pg_backend_pid()";

  /** PostgreSQL 13 cannot add a number to a position, so it goes by way of text. */
  private static final String ADVANCE =
      """
      select pg_replication_slot_advance(slot_name,
          (select greatest(restart_lsn, (to_hex(n >> 32) || '/' || to_hex(n & 4294967295))::pg_lsn)
           from greatest(?, %s - pg_size_bytes(current_setting('max_wal_size'))) n))
      """
              .formatted(ServerTail.FLUSHED)
          + OWN;

  private final DirectConnection connection;
  private final Sql sql;
  private final CountDownLatch stop = new CountDownLatch(1);
  private volatile long needed;

  TemporarySlot(DirectConnection connection) {
    this.connection = connection;
    this.sql = Sql.waitingInTransaction(connection);
  }

  /** Connects and makes the slot. If that is not allowed, returns what would allow it. */
  Optional<String> create() {
    connection.open();
    connection.execute(IDLE);
    return Optional.of(sql.one(CREATE, row -> row.getString(1)))
        .filter(remedy -> !remedy.isEmpty());
  }

  /** Returns where a new slot starts, which is where the latest checkpoint began. */
  Optional<Long> start() {
    return sql.list("select (restart_lsn - '0/0')::bigint" + OWN, row -> row.getLong(1)).stream()
        .findFirst();
  }

  /** Starts the thread, which passes on its failure and ends. */
  void keep(Consumer<DatabaseException> onFailure) {
    Thread thread = new Thread(() -> advanceUntilClosed(onFailure), "dbw-wal-slot");
    thread.setDaemon(true);
    thread.start();
  }

  /** Lets go of the WAL before a position. */
  void release(long lsn) {
    needed = lsn;
  }

  void close() {
    stop.countDown();
    connection.abort(DirectConnection.closed());
  }

  private void advanceUntilClosed(Consumer<DatabaseException> onFailure) {
    try {
      while (!stop.await(BETWEEN_ADVANCES_MS, TimeUnit.MILLISECONDS)) {
        sql.attempt(ADVANCE, needed);
      }
    } catch (DatabaseException e) {
      if (stop.getCount() > 0) {
        onFailure.accept(e);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      close();
    }
  }
}
