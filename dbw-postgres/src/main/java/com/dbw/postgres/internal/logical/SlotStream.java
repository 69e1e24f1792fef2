package com.dbw.postgres.internal.logical;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditSource.State;
import com.dbw.spi.ChangeStream;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Link;
import com.dbw.spi.LogicalCapture.Connections;
import com.dbw.spi.Resources;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/** One watch's changes, from one slot after another. */
final class SlotStream implements ChangeStream {
  private static final int BATCH_BYTES = 128 << 10;
  private static final int DATA_HEADER_BYTES = 25;

  private static final String OLDEST_WRITER =
      """
      select coalesce((select 'session ' || pid || ' (' || concat_ws(', ', usename, nullif(application_name, ''),
                                                                 'database ' || datname) || ')'
                       from pg_stat_activity where backend_xid is not null
                       order by age(backend_xid) desc limit 1),
                      'a prepared transaction (see pg_prepared_xacts)')
      """;

  private final Sql sql;
  private final Connections connections;
  private final String name;
  private final PublishedTables tables;
  private final SchemaChangeQueue schemaChanges;
  private final PgOutput decoder;
  private final Queue<Notice> notices = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Slot slot;
  private volatile @Nullable SlotMonitor monitor;
  private volatile long end = Long.MAX_VALUE;

  SlotStream(Link link, Connections connections, Watch watch) {
    this.sql = new Sql(link);
    this.connections = connections;
    this.name = Publications.nameFor(watch);
    Relations relations = new Relations(sql);
    this.schemaChanges = new SchemaChangeQueue(sql);
    this.tables = new PublishedTables(sql, watch, relations, schemaChanges, notices::add);
    this.decoder = new PgOutput(link.database(), relations, schemaChanges);
  }

  @Override
  public Installation installation() {
    return tables;
  }

  @Override
  public void check() {
    String obstacle = sql.one(Resources.text(getClass(), "check.sql"), row -> row.getString(1));
    if (!obstacle.isEmpty()) {
      throw new DatabaseException(Reason.OTHER, obstacle, null);
    }
  }

  @Override
  public void enter() {
    Slot opened;
    try {
      opened = new Slot(connections);
    } catch (SQLException e) {
      throw explain(e);
    }
    slot = opened;
    try {
      // In the extended protocol, the last query's portal would hold a snapshot.
      Connection beside = connections.open(Map.of("preferQueryMode", "simple"));
      try {
        monitor =
            new SlotMonitor(
                connections, beside, opened, Publications.lockKey(name), this::beforeCopy);
      } catch (SQLException e) {
        beside.close();
        throw e;
      }
    } catch (SQLException e) {
      DatabaseException error = connections.explain(e);
      opened.abort(error);
      throw error;
    }
    decoder.reset();
    tables.resume();
  }

  /**
   * Removes this watch's publications, so that a copy of the database does not inherit them. It
   * uses the monitor's connection, since CREATE DATABASE already blocks new ones. {@link Sql} gives
   * up in time, before that command stops waiting for other sessions.
   */
  private void beforeCopy(Connection connection) {
    tables.suspend();
    Link link =
        new Link() {
          @Override
          public Database database() {
            return sql.link().database();
          }

          @Override
          public <T> T call(Link.Work<T> work) {
            try {
              return work.on(connection);
            } catch (SQLException e) {
              throw connections.explain(e);
            }
          }
        };
    new Publications(new Sql(link)).remove(name);
  }

  @Override
  public void begin() {
    try {
      Objects.requireNonNull(slot).start(name);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  private DatabaseException explain(SQLException error) {
    return switch (Objects.requireNonNullElse(error.getSQLState(), "")) {
      case "42501" ->
          new DatabaseException(
              Reason.OTHER,
              ("Logical capture needs the right to replicate. Ask for: ALTER ROLE %s REPLICATION;"
                      + " or use trigger capture.")
                  .formatted(
                      sql.<String>one("select quote_ident(session_user)", row -> row.getString(1))),
              error);
      case "53300", "53400" ->
          new DatabaseException(
              Reason.OTHER,
              ("The server has no room for another stream (%s). End one, or raise"
                      + " max_replication_slots and max_wal_senders.")
                  .formatted(Sql.firstLine(error)),
              error);
      case "55P03" ->
          new DatabaseException(
              Reason.BLOCKED,
              "Cannot start logical capture until %s ends its transaction."
                  .formatted(sql.<String>one(OLDEST_WRITER, row -> row.getString(1))),
              error);
      default -> connections.explain(error);
    };
  }

  @Override
  public State read(Duration wait, List<Event> events) {
    Slot current = Objects.requireNonNull(slot);
    long deadline = System.nanoTime() + wait.toNanos();
    boolean wasMidTransaction = decoder.isMidTransaction();
    int bytes = 0;
    try {
      while (bytes < BATCH_BYTES && !hasEnded()) {
        // Once a transaction is complete, take only the frames that have already arrived.
        boolean canReturn = (wasMidTransaction || !events.isEmpty()) && !decoder.isMidTransaction();
        byte[] frame = current.next(canReturn ? 0 : deadline - System.nanoTime());
        if (frame == null) {
          break;
        }
        bytes += frame.length;
        if (frame[0] == 'k') {
          decoder.advanceTo(ByteBuffer.wrap(frame).getLong(1));
        } else {
          decoder.decode(ByteBuffer.wrap(frame).position(DATA_HEADER_BYTES), events);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return State.ENDED;
    }
    if (decoder.isMidTransaction()) {
      return State.MID_TRANSACTION;
    }
    schemaChanges.takeUpTo(hasEnded() ? Long.MAX_VALUE : decoder.position(), events);
    while (!notices.isEmpty()) {
      events.add(notices.remove());
    }
    return hasEnded() ? State.ENDED : bytes < BATCH_BYTES ? State.WAITING : State.MORE;
  }

  private boolean hasEnded() {
    return !decoder.isMidTransaction() && decoder.position() >= end;
  }

  @Override
  public List<Notice> recentSchemaChanges() {
    schemaChanges.scan();
    return schemaChanges.recent();
  }

  @Override
  public void endHere() {
    schemaChanges.scan();
    // The server streams only what is flushed. Committing the comment flushes all before it.
    end =
        sql.one(
            Publications.comment(name, tables.description())
                + "; select pg_current_wal_insert_lsn()",
            row -> LogSequenceNumber.valueOf(row.getString(1)).asLong());
  }

  @Override
  public void disconnect() {
    tables.suspend();
    SlotMonitor current = monitor;
    if (current != null) {
      current.close();
    }
  }
}
