package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The attempts to reach one end of a copy again. */
final class Retries {
  /** A one-off copy gives up after a time, since a script may be waiting for it. */
  private static final Duration ONE_OFF_LIMIT = Duration.ofSeconds(60);

  private final RetryPolicy policy;
  private final Consumer<String> messages;
  private RetryPolicy.@Nullable Attempts attempts;

  Retries(CopySettings settings) {
    this.policy =
        RetryPolicy.whileBlockedOrUnavailable(
            settings.oneOff() ? ONE_OFF_LIMIT : RetryPolicy.UNLIMITED);
    this.messages = settings.messages();
  }

  boolean mayPass(DatabaseException error) {
    return policy.covers(error);
  }

  /** Returns when the next attempt is due, or throws the error if the time is up. */
  void awaitRetry(DbwException error) {
    if (attempts == null) {
      attempts = policy.start(messages);
    }
    try {
      attempts.awaitNext(error);
    } catch (DbwException e) {
      throw Thread.currentThread().isInterrupted() ? new CancellationException() : e;
    }
  }

  /** Notes that an attempt has worked. */
  void end() {
    if (attempts != null) {
      attempts = null;
      messages.accept("Copying again.");
    }
  }
}
