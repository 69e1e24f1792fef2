package com.dbw.postgres.internal.trigger;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.feed.Filter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * LIKE patterns for the record literals of the rows that may pass a filter. They are made of plain
 * ASCII characters, which a literal neither quotes nor escapes and every encoding has. Anything
 * else becomes a wildcard.
 */
final class RowPatterns {
  /** Matches no row. */
  static final String NONE = "";

  static final String ANY = "%";
  private static final String NOT_PLAIN = "[^A-Za-z0-9_.:@/+-]+";
  private static final Pattern FIRST_FIELD = Pattern.compile("\\(([^%,)]+)[,)]");
  private static final Set<String> INTEGERS = Set.of("smallint", "integer", "bigint");
  private static final int MOST_DIGITS = 100;

  private RowPatterns() {}

  /** Returns the pattern for a {@link Filter#row}, such as {@code (%,5,%)}. */
  static String ofRow(Table table, Map<String, String> values) {
    if (values.isEmpty()) {
      return ANY;
    }
    String[] fields = new String[table.columns().size()];
    Arrays.fill(fields, ANY);
    for (Map.Entry<String, String> pair : values.entrySet()) {
      int position = Filter.columnOf(table, pair.getKey());
      if (position >= 0) {
        fields[position] = field(table.columns().get(position), pair.getValue());
        continue;
      }
      position = Filter.columnOrRootOf(table, pair.getKey());
      if (position < 0) {
        return NONE;
      } else if (table.columns().get(position).type().equals("jsonb")
          && pair.getValue().matches("[A-Za-z][A-Za-z0-9_ -]*")
          && !pair.getValue().matches("(?i)true|false|null")) {
        // Only jsonb has one spelling for each string.
        fields[position] = ANY + plain(pair.getValue()) + ANY;
      }
    }
    return "(" + String.join(",", fields) + ")";
  }

  /** Returns the pattern for a {@link Filter#grep} in a row in lower case, or null for any row. */
  static @Nullable String ofText(String text) {
    return text.isEmpty() ? null : ANY + plain(text).toLowerCase(Locale.ROOT) + ANY;
  }

  /** Returns the first field that a pattern of {@link #ofRow} asks for, if it is a whole text. */
  static Optional<String> firstField(String pattern) {
    Matcher field = FIRST_FIELD.matcher(pattern);
    return field.lookingAt() ? Optional.of(field.group(1)) : Optional.empty();
  }

  /** Returns each text that {@link #firstField} may be, for any table. */
  static String[] firstFields(Map<String, String> values) {
    return values.values().stream()
        .flatMap(typed -> Stream.of(plain(typed), number("bigint", typed)))
        .toArray(String[]::new);
  }

  private static String field(Column column, String typed) {
    if (typed.isEmpty() || typed.equalsIgnoreCase("null") || column.kind() == Column.Kind.BOOLEAN) {
      return ANY;
    } else if (column.kind() == Column.Kind.NUMBER) {
      return number(column.type(), typed);
    }
    String pattern = plain(typed);
    return pattern.contains(ANY) ? ANY + pattern + ANY : pattern; // it may be in quotes
  }

  /** 5 equals 5.00, and a float may have an exponent. */
  private static String number(String type, String typed) {
    boolean isInteger = INTEGERS.contains(type);
    if (!(isInteger || type.equals("numeric"))
        || typed.length() > MOST_DIGITS
        || !typed.matches("-?\\d+(\\.\\d+)?")) {
      return ANY;
    }
    return new BigDecimal(typed).stripTrailingZeros().toPlainString() + (isInteger ? "" : ANY);
  }

  private static String plain(String text) {
    return text.replaceAll(NOT_PLAIN, ANY);
  }
}
