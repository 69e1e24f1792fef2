package com.dbw.postgres.wal.log;

/** Bytes do not hold what they should, or hold what dbw cannot read. It never reaches a user. */
public final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Unreadable() {
    super(null, null, false, false);
  }

  public static void unless(boolean condition) {
    if (!condition) {
      throw new Unreadable();
    }
  }
}
