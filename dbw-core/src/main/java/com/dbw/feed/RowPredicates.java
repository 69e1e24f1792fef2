package com.dbw.feed;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.internal.text.JsonPath;
import java.math.BigDecimal;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the tests of a {@link Filter} for the rows of one table. A masked value passes none. */
final class RowPredicates {
  private RowPredicates() {}

  /** Tests a column, or a path into a JSON column, for a value as a person types it. */
  static Predicate<Row> hasValue(Table table, BitSet masked, String name, String typed) {
    int whole = Filter.columnOf(table, name);
    if (whole >= 0) {
      Column.Kind kind = table.columns().get(whole).kind();
      return row -> !masked.get(whole) && equal(row.get(whole), kind, typed);
    }
    String column = JsonPath.columnOf(name);
    int position = Filter.columnOf(table, column);
    Optional<JsonPath> path = JsonPath.parse(name.substring(column.length()));
    if (position < 0 || masked.get(position) || path.isEmpty()) {
      return row -> false;
    }
    return row ->
        row.get(position) instanceof Value.Text document
            && equalJson(path.get().find(document.text()), typed);
  }

  /** Tests for a text in any value, ignoring case. */
  static Predicate<Row> hasText(BitSet masked, String text) {
    String wanted = fold(text);
    return row -> {
      List<Value> values = row.values();
      for (int i = 0; i < values.size(); i++) {
        if (!masked.get(i)
            && values.get(i) instanceof Value.Text known
            && fold(known.text()).contains(wanted)) {
          return true;
        }
      }
      return false;
    };
  }

  /**
   * Only ASCII letters equal ASCII letters, unlike the Kelvin sign and k in Unicode. So a server
   * can search for a text's ASCII parts, whatever its locale.
   */
  private static String fold(String text) {
    StringBuilder folded = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); ) {
      int letter = text.codePointAt(at);
      int lower = Character.toLowerCase(Character.toUpperCase(letter));
      folded.appendCodePoint(letter >= 128 && lower < 128 ? letter : lower);
      at += Character.charCount(letter);
    }
    return folded.toString();
  }

  private static boolean equal(Value value, Column.Kind kind, String typed) {
    if (!(value instanceof Value.Text known)) {
      return value.isNull() && typed.equalsIgnoreCase("null");
    }
    return sameText(known.text(), typed)
        || switch (kind) {
          case BOOLEAN -> typed.equalsIgnoreCase(String.valueOf(value.asBoolean()));
          case NUMBER -> sameNumber(known.text(), typed);
          case JSON, TEXT -> false;
        };
  }

  private static boolean equalJson(@Nullable String source, String typed) {
    if (source == null) {
      return false;
    } else if (source.startsWith("\"")) {
      return source.equals(typed) || sameText(JsonPath.unquote(source), typed);
    } else if (source.startsWith("{") || source.startsWith("[")) {
      return source.equals(typed);
    }
    return source.equalsIgnoreCase(typed) || sameNumber(source, typed);
  }

  /** Quotes are optional: as in SQL, and as the formats may show it. */
  private static boolean sameText(String text, String typed) {
    return text.equals(typed) || ("'" + text + "'").equals(typed);
  }

  private static boolean sameNumber(String one, String other) {
    try {
      return new BigDecimal(one).compareTo(new BigDecimal(other)) == 0;
    } catch (NumberFormatException e) {
      return false;
    }
  }
}
