package com.dbw.postgres.internal.wal.value;

import java.time.LocalDate;

/** Dates and times in the ISO style, and intervals in the server's own. Both count from 2000. */
final class DateTimeDecoder {
  private static final long EPOCH_DAY = 10_957;
  private static final long SECOND = 1_000_000;
  private static final long DAY = 86_400 * SECOND;

  private DateTimeDecoder() {}

  static String date(int days) {
    if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
      return infinity(days);
    }
    StringBuilder text = new StringBuilder(13);
    String era = appendDate(text, days);
    return text.append(era).toString();
  }

  static String time(long micros) {
    return appendTime(new StringBuilder(15), micros).toString();
  }

  /** The offset is stored in seconds west of UTC. */
  static String zone(int west) {
    int seconds = Math.abs(west);
    StringBuilder text = twoDigits(new StringBuilder(west <= 0 ? "+" : "-"), seconds / 3600);
    if (seconds % 3600 != 0) {
      twoDigits(text.append(':'), seconds / 60 % 60);
    }
    if (seconds % 60 != 0) {
      twoDigits(text.append(':'), seconds % 60);
    }
    return text.toString();
  }

  static String timestamp(long micros, String zone) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return infinity(micros);
    }
    StringBuilder text = new StringBuilder(32);
    String era = appendDate(text, Math.floorDiv(micros, DAY));
    return appendTime(text.append(' '), Math.floorMod(micros, DAY))
        .append(zone)
        .append(era)
        .toString();
  }

  static String interval(int months, int days, long micros, int major) {
    if (major >= 17
        && months == days
        && ((days == Integer.MAX_VALUE && micros == Long.MAX_VALUE)
            || (days == Integer.MIN_VALUE && micros == Long.MIN_VALUE))) {
      return infinity(micros);
    }
    StringBuilder text = new StringBuilder();
    int[] amounts = {months / 12, months % 12, days};
    String[] units = {" year", " mon", " day"};
    boolean afterNegative = false;
    for (int i = 0; i < amounts.length; i++) {
      if (amounts[i] != 0) {
        text.append(text.isEmpty() ? "" : " ").append(afterNegative && amounts[i] > 0 ? "+" : "");
        text.append(amounts[i]).append(units[i]).append(amounts[i] == 1 ? "" : "s");
        afterNegative = amounts[i] < 0;
      }
    }
    if (text.isEmpty() || micros != 0) {
      text.append(text.isEmpty() ? "" : " ").append(micros < 0 ? "-" : afterNegative ? "+" : "");
      appendTime(text, micros);
    }
    return text.toString();
  }

  private static String infinity(long sign) {
    return sign > 0 ? "infinity" : "-infinity";
  }

  /** Writes a date, and returns its era, which goes last. */
  private static String appendDate(StringBuilder text, long days) {
    LocalDate date = LocalDate.ofEpochDay(EPOCH_DAY + days);
    int year = date.getYear() > 0 ? date.getYear() : 1 - date.getYear();
    twoDigits(twoDigits(text, year / 100), year % 100).append('-');
    twoDigits(twoDigits(text, date.getMonthValue()).append('-'), date.getDayOfMonth());
    return date.getYear() > 0 ? "" : " BC";
  }

  /** Writes a length of time without its sign. */
  private static StringBuilder appendTime(StringBuilder text, long micros) {
    long seconds = Math.abs(micros / SECOND);
    twoDigits(
        twoDigits(twoDigits(text, seconds / 3600).append(':'), seconds / 60 % 60).append(':'),
        seconds % 60);
    int fraction = (int) Math.abs(micros % SECOND);
    if (fraction != 0) {
      text.append('.');
      for (int unit = 100_000; fraction != 0; fraction %= unit, unit /= 10) {
        text.append((char) ('0' + fraction / unit));
      }
    }
    return text;
  }

  private static StringBuilder twoDigits(StringBuilder text, long number) {
    return number < 100
        ? text.append((char) ('0' + (int) number / 10)).append((char) ('0' + (int) number % 10))
        : text.append(number);
  }
}
