package com.dbw.internal.connection;

import com.dbw.DbwException;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Says which failures are worth another attempt, for how long, and when the user hears of them. */
public final class RetryPolicy {
  /** How long a command waits for a lock or a connection, unless another limit applies. */
  public static final Duration USUAL = Duration.ofSeconds(30);

  public static final Duration FOR_PURGE = Duration.ofSeconds(60);

  /** For a table that can be left for later. */
  public static final Duration BRIEF = Duration.ofMillis(400);

  /** For work that goes on until the user stops it. */
  public static final Duration UNLIMITED = Duration.ofSeconds(Long.MAX_VALUE);

  /** Follows the message of a failure after which dbw tries again. */
  public static final String KEEPS_TRYING = " dbw keeps trying.";

  private static final Duration LOCK_PAUSE = Duration.ofMillis(100);
  private static final Duration OUTAGE_PAUSE = Duration.ofMillis(500);

  /** A wait for a lock is reported only after this time, since ordinary traffic ends sooner. */
  private static final Duration REPORT_LOCK_AFTER = Duration.ofMillis(500);

  private final Set<Reason> reasons;
  private final Duration limit;
  private final Duration pause;
  private final Duration reportAfter;
  private final String suffix;

  private RetryPolicy(
      Set<Reason> reasons, Duration limit, Duration pause, Duration reportAfter, String suffix) {
    this.reasons = reasons;
    this.limit = limit;
    this.pause = pause;
    this.reportAfter = reportAfter;
    this.suffix = suffix;
  }

  /** Tries again while another session's lock is in the way. */
  public static RetryPolicy whileBlocked(Duration limit) {
    return new RetryPolicy(Set.of(Reason.BLOCKED), limit, LOCK_PAUSE, REPORT_LOCK_AFTER, "");
  }

  /** Tries again while there is no connection. */
  private static RetryPolicy whileUnavailable(Duration limit) {
    return new RetryPolicy(
        Set.of(Reason.UNAVAILABLE), limit, OUTAGE_PAUSE, Duration.ZERO, KEEPS_TRYING);
  }

  /** Tries again after any failure that may pass: a lock, or no connection. */
  public static RetryPolicy whileBlockedOrUnavailable(Duration limit) {
    return new RetryPolicy(
        Set.of(Reason.BLOCKED, Reason.UNAVAILABLE),
        limit,
        OUTAGE_PAUSE,
        Duration.ZERO,
        KEEPS_TRYING);
  }

  /** Tells whether this policy tries again after an error. */
  public boolean covers(DatabaseException error) {
    return reasons.contains(error.reason());
  }

  /**
   * Runs work until it succeeds. When the time is up, throws the last failure.
   *
   * @param messages gets each distinct failure once
   */
  public <T> T call(Consumer<String> messages, Supplier<T> work) {
    Attempts attempts = start(messages);
    while (true) {
      try {
        return work.get();
      } catch (DatabaseException e) {
        if (!covers(e)) {
          throw e;
        }
        attempts.awaitNext(e);
      }
    }
  }

  /** Like {@link #call}, for work without a result. */
  public void run(Consumer<String> messages, Runnable work) {
    call(
        messages,
        () -> {
          work.run();
          return true;
        });
  }

  /** Starts the clock, for a caller that has a loop of its own. */
  public Attempts start(Consumer<String> messages) {
    return new Attempts(messages);
  }

  /** The attempts at one piece of work. */
  public final class Attempts {
    private final long start = System.nanoTime();
    private final Set<String> reported = new HashSet<>();
    private final Consumer<String> messages;

    private Attempts(Consumer<String> messages) {
      this.messages = messages;
    }

    /** Returns when the next attempt is due, or throws the failure if the time is up. */
    public void awaitNext(DbwException failure) {
      Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
      if (elapsed.compareTo(limit) >= 0) {
        throw failure;
      }
      String message = failure.getMessage() + suffix;
      if (elapsed.compareTo(reportAfter) >= 0 && reported.add(message)) {
        messages.accept(message);
      }
      pause(pause);
    }
  }

  /** Short for {@link #whileBlocked} and {@link #run}. */
  public static void retry(Duration limit, Consumer<String> messages, Runnable work) {
    whileBlocked(limit).run(messages, work);
  }

  /**
   * Runs work on a connection that the server may have closed since its last use. So the second
   * attempt comes at once and without a message; from there on it is {@link #whileUnavailable}.
   */
  public static <T> T reconnecting(Duration limit, Consumer<String> messages, Supplier<T> work) {
    RetryPolicy policy = whileUnavailable(limit);
    try {
      return work.get();
    } catch (DatabaseException e) {
      if (!policy.covers(e)) {
        throw e;
      }
      return policy.call(messages, work);
    }
  }

  /** Sleeps, and turns an interrupt into {@link #interrupted}. */
  public static void pause(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Returns the error for a start that the user has stopped. No policy tries again after it. */
  public static DatabaseException cancelled() {
    return new DatabaseException(Reason.OTHER, "Stopped before capture had started.", null);
  }

  /** Restores the thread's interrupt flag, and returns the error to throw. */
  public static DbwException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new DbwException("Interrupted while waiting for the database.", cause);
  }
}
