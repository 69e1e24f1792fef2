package com.dbw.render;

import com.dbw.Column;
import com.dbw.Value;
import org.jspecify.annotations.Nullable;

/** Database values as JSON that is also safe to print on a terminal. */
final class JsonValues {
  private JsonValues() {}

  /** Writes a value that is not unknown. */
  static void write(Lines out, Value value, Column.Kind kind) {
    if (!(value instanceof Value.Text known)) {
      out.text.append(value.isNull() ? "null" : "\"***\"");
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
      out.text.append(bare);
    } else {
      write(out, text);
    }
  }

  /** Writes a string of any length, or null. */
  static void write(Lines out, @Nullable String text) {
    if (text == null) {
      out.text.append("null");
      return;
    }
    out.text.append('"');
    int start = 0;
    for (int i = nextEscaped(text, 0); i < text.length(); i = nextEscaped(text, start)) {
      out.append(text, start, i);
      start = appendEscaped(out.text, text, i);
    }
    out.append(text, start, text.length());
    out.text.append('"');
  }

  /** Returns a short string, or null, as JSON. */
  static String quote(@Nullable String text) {
    if (text == null) {
      return "null";
    }
    StringBuilder json = new StringBuilder().append('"');
    int start = 0;
    for (int i = nextEscaped(text, 0); i < text.length(); i = nextEscaped(text, start)) {
      start = appendEscaped(json.append(text, start, i), text, i);
    }
    return json.append(text, start, text.length()).append('"').toString();
  }

  private static int nextEscaped(String text, int from) {
    int length = text.length();
    for (int i = from; i < length; i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        return i;
      }
      if (c > '~') {
        int point = text.codePointAt(i);
        if (TerminalText.isUnsafe(point)) {
          return i;
        }
        i += Character.charCount(point) - 1;
      }
    }
    return length;
  }

  /** Escapes the code point at an index, and returns the index after it. */
  private static int appendEscaped(StringBuilder to, String text, int index) {
    int end = index + Character.charCount(text.codePointAt(index));
    for (int i = index; i < end; i++) {
      TerminalText.appendEscape(to, text.charAt(i));
    }
    return end;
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
