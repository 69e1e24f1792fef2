package com.dbw.jdbc.internal.sql;

import com.dbw.DbwException;

/**
 * The rows of a statement cannot be known for certain. It ends as a notice, and never reaches the
 * application. The message is a clause that quotes nothing of the statement, which may hold
 * secrets.
 */
public final class CannotCaptureException extends DbwException {
  private static final long serialVersionUID = 1L;

  public CannotCaptureException(String reason) {
    super(reason);
  }

  /** Throws unless a condition holds. */
  public static void unless(boolean condition, String reason) {
    if (!condition) {
      throw new CannotCaptureException(reason);
    }
  }
}
