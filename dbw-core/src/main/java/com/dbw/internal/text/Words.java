package com.dbw.internal.text;

import com.dbw.TableName;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.Collectors;

/** How messages write counts, times and lists of tables. */
public final class Words {
  private static final int MOST_NAMED = 10;

  private Words() {}

  /** Returns a number with a regular noun, such as {@code 2 tables}. */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** Returns a local time as the text format has it, which {@code --since} also reads. */
  public static String time(Instant time) {
    return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS")
        .format(time.atZone(ZoneId.systemDefault()));
  }

  /** Names the first few tables, and counts the rest. */
  public static String abridged(List<TableName> tables) {
    String first =
        tables.stream().limit(MOST_NAMED).map(String::valueOf).collect(Collectors.joining(", "));
    return tables.size() <= MOST_NAMED
        ? first
        : "%s and %d more (see dbw status)".formatted(first, tables.size() - MOST_NAMED);
  }
}
