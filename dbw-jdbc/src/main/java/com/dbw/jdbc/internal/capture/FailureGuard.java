package com.dbw.jdbc.internal.capture;

import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a failure of dbw's own statements from ending the application's transaction. On PostgreSQL
 * they run under a savepoint.
 */
final class FailureGuard {
  private static final String CANCELLED = "57014";

  private final InternalStatements statements;
  private final Vendor vendor;
  private final WriteCall writeCall;
  private boolean isActive;

  interface Step {
    void run() throws SQLException;
  }

  FailureGuard(InternalStatements statements, Vendor vendor, WriteCall writeCall) {
    this.statements = statements;
    this.vendor = vendor;
    this.writeCall = writeCall;
  }

  /**
   * Runs a step that comes before the write, and returns its failure.
   *
   * @throws SQLException if the step was cancelled, since whoever did that meant to stop the write
   */
  @Nullable Exception beforeWrite(Step step) throws SQLException {
    long start = System.nanoTime();
    Exception failure = failureOf(step);
    Duration spent = Duration.ofNanos(System.nanoTime() - start);
    end(failure);
    if (failure instanceof SQLException e && CANCELLED.equals(e.getSQLState())) {
      // A timeout has the same SQLSTATE as a cancel, and its message may be in any language. So
      // the time that has passed tells them apart.
      if (writeCall.isCancelled()
          || !(hasPassed(Duration.ofSeconds(writeCall.timeoutSeconds()), spent)
              || hasPassed(vendor.statementTimeout(), spent))) {
        vendor.failAsCancelled();
        throw e;
      }
      writeCall.shortenTimeout();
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
      statements.limitTo(writeCall.timeoutSeconds());
      step.run();
      return null;
    } catch (SQLException | RuntimeException e) {
      return e;
    } finally {
      statements.limitTo(0);
    }
  }

  /**
   * Sets the savepoint, unless it is set. That is left to the first statement that needs it, since
   * a plain insert often has none.
   */
  void begin() throws SQLException {
    if (!isActive) {
      vendor.guard();
      isActive = true;
    }
  }

  /** Releases the savepoint, after rolling back to it if there was a failure. */
  void end(@Nullable Exception failure) throws SQLException {
    if (isActive) {
      isActive = false;
      try {
        vendor.unguard(failure);
      } catch (SQLException e) {
        throw failure instanceof SQLException first && statements.connection().isClosed()
            ? first
            : e;
      }
    }
  }
}
