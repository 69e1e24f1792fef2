package com.dbw;

import org.jspecify.annotations.Nullable;

/** Changes cannot be taken back, or made again, exactly. Nothing in the database has changed. */
public final class UndoRefusedException extends DbwException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  public UndoRefusedException(String reason) {
    this(reason, null);
  }

  public UndoRefusedException(String reason, @Nullable Throwable cause) {
    super("Refused, and nothing was changed. " + reason, cause);
    this.reason = reason;
  }

  /** Returns the row and the reason, in whole sentences. */
  public String reason() {
    return reason;
  }
}
