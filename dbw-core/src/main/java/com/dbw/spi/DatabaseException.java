package com.dbw.spi;

import com.dbw.DbwException;
import org.jspecify.annotations.Nullable;

/** The database failed or refused. The reason tells dbw whether trying again can help. */
public final class DatabaseException extends DbwException {
  private static final long serialVersionUID = 1L;

  /** Why a call failed. */
  public enum Reason {
    /** No connection, for now. dbw drops the one that it has. */
    UNAVAILABLE,
    /** The password is wrong or missing. */
    PASSWORD,
    /** Some of dbw's own objects are not there. */
    NOT_INSTALLED,
    /** Another session holds a lock. The message names it. */
    BLOCKED,
    OTHER,
    /** One table cannot be watched. The message says why, as a clause after its name. */
    REFUSED
  }

  private final Reason reason;

  public DatabaseException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
