package com.dbw.internal.session;

import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.TableName;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.Stretch;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.spi.AuditLog.OpenWrite;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * A watch that removes its triggers when it is closed. Thread-safe: calls take turns on its link.
 */
public final class TransientWatch implements AutoCloseable {
  private static final int MOST_ATTEMPTS = 5;

  private final WatchedDatabase database;

  /** Of tables that came or went. Whichever capture finds one, all that are under way need it. */
  private final List<Notice> news = new ArrayList<>();

  private volatile boolean closed;

  /** Where a capture starts. */
  public record Moment(Position position, int news) {}

  /**
   * Whole, unmasked operations.
   *
   * @param lastCommitted the operations with higher numbers are not committed
   * @param unread the uncommitted writes of other connections than those that were read
   */
  public record Reading(
      List<Operation> operations,
      List<Notice> notices,
      long lastCommitted,
      List<OpenWrite> unread) {}

  /** Returns once capture is active. */
  public TransientWatch(Target target, Connector connector, View view) {
    this.database = new WatchedDatabase(target, connector, view, true, this::hear);
    try {
      for (int attempt = 1; !database.isStarted(); attempt++) {
        try {
          database.inspect(false);
          database.aliases().columns(id -> true).requireMasks(view.mask());
          database.checkReach();
          database.link().run(connection -> database.start(false, true));
        } catch (DatabaseException e) {
          // Until this watch is in the register, the last one to leave takes dbw's objects along.
          if (e.reason() != DatabaseException.Reason.NOT_INSTALLED || attempt == MOST_ATTEMPTS) {
            throw e;
          }
        }
      }
    } catch (RuntimeException e) {
      try (database) {
        if (database.hasBegun()) {
          database.clean();
        }
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }

  public WatchedDatabase database() {
    return database;
  }

  public List<TableName> tables() {
    return database.tables();
  }

  public boolean isSameDatabase(TransientWatch other) {
    return database
        .link()
        .connector()
        .address()
        .equals(other.database.link().connector().address());
  }

  public Moment now() {
    requireOpen();
    return again(connection -> new Moment(database.now(), news.size()));
  }

  /** Returns what has been committed since a moment, and then what connections have not. */
  public Reading read(Moment start, List<Connection> uncommitted) {
    requireOpen();
    return again(connection -> readNow(start, uncommitted));
  }

  /** Returns the database's name for a connection, as in {@link com.dbw.Transaction#session}. */
  public String sessionOf(Connection connection) {
    try {
      return database.log().sessionOf(connection);
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  public void requireOpen() {
    if (closed) {
      throw closedError();
    }
  }

  public static DbwException closedError() {
    return new DbwException("This watcher is closed. Open another.");
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      try (database) {
        database.clean();
      }
    }
  }

  /** The connection may have been lost while the user's code ran. */
  private <T> T again(Link.Work<T> work) {
    return RetryPolicy.reconnecting(Duration.ZERO, lost -> {}, () -> database.link().call(work));
  }

  private Reading readNow(Moment start, List<Connection> uncommitted) {
    // Asked first, so that a transaction which commits meanwhile is in one answer or the other.
    List<OpenWrite> unread = new ArrayList<>(openWrites());
    Stretch stretch = database.since(start.position);
    stretch.notices().forEach(this::hear);
    List<Operation> operations = new ArrayList<>();
    List<Notice> notices = new ArrayList<>();
    Output collector =
        new Output() {
          @Override
          public void operation(Operation operation) {
            operations.add(operation);
          }

          @Override
          public void notice(Notice notice) {
            notices.add(notice);
          }
        };
    List<Notice> heard = List.copyOf(news.subList(start.news, news.size()));
    EventFilter lens = new EventFilter(database.view().whole(), database::covers);
    Pipeline.drain(
        new Pipeline.Input(
            new Stretch(database.history(), start.position, stretch.extent(), heard).open(), lens),
        collector);
    long last = stretch.extent().stored().last();
    long next = last;
    for (Connection connection : uncommitted) {
      List<Event> events = uncommitted(connection, next, unread);
      next += events.size();
      for (Event event : lens.apply(events)) {
        if (event instanceof Notice notice) {
          notices.add(notice);
        } else {
          operations.add((Operation) event);
        }
      }
    }
    if (!uncommitted.isEmpty()) {
      // A transaction that was open at the start has earlier changes, committed by now or not.
      operations.removeIf(operation -> operation.at().isBefore(start.position.at()));
    }
    return new Reading(operations, notices, last, unread);
  }

  private List<OpenWrite> openWrites() {
    try {
      return database.log().openWrites();
    } catch (DatabaseException e) {
      if (e.reason() != DatabaseException.Reason.NOT_INSTALLED) {
        throw e;
      }
      return List.of(); // the read that follows installs dbw's objects again, and reports a gap
    }
  }

  /** Reads a connection's uncommitted changes, and takes its session off the unread ones. */
  private List<Event> uncommitted(Connection connection, long after, List<OpenWrite> unread) {
    try {
      if (connection.isClosed()) {
        return List.of();
      }
      List<Event> events =
          database.log().uncommitted(connection, after, database.view().showsQuery());
      if (!unread.isEmpty()) {
        String session = database.log().sessionOf(connection);
        unread.removeIf(write -> session.equals(write.transaction().session()));
      }
      return events;
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  private static DbwException unusable(SQLException error) {
    return new DbwException(
        "Cannot read through the given connection. It must be open, in no failed transaction, and"
            + " have the watcher's rights: "
            + error.getMessage(),
        error);
  }

  private void hear(Notice notice) {
    if (notice.kind() == Notice.Kind.STATUS) {
      // Not in a field: without a logging back end, getting a logger prints a warning.
      LoggerFactory.getLogger("com.dbw.Watcher").warn("{}", notice);
    } else {
      news.add(notice);
    }
  }
}
