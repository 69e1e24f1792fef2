package com.dbw.render;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Writes instants. The calendar is consulted once a second, not once a row. */
final class Timestamps {
  private final ZoneId zone;
  private final boolean iso;
  private long second = Long.MIN_VALUE;
  private String upToFraction = "";

  private Timestamps(ZoneId zone, boolean iso) {
    this.zone = zone;
    this.iso = iso;
  }

  /** Writes {@code 2027-01-02T06:58:01.204113Z}. */
  static Timestamps iso() {
    return new Timestamps(ZoneOffset.UTC, true);
  }

  /** Writes {@code 2027-01-02 06:58:01.204}. */
  static Timestamps local(ZoneId zone) {
    return new Timestamps(zone, false);
  }

  String of(Instant at) {
    StringBuilder text = new StringBuilder();
    append(text, at);
    return text.toString();
  }

  void append(StringBuilder to, Instant at) {
    long now = at.getEpochSecond();
    int nanos = at.getNano();
    if (now != second) {
      second = now;
      upToFraction = upToFraction(LocalDateTime.ofInstant(at, zone));
    }
    to.append(upToFraction);
    if (iso) {
      to.append(digits(nanos / 1000, 6)).append('Z');
    } else {
      to.append(digits(nanos / 1_000_000, 3));
    }
  }

  private String upToFraction(LocalDateTime time) {
    String year = digits(time.getYear(), 4);
    String month = digits(time.getMonthValue(), 2);
    String day = digits(time.getDayOfMonth(), 2);
    String date = year + '-' + month + '-' + day + (iso ? 'T' : ' ');
    String minute = digits(time.getHour(), 2) + ':' + digits(time.getMinute(), 2);
    return date + minute + ':' + digits(time.getSecond(), 2) + '.';
  }

  private static String digits(int number, int count) {
    String digits = Integer.toString(number);
    return digits.length() >= count ? digits : "0".repeat(count - digits.length()) + digits;
  }
}
