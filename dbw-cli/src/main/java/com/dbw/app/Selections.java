package com.dbw.app;

import com.dbw.Selection;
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

/** Reads the flags that select a part of the history. */
final class Selections {
  private static final String NUMBER = "\\d{1,18}";

  private Selections() {}

  static Optional<Selection> of(Arguments arguments) {
    arguments.requireAtMostOne(Flag.SELECTIONS);
    return arguments
        .value(Flag.LATEST)
        .map(Selections::latest)
        .or(() -> arguments.value(Flag.SINCE).map(Selections::since))
        .or(() -> arguments.value(Flag.NO).map(Selections::numbers))
        .or(() -> arguments.value(Flag.TX).map(Selection.OfTransaction::new));
  }

  /** A mark's name starts with a letter, so that it cannot be mistaken for a number or a time. */
  static boolean isMarkName(String text) {
    return text.matches("\\p{L}.{0,199}");
  }

  static Optional<Duration> duration(String text) {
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

  /** Reads an ISO time, the text format's, or a time of today. */
  static Optional<Instant> time(String text) {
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

  private static Selection latest(String text) {
    if (text.matches(NUMBER)) {
      return new Selection.Latest(Long.parseLong(text));
    }
    return new Selection.Recent(
        duration(text)
            .orElseThrow(
                () ->
                    Arguments.bad(
                        Flag.LATEST, text, "a count, or a time such as 30s, 5m, 2h or 1d")));
  }

  private static Selection since(String text) {
    if (text.matches(NUMBER)) {
      return new Selection.SinceNo(Long.parseLong(text));
    } else if (isMarkName(text)) {
      return new Selection.SinceMark(text);
    }
    return duration(text)
        .<Selection>map(Selection.Recent::new)
        .or(() -> time(text).map(time -> new Selection.SinceTime(start(Flag.SINCE, text, time))))
        .orElseThrow(
            () ->
                Arguments.bad(
                    Flag.SINCE,
                    text,
                    "a number, a mark, or a time such as 14:30 or 2027-01-02T14:30"));
  }

  /** Refuses a time of day that is still to come, which was probably meant as yesterday's. */
  static Instant start(Flag flag, String text, Instant time) {
    if (text.matches("\\d\\d?:.*") && time.isAfter(Instant.now())) {
      throw Arguments.bad(flag, text, "a time that has passed today, or one with its date");
    }
    return time;
  }

  private static Selection numbers(String text) {
    Matcher range = Pattern.compile("(%s)(\\.\\.(%s)?)?".formatted(NUMBER, NUMBER)).matcher(text);
    if (range.matches()) {
      long first = Long.parseLong(range.group(1));
      long open = range.group(2) == null ? first : Long.MAX_VALUE;
      long last = range.group(3) == null ? open : Long.parseLong(range.group(3));
      if (first >= 1 && first <= last) {
        return new Selection.Numbers(first, last);
      }
    }
    throw Arguments.bad(Flag.NO, text, "a number from 1, or a rising range such as 17..23");
  }
}
