package com.dbw.internal.connection;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Holds a connection only while it is in use. One from a data source goes back after each call. One
 * of its own is closed after a short idle time, so that it does not keep a database from being
 * dropped or copied. Thread-safe: calls take turns.
 */
public final class ManagedLink implements Link, AutoCloseable {
  private static final Duration IDLE = Duration.ofSeconds(2);
  private static final int FIRST_TIMEOUT_MS = 10_000;
  private static final int LAST_TIMEOUT_MS = 3_600_000;

  private final ReentrantLock lock = new ReentrantLock();
  private volatile Connector connector;
  private volatile @Nullable Connection connection;
  private volatile boolean closed;
  private boolean hadAutoCommit;
  private long lastUse;
  private int timeoutMs = FIRST_TIMEOUT_MS;

  public ManagedLink(Connector connector) {
    this.connector = connector;
  }

  public Connector connector() {
    return connector;
  }

  @Override
  public Database database() {
    return connector.database();
  }

  /**
   * Connects now. If the server wants a password and none was given, it asks for one, which {@link
   * #connector} has from then on.
   *
   * @param passwords asks the user for the password of a place
   */
  public void logIn(Function<String, Optional<String>> passwords) {
    try {
      run(opened -> {});
    } catch (DatabaseException e) {
      if (e.reason() != Reason.PASSWORD || connector.endpoint().hasPassword()) {
        throw e;
      }
      connector =
          connector.withPassword(
              passwords.apply(connector.endpoint().place()).orElseThrow(() -> e));
      run(opened -> {});
    }
  }

  @Override
  public <T> T call(Work<T> work) {
    lock.lock();
    try {
      Connection current = connection;
      return work.on(current != null ? current : connect());
    } catch (SQLException e) {
      throw failed(connector.explain(e));
    } catch (DatabaseException e) {
      throw failed(e);
    } finally {
      lastUse = System.nanoTime();
      if (lock.getHoldCount() == 1 && (connector.dataSource() != null || closed)) {
        disconnect();
      }
      lock.unlock();
    }
  }

  /**
   * Runs work that the caller will try again, and gives up on a server that has gone silent. The
   * time allowed doubles after each time-out, so that slow work gets done in the end.
   */
  public <T> T impatiently(Supplier<T> work) {
    return call(
        current -> {
          int before = current.getNetworkTimeout();
          long start = System.nanoTime();
          current.setNetworkTimeout(Runnable::run, timeoutMs);
          try {
            T result = work.get();
            timeoutMs = FIRST_TIMEOUT_MS;
            return result;
          } finally {
            if (!current.isClosed()) {
              current.setNetworkTimeout(Runnable::run, before);
            } else if (Duration.ofNanos(System.nanoTime() - start).toMillis() >= timeoutMs) {
              timeoutMs = Math.min(timeoutMs * 2, LAST_TIMEOUT_MS);
            }
          }
        });
  }

  /** Closes the connection, at once or when the call under way returns. */
  @Override
  public void close() {
    closed = true;
    if (lock.tryLock()) {
      try {
        disconnect();
      } finally {
        lock.unlock();
      }
    }
  }

  private Connection connect() throws SQLException {
    if (closed) {
      throw new DbwException("The watch of %s is closed.".formatted(database().name()));
    }
    Connection opened = connector.open();
    try {
      connector.dialect().prepare(opened);
      hadAutoCommit = opened.getAutoCommit();
      opened.setAutoCommit(true);
    } catch (SQLException | RuntimeException e) {
      opened.close();
      throw e;
    }
    connection = opened;
    if (connector.dataSource() == null) {
      Thread timer = new Thread(() -> closeWhenIdle(opened), "dbw-idle");
      timer.setDaemon(true);
      timer.start();
    }
    return opened;
  }

  private void closeWhenIdle(Connection watched) {
    while (watched.equals(connection)) {
      try {
        Thread.sleep(IDLE.toMillis() / 4);
      } catch (InterruptedException e) {
        return;
      }
      if (lock.tryLock()) {
        try {
          if (System.nanoTime() - lastUse > IDLE.toNanos()) {
            disconnect();
          }
        } finally {
          lock.unlock();
        }
      }
    }
  }

  private DatabaseException failed(DatabaseException error) {
    if (error.reason() == Reason.UNAVAILABLE) {
      disconnect();
    }
    return error;
  }

  private void disconnect() {
    Connection current = connection;
    connection = null;
    try (current) {
      if (current != null && !hadAutoCommit) {
        current.setAutoCommit(false);
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(ManagedLink.class).debug("Cannot close the connection", e);
    }
  }
}
