package com.dbw.internal.connection;

import com.dbw.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** One outermost call on a {@link ManagedLink}, which another thread may cancel. */
public final class RunningCall {
  private static final Duration BETWEEN_REQUESTS = Duration.ofMillis(50);

  /** How a call ended. */
  public enum Outcome {
    SUCCEEDED,
    /** It threw, while the server could still be reached. */
    FAILED,
    /** The connection was lost, perhaps after a commit. */
    UNKNOWN
  }

  private final Database database;
  private final OpenConnection connection;
  private final CompletableFuture<Outcome> end = new CompletableFuture<>();
  private boolean cancelled;

  RunningCall(Database database, OpenConnection connection) {
    this.database = database;
    this.connection = connection;
  }

  public Database database() {
    return database;
  }

  public CompletableFuture<Outcome> end() {
    return end;
  }

  synchronized boolean isCancelled() {
    return cancelled;
  }

  /** Records the outcome. From here on, {@link #isCancelled} does not change. */
  synchronized void finish(Outcome outcome) {
    end.complete(outcome);
  }

  /** Starts to cancel the call. Returns false if it has ended, or was cancelled before. */
  public synchronized boolean cancel() {
    if (end.isDone() || cancelled) {
      return false;
    }
    cancelled = true;
    // On a thread of its own, since sending blocks if the server does not answer.
    Thread sender = new Thread(this::sendRequests, "dbw-cancel");
    sender.setDaemon(true);
    sender.start();
    return true;
  }

  /** A server ignores a request that arrives between two statements, so one is not enough. */
  private void sendRequests() {
    while (!end.isDone()) {
      try {
        connection.cancelStatement();
      } catch (SQLException e) {
        LoggerFactory.getLogger(RunningCall.class).debug("Cannot cancel the statement", e);
      }
      RetryPolicy.pause(BETWEEN_REQUESTS);
    }
  }
}
