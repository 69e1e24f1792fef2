package com.dbw.render.snapshot;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Names the times of a run: {@code <now>}, {@code <now+14d>} and {@code <today>}. */
final class StableTimes {
  /** An ISO date, with or without a time and an offset. */
  static final Pattern TIME =
      Pattern.compile(
          "(?<!\\d)(?<date>\\d{4}-\\d\\d-\\d\\d)(?:[T ](?<clock>\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)"
              + "(?: ?(?<offset>Z|[+-]\\d\\d(?::?\\d\\d)?))?)?(?!\\d)");

  static final String NOW = "<now>";

  /** For clocks that differ, and for values that are rounded to seconds. */
  private static final Duration SLACK = Duration.ofSeconds(5);

  /** With the slack it is less than a minute, so that at most one distance fits a time. */
  private static final Duration LONGEST_BEFORE_WRITE = Duration.ofSeconds(50);

  private record Unit(String letter, ChronoUnit unit, int most) {}

  private static final Unit DAYS = new Unit("d", ChronoUnit.DAYS, 400);
  private static final List<Unit> UNITS =
      List.of(DAYS, new Unit("h", ChronoUnit.HOURS, 72), new Unit("m", ChronoUnit.MINUTES, 120));

  private final Instant earliest;

  /** Those in which a time without an offset may be meant. */
  private final List<ZoneId> zones;

  StableTimes(Instant start, ZoneId local) {
    this.earliest = start.minus(SLACK);
    this.zones = List.of(local, ZoneOffset.UTC);
  }

  /**
   * Returns the name of a match of {@link #TIME}, if it has one.
   *
   * @param written when its row was written
   * @param relative whether it may be today's date, or a time at some distance from now
   */
  @Nullable String name(Matcher time, Instant written, boolean relative) {
    if (time.group("clock") == null) {
      return relative && isToday(time.group("date"), written) ? "<today>" : null;
    }
    List<Instant> readings = readings(time);
    if (readings.stream().anyMatch(reading -> isNow(reading, written))) {
      return NOW;
    }
    List<Instant> ahead = readings.stream().filter(written::isBefore).toList();
    // Days come first: a UTC time a day ahead also reads as 23 hours ahead in Berlin.
    for (Unit unit : relative ? UNITS : List.<Unit>of()) {
      for (Instant reading : ahead) {
        for (ZoneId zone : zones) {
          long count =
              unit.unit.between(written.plus(SLACK).atZone(zone), reading.atZone(zone)) + 1;
          // A calendar's day has 23 or 25 hours where the clocks change; in UTC it always has 24.
          if (count <= unit.most
              && isJustBefore(reading.atZone(zone).minus(count, unit.unit).toInstant(), written)) {
            return "<now+" + count + unit.letter + ">";
          }
        }
      }
    }
    return null;
  }

  private boolean isJustBefore(Instant time, Instant written) {
    return isNow(time, written) && time.isAfter(written.minus(LONGEST_BEFORE_WRITE));
  }

  /** Tells whether a number is a time of the run, in seconds or milliseconds since 1970. */
  boolean isNow(String number, Instant written) {
    int length = number.length();
    return (length == 10 || length == 13)
        && number.chars().allMatch(c -> c >= '0' && c <= '9')
        && isNow(Instant.ofEpochMilli(Long.parseLong(number) * (length == 10 ? 1000 : 1)), written);
  }

  /**
   * Tells whether a value is a date or time of the coming year that has no name. Its column is then
   * a schedule, of which some entry may be today, or whole days from now, by chance.
   */
  boolean isScheduled(String value, Instant written) {
    if (value.length() < 10 || value.charAt(4) != '-') {
      return false;
    }
    Matcher time = TIME.matcher(value);
    return time.matches()
        && time.group("date").compareTo(date(written, ZoneOffset.UTC)) > 0
        && time.group("date").compareTo(date(written.plus(DAYS.most, DAYS.unit), ZoneOffset.UTC))
            < 0
        && name(time, written, true) == null;
  }

  private boolean isNow(Instant time, Instant written) {
    return !time.isBefore(earliest) && !time.isAfter(written.plus(SLACK));
  }

  private boolean isToday(String date, Instant written) {
    return zones.stream()
        .anyMatch(zone -> date.equals(date(earliest, zone)) || date.equals(date(written, zone)));
  }

  private static String date(Instant time, ZoneId zone) {
    return LocalDate.ofInstant(time, zone).toString();
  }

  private List<Instant> readings(Matcher time) {
    try {
      LocalDateTime local = LocalDateTime.parse(time.group("date") + "T" + time.group("clock"));
      String offset = time.group("offset");
      return offset != null
          ? List.of(local.toInstant(ZoneOffset.of(offset)))
          : zones.stream().map(zone -> local.atZone(zone).toInstant()).toList();
    } catch (DateTimeException onlyLooksLikeOne) {
      return List.of();
    }
  }
}
