package com.dbw.jdbc.internal.capture;

import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.RewrittenSql;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One JDBC call that executes a write, or a batch of it. Exactly one of two statements runs: the
 * application's own, or a rewritten one that also returns the changed rows.
 */
public interface WriteCall {

  /** Runs the application's own statement. */
  @Nullable Object runUntouched() throws SQLException;

  /**
   * Makes the rewritten form ready to run.
   *
   * @throws CannotCaptureException if it would not behave as the application's
   */
  RewrittenSql rewrite(Vendor vendor) throws SQLException;

  @Nullable Object runRewritten(Vendor vendor) throws SQLException;

  /** Returns what the rewritten form returned. */
  ResultSet result() throws SQLException;

  /** Returns the rows that each entry changed, given what the rewritten form returned. */
  List<Long> counts(@Nullable Object returned) throws SQLException;

  boolean isBatch();

  /** Returns the size of the batch, or 1. */
  int entries();

  /** Binds some of an entry's parameters, by their numbers; or all, for null. */
  InternalStatements.Binder binder(int entry, @Nullable List<Integer> numbers);

  int timeoutSeconds() throws SQLException;

  /**
   * Notes that the query timeout has passed while dbw waited to read the old rows. The
   * application's statement then gets one second, so that it fails with the driver's own exception
   * if it must wait too.
   */
  void shortenTimeout();

  /** Adds the warnings of the COMMIT that dbw ran in place of auto-commit. */
  void warn(SQLWarning warnings);

  /** Tells whether the application has cancelled this call. */
  boolean isCancelled();
}
