package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Applies the retry policy to one end of a copy, whose reader or writer has a loop of its own. */
final class Outage {
  /** A script waits for a one-off copy, so that one must end. */
  private static final Duration ONE_OFF_LIMIT = Duration.ofSeconds(60);

  private static final RetryPolicy ONE_OFF = RetryPolicy.whileBlockedOrUnavailable(ONE_OFF_LIMIT);
  private static final RetryPolicy CONTINUOUS =
      RetryPolicy.whileBlockedOrUnavailable(RetryPolicy.UNLIMITED);

  private final Settings settings;
  private RetryPolicy.@Nullable Attempts attempts;

  Outage(Settings settings) {
    this.settings = settings;
  }

  static boolean mayPass(DatabaseException error) {
    return CONTINUOUS.covers(error);
  }

  /** Returns when it is time for the next attempt, or throws the error. */
  void endure(DbwException error) {
    if (attempts == null) {
      attempts = (settings.oneOff() ? ONE_OFF : CONTINUOUS).start(settings.messages());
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
      settings.messages().accept("Copying again.");
    }
  }
}
