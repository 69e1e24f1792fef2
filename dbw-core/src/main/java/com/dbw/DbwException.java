package com.dbw;

import org.jspecify.annotations.Nullable;

/**
 * The root of all that dbw throws. The message says what failed, on which object, and what to do.
 * It never holds a password.
 */
public class DbwException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public DbwException(String message) {
    super(message);
  }

  public DbwException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
