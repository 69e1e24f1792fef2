package com.dbw;

import org.jspecify.annotations.Nullable;

/** An argument or a config file is wrong. Nothing in the database has changed. */
public final class UsageException extends DbwException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }

  public UsageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
