package com.dbw.internal.source;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides what a live reader says while its database fails: each new reason once, and then that it
 * is watching again.
 */
public final class FailureLog {
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(500);

  private final Database database;
  private boolean outageIsKnown;
  private boolean failing;
  private String lastMessage = "";

  /** With {@code downAtStart}, the first outage gets no notice: the session has reported it. */
  public FailureLog(Database database, boolean downAtStart) {
    this.database = database;
    this.outageIsKnown = downAtStart;
    this.failing = downAtStart;
  }

  public boolean isFailing() {
    return failing;
  }

  public void pauseIfFailing() {
    if (failing) {
      RetryPolicy.pause(BETWEEN_TRIES);
    }
  }

  /** Returns a notice if the reason is new. Throws a refused password, which waiting cannot fix. */
  public Optional<Notice> failed(DatabaseException error) {
    if (error.reason() == Reason.PASSWORD) {
      throw error;
    }
    String message = String.valueOf(error.getMessage());
    boolean known =
        message.equals(lastMessage) || (outageIsKnown && error.reason() == Reason.UNAVAILABLE);
    failing = true;
    outageIsKnown = false;
    lastMessage = message;
    return known
        ? Optional.empty()
        : Optional.of(
            Notice.now(database, Cause.RETRYING, null, message + RetryPolicy.KEEPS_TRYING));
  }

  /** Returns a notice if this ends a time of failure. */
  public Optional<Notice> succeeded() {
    boolean resumed = failing;
    failing = false;
    outageIsKnown = false;
    lastMessage = "";
    return resumed
        ? Optional.of(Notice.now(database, Cause.RESUMED, null, "Watching again."))
        : Optional.empty();
  }
}
