package com.dbw.jdbc;

import com.dbw.UsageException;
import com.dbw.internal.connection.WrapperUrl;
import com.dbw.internal.text.Names;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * {@code jdbc:dbw:}, any options such as {@code tables=a,b:mask=password:}, and the driver's own
 * URL without its {@code jdbc:}. No message quotes that last part, which may hold a password.
 */
record ProxyUrl(List<String> options, String target) {
  static final String PREFIX = WrapperUrl.PROXY;
  private static final List<String> NAMES = List.of("tables", "mask", "ignore", "key", "rowLimit");
  private static final Pattern MISPLACED_MASK = Pattern.compile("(?i)[?&;:]mask(s|_?columns)?=");

  static ProxyUrl parse(String url) {
    WrapperUrl parts = WrapperUrl.parse(url);
    return new ProxyUrl(parts.options(), parts.target());
  }

  /**
   * Applies the options.
   *
   * @throws UsageException if one is wrong
   */
  JdbcWatcher.Builder configure(JdbcWatcher.Builder builder) {
    if (MISPLACED_MASK.matcher(target).find()) { // the driver would pass over it
      throw wrong(
          "is part of the database's own URL. Put it first: jdbc:dbw:mask=password:...", "mask");
    }
    for (String option : options) {
      String name = option.substring(0, option.indexOf('=')).strip();
      String[] values =
          Arrays.stream(option.substring(option.indexOf('=') + 1).split(",", -1))
              .map(String::strip)
              .toArray(String[]::new);
      // Taken as part of a name, a second option would silently mask or watch nothing.
      if (Arrays.stream(values).anyMatch(value -> value.isEmpty() || value.contains("="))) {
        throw wrong(
            "has an empty value, or another option within it. End each option with a colon", name);
      }
      switch (name) {
        case "tables" -> builder.tables(values);
        case "mask" -> builder.mask(values);
        case "ignore" -> builder.ignore(values);
        case "key" -> key(builder, values);
        case "rowLimit" -> builder.rowLimit(number(String.join(",", values)));
        default ->
            throw new UsageException(
                "The jdbc:dbw: URL has an unknown option."
                    + Names.suggestion(name, NAMES)
                    + " The options are "
                    + String.join(", ", NAMES)
                    + ".");
      }
    }
    return builder;
  }

  private static void key(JdbcWatcher.Builder builder, String[] values) {
    int dot = values[0].lastIndexOf('.');
    if (dot < 1) {
      throw wrong("names no table. Write it as key=table.column,column", "key");
    }
    String[] columns = values.clone();
    columns[0] = values[0].substring(dot + 1);
    builder.key(values[0].substring(0, dot), columns);
  }

  private static int number(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw wrong("is not a whole number. Write it as rowLimit=100000", "rowLimit");
    }
  }

  private static UsageException wrong(String problem, String name) {
    String option = NAMES.contains(name) ? "The option " + name : "An option";
    return new UsageException(option + " of the jdbc:dbw: URL " + problem + ".");
  }

  @Override
  public String toString() {
    return PREFIX + options;
  }
}
