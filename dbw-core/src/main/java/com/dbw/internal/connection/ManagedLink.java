package com.dbw.internal.connection;

import com.dbw.CancelledException;
import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.internal.connection.RunningCall.Outcome;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Link;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The link that dbw gives to dialects. It holds a connection only while that is in use: one from a
 * data source goes back after each call, and one of its own is closed after a short idle time, so
 * that it does not keep a database from being dropped or copied. Thread-safe: calls take turns.
 */
public final class ManagedLink implements Link, AutoCloseable {
  private static final Duration IDLE = Duration.ofSeconds(2);
  private static final int FIRST_TIMEOUT_MS = 10_000;
  private static final int LAST_TIMEOUT_MS = 3_600_000;

  private final ReentrantLock lock = new ReentrantLock();
  private volatile Connector connector;
  private volatile @Nullable OpenConnection connection;
  private volatile boolean closed;

  // Guarded by the lock.
  private @Nullable RunningCall running;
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

  @Override
  public boolean ownsConnections() {
    return connector.dataSource() == null;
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
      return running == null ? outermostCall(work) : execute(work);
    } finally {
      lock.unlock();
    }
  }

  private <T> T outermostCall(Work<T> work) {
    OpenConnection current = connected();
    RunningCall call = new RunningCall(database(), current);
    running = call;
    try {
      RunningCalls.add(call);
      T result = execute(work);
      call.finish(Outcome.SUCCEEDED);
      return result;
    } catch (RuntimeException e) {
      call.finish(current.isLost() ? Outcome.UNKNOWN : Outcome.FAILED);
      throw call.isCancelled() ? new CancelledException() : e;
    } finally {
      call.finish(Outcome.UNKNOWN); // after an Error; the first outcome counts
      RunningCalls.remove(call);
      running = null;
      lastUse = System.nanoTime();
      // A cancel request that is still on its way must not hit the next call.
      if (call.isCancelled() || closed || !ownsConnections()) {
        disconnect();
      }
    }
  }

  private <T> T execute(Work<T> work) {
    if (running != null && running.isCancelled()) {
      throw new CancelledException();
    }
    try {
      return work.on(connected().jdbc());
    } catch (SQLException e) {
      throw dropIfLost(connector.explain(e));
    } catch (DatabaseException e) {
      throw dropIfLost(e);
    }
  }

  /**
   * Runs work that the caller will try again, and gives up on a server that has gone silent. The
   * time allowed doubles after each time-out, so that slow work gets done in the end.
   */
  public <T> T withTimeout(Supplier<T> work) {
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

  private OpenConnection connected() {
    OpenConnection current = connection;
    if (current != null) {
      return current;
    } else if (closed) {
      throw new DbwException("The watch of %s is closed.".formatted(database().name()));
    }
    try {
      OpenConnection opened = OpenConnection.open(connector);
      connection = opened;
      if (ownsConnections() && !connector.dialect().endsWithLastConnection(connector.endpoint())) {
        Thread timer = new Thread(() -> closeWhenIdle(opened), "dbw-idle");
        timer.setDaemon(true);
        timer.start();
      }
      return opened;
    } catch (SQLException e) {
      throw connector.explain(e);
    }
  }

  private void closeWhenIdle(OpenConnection opened) {
    while (opened.equals(connection)) {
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

  private DatabaseException dropIfLost(DatabaseException error) {
    if (error.reason() == Reason.UNAVAILABLE) {
      disconnect();
    }
    return error;
  }

  private void disconnect() {
    OpenConnection current = connection;
    connection = null;
    if (current != null) {
      current.close();
    }
  }
}
