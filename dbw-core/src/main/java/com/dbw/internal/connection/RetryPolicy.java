package com.dbw.internal.connection;

import com.dbw.DbwException;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tries again while another session's lock is in the way. */
public final class RetryPolicy {
  public static final Duration USUAL = Duration.ofSeconds(30);
  public static final Duration FOR_PURGE = Duration.ofSeconds(60);

  /** For a table that can be left for later. */
  public static final Duration BRIEF = Duration.ofMillis(400);

  private static final Duration PAUSE = Duration.ofMillis(100);

  /** Ordinary traffic is out of the way sooner, and not worth a message. */
  private static final Duration QUIETLY = Duration.ofMillis(500);

  private RetryPolicy() {}

  /** Tells of each blocker once. When the time is up, throws the exception that names the last. */
  public static void retry(Duration longest, Consumer<String> tell, Runnable step) {
    long start = System.nanoTime();
    Set<String> told = new HashSet<>();
    while (true) {
      try {
        step.run();
        return;
      } catch (DatabaseException e) {
        long waited = System.nanoTime() - start;
        if (e.reason() != Reason.BLOCKED || waited >= longest.toNanos()) {
          throw e;
        }
        String blocker = String.valueOf(e.getMessage());
        if (waited > QUIETLY.toNanos() && told.add(blocker)) {
          tell.accept(blocker);
        }
      }
      pause(PAUSE);
    }
  }

  /** Tries again, once at least, if the connection is lost. Tells of that if it has to wait. */
  public static <T> T reconnecting(Duration longest, Consumer<String> tell, Supplier<T> work) {
    long start = System.nanoTime();
    for (int failures = 0; ; failures++) {
      try {
        return work.get();
      } catch (DatabaseException e) {
        if (e.reason() != Reason.UNAVAILABLE
            || (failures > 0 && System.nanoTime() - start >= longest.toNanos())) {
          throw e;
        }
        if (failures == 1) {
          tell.accept(e.getMessage() + " dbw keeps trying.");
        }
      }
      pause(failures == 0 ? Duration.ZERO : QUIETLY);
    }
  }

  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  public static DatabaseException cancelled() {
    return new DatabaseException(Reason.OTHER, "Stopped before capture had started.", null);
  }

  public static DbwException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new DbwException("Interrupted while waiting for the database.", cause);
  }
}
