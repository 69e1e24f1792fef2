package com.dbw.render;

import com.dbw.Column;
import com.dbw.Value;
import org.jspecify.annotations.Nullable;

/** Which of JSON's types a database value becomes. */
final class JsonValues {
  private JsonValues() {}

  /** Writes a value that is not unknown. */
  static void write(JsonBuffer out, Value value, Column.Kind kind) {
    if (!(value instanceof Value.Text known)) {
      out.raw(value.isNull() ? "null" : "\"***\"");
      return;
    }
    String text = known.text();
    String bare = null;
    if (kind == Column.Kind.NUMBER) {
      bare = number(text);
    } else if (kind == Column.Kind.BOOLEAN) {
      bare = bool(text);
    }
    if (bare != null) {
      out.raw(bare);
    } else {
      out.string(text);
    }
  }

  private static @Nullable String bool(String text) {
    return switch (text) {
      case "t", "true", "1" -> "true";
      case "f", "false", "0" -> "false";
      default -> null;
    };
  }

  /** Returns the text as a JSON number with the same digits, or null if it is none. */
  private static @Nullable String number(String text) {
    int length = text.length();
    int start = length > 0 && text.charAt(0) == '-' ? 1 : 0;
    int point = skipDigits(text, start);
    if (point - start > 1 && text.charAt(start) == '0') {
      return null;
    }
    int end = point;
    if (end < length && text.charAt(end) == '.') {
      end = skipDigits(text, point + 1);
      if (end == point + 1) {
        return null;
      }
    }
    if (end == start || (end < length && !isExponent(text, end))) {
      return null;
    }
    // Some databases write .5, which JSON does not allow.
    return point > start ? text : text.substring(0, start) + '0' + text.substring(start);
  }

  private static boolean isExponent(String text, int index) {
    boolean signed = text.startsWith("-", index + 1) || text.startsWith("+", index + 1);
    int digits = index + (signed ? 2 : 1);
    return (text.charAt(index) == 'e' || text.charAt(index) == 'E')
        && digits < text.length()
        && skipDigits(text, digits) == text.length();
  }

  private static int skipDigits(String text, int from) {
    int length = text.length();
    for (int i = from; i < length; i++) {
      char c = text.charAt(i);
      if (c < '0' || c > '9') {
        return i;
      }
    }
    return length;
  }
}
