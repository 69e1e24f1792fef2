package com.dbw.internal.text;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the times and the names of marks that people type. */
public final class Moments {
  private Moments() {}

  /** A mark's name starts with a letter, so that it cannot be mistaken for a number or a time. */
  public static boolean isMarkName(String text) {
    return text.matches("\\p{L}.{0,199}");
  }

  /** Reads a duration such as {@code 5m}. */
  public static Optional<Duration> duration(String text) {
    Matcher parts = Pattern.compile("(\\d{1,6})([smhd])").matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    ChronoUnit unit =
        switch (parts.group(2)) {
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    return Optional.of(Duration.of(Long.parseLong(parts.group(1)), unit));
  }

  /** Reads an ISO time, one with the day first as dbw 0.1 wrote it, or a time of today. */
  public static Optional<Instant> time(String text) {
    String iso =
        text.replaceFirst("^(\\d\\d)-(\\d\\d)-(\\d{4})", "$3-$2-$1").replaceFirst(" ", "T");
    ZoneId zone = ZoneId.systemDefault();
    try {
      if (iso.matches("\\d\\d?:.*")) {
        LocalTime time = LocalTime.parse(iso.charAt(1) == ':' ? "0" + iso : iso);
        return Optional.of(LocalDate.now(zone).atTime(time).atZone(zone).toInstant());
      } else if (!iso.contains("T")) {
        return Optional.of(LocalDate.parse(iso).atStartOfDay(zone).toInstant());
      } else if (iso.matches(".*T.*[Z+-].*")) {
        return Optional.of(OffsetDateTime.parse(iso).toInstant());
      }
      return Optional.of(LocalDateTime.parse(iso).atZone(zone).toInstant());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
