package com.dbw.jdbc.internal.capture;

import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps a failure of dbw's own statements from reaching the application's transaction. */
final class FailureGuard {
  private static final String CANCELLED = "57014";

  private final InternalStatements errands;
  private final Vendor vendor;
  private final WriteCall attempt;
  private boolean isUp;

  interface Step {
    void run() throws SQLException;
  }

  FailureGuard(InternalStatements errands, Vendor vendor, WriteCall attempt) {
    this.errands = errands;
    this.vendor = vendor;
    this.attempt = attempt;
  }

  /**
   * Runs a step that comes before the write, and returns its failure.
   *
   * @throws SQLException if it was cancelled: that was meant for the write
   */
  @Nullable Exception ahead(Step step) throws SQLException {
    long start = System.nanoTime();
    Exception failure = failureOf(step);
    Duration spent = Duration.ofNanos(System.nanoTime() - start);
    lower(failure);
    if (failure instanceof SQLException e && CANCELLED.equals(e.getSQLState())) {
      // A timeout has the same SQLSTATE, and its message may be in any language.
      if (attempt.isCancelled()
          || !(hasPassed(Duration.ofSeconds(attempt.timeoutSeconds()), spent)
              || hasPassed(vendor.statementTimeout(), spent))) {
        vendor.failAsCancelled();
        throw e;
      }
      attempt.hurry();
    }
    return failure;
  }

  /** A timer that counts whole milliseconds can fire a little early. */
  private static boolean hasPassed(Duration timeout, Duration spent) {
    return !timeout.isZero() && spent.plusMillis(2).compareTo(timeout) >= 0;
  }

  /** Runs a step under the application's timeout. */
  @Nullable Exception failureOf(Step step) {
    try {
      errands.limitTo(attempt.timeoutSeconds());
      step.run();
      return null;
    } catch (SQLException | RuntimeException e) {
      return e;
    } finally {
      errands.limitTo(0);
    }
  }

  /** Is called by the first statement that needs it: a plain insert often needs none. */
  void raise() throws SQLException {
    if (!isUp) {
      vendor.guard();
      isUp = true;
    }
  }

  void lower(@Nullable Exception failure) throws SQLException {
    if (isUp) {
      isUp = false;
      try {
        vendor.unguard(failure);
      } catch (SQLException e) {
        throw failure instanceof SQLException first && errands.connection().isClosed() ? first : e;
      }
    }
  }
}
