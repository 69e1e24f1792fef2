package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Paces the attempts to reach one end again, and tells the user once of each cause. */
final class Outage {
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** A script waits for a one-off copy, so that one must end. */
  private static final Duration ONE_OFF_PATIENCE = Duration.ofSeconds(60);

  private final Settings settings;
  private @Nullable String told;
  private long since;

  Outage(Settings settings) {
    this.settings = settings;
  }

  static boolean mayPass(DatabaseException error) {
    return error.reason() == Reason.UNAVAILABLE || error.reason() == Reason.BLOCKED;
  }

  /** Returns when it is time for the next attempt, or throws the error. */
  void endure(DbwException error) {
    if (told == null) {
      since = System.nanoTime();
    } else if (settings.oneOff() && System.nanoTime() - since > ONE_OFF_PATIENCE.toNanos()) {
      throw error;
    }
    String message = String.valueOf(error.getMessage());
    if (!message.equals(told)) {
      settings.messages().accept(message + " dbw keeps trying.");
      told = message;
    }
    try {
      Thread.sleep(PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** Notes that an attempt has worked. */
  void end() {
    if (told != null) {
      told = null;
      settings.messages().accept("Copying again.");
    }
  }
}
