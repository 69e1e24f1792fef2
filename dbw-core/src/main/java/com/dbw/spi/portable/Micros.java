package com.dbw.spi.portable;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times as dbw's tables hold them: microseconds since 1970, which no session setting affects. */
final class Micros {
  private static final long MOST_SECONDS = Long.MAX_VALUE / 1_000_000 - 1;

  private Micros() {}

  static long of(Instant time) {
    long seconds = Math.max(-MOST_SECONDS, Math.min(MOST_SECONDS, time.getEpochSecond()));
    return seconds * 1_000_000 + time.getNano() / 1000;
  }

  static Instant time(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
