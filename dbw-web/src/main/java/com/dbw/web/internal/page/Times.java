package com.dbw.web.internal.page;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;

/** Writes times in the zone of this machine, which is also the browser's. */
final class Times {
  private Times() {}

  /** Returns the time of day, with the date unless that is today. */
  static String brief(Instant at) {
    boolean today = local(at).toLocalDate().equals(LocalDate.now(ZoneId.systemDefault()));
    return format(at, today ? "HH:mm:ss" : "yyyy-MM-dd HH:mm:ss");
  }

  static String full(Instant at) {
    return format(at, "yyyy-MM-dd HH:mm:ss.SSS");
  }

  /** Returns a time for an address. In the hour that a clock change repeats, it has its offset. */
  static String parameter(Instant at) {
    ZonedDateTime time = local(at);
    boolean repeats = time.getZone().getRules().getValidOffsets(time.toLocalDateTime()).size() > 1;
    return format(at, "yyyy-MM-dd'T'HH:mm:ss" + (repeats ? "xxx" : ""));
  }

  static String format(Instant at, String pattern) {
    return DateTimeFormatter.ofPattern(pattern).format(local(at));
  }

  static ZonedDateTime local(Instant at) {
    return at.atZone(ZoneId.systemDefault());
  }
}
