package com.dbw.postgres.internal.wal.log;

/** Bytes do not hold what they should, or hold what dbw cannot read. It never reaches a user. */
public final class UndecodableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UndecodableException() {
    super(null, null, false, false);
  }

  public static void unless(boolean condition) {
    if (!condition) {
      throw new UndecodableException();
    }
  }
}
