package com.dbw.postgres.internal.sql;

import java.time.Instant;

/** PostgreSQL's binary times, which count microseconds from the start of 2000. */
public final class Epoch {
  private static final long START = 946_684_800;

  private Epoch() {}

  public static Instant instant(long micros) {
    return Instant.ofEpochSecond(START + micros / 1_000_000, micros % 1_000_000 * 1000);
  }
}
