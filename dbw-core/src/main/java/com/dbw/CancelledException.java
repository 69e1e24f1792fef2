package com.dbw;

/** A call ended early, or never began, because of a {@link Cancellation}. */
public final class CancelledException extends DbwException {
  private static final long serialVersionUID = 1L;

  public CancelledException() {
    super("Interrupted.");
  }
}
