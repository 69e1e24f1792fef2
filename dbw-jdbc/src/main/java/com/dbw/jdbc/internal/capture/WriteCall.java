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

/** One call that executes a write, or a batch of it. It runs in exactly one of two forms. */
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

  /** Returns what the rewritten form gave back. */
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
   * Takes note that the timeout has passed in dbw's own statement. The application's then gets only
   * the shortest one, in which it succeeds or fails with the driver's own exception.
   */
  void hurry();

  /** Takes the warnings of a commit that was made for this call. */
  void warn(SQLWarning warnings);

  /** Tells whether the application has cancelled this call. */
  boolean isCancelled();
}
