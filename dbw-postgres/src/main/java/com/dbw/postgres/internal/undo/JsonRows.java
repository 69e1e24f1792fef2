package com.dbw.postgres.internal.undo;

import com.dbw.Value;
import com.dbw.postgres.internal.sql.Quote;
import java.util.List;

/**
 * Writes rows of values as a JSON constant, an array for each row and line. The server reads that
 * much faster than a VALUES list. A value that is not known, or not needed, is {@code false}.
 */
final class JsonRows {
  private static final int MOST_ROWS = 10_000;
  private static final int MOST_CHARACTERS = 2 << 20;

  /** No value can end it, since {@link Quote#isUnsafe} holds for its first character. */
  private static final String QUOTE = "$dbw_rows$";

  private final StringBuilder text = new StringBuilder();
  private int size;

  /** Tells whether so many rows, whose values have so many characters, may go in one constant. */
  static boolean fit(long rows, long characters) {
    return rows <= MOST_ROWS && characters < MOST_CHARACTERS;
  }

  /** Adds a row, which starts with what a message calls it. */
  void add(String label, List<Value> values) {
    text.append(size++ == 0 ? "[\n    [" : ",\n    [");
    append(label);
    for (Value value : values) {
      text.append(',');
      if (value instanceof Value.Text known) {
        append(known.text());
      } else {
        text.append(value.isNull() ? "null" : "false");
      }
    }
    text.append(']');
  }

  int size() {
    return size;
  }

  boolean isFull() {
    return size >= MOST_ROWS || text.length() >= MOST_CHARACTERS;
  }

  /** Returns the constant, and starts anew. */
  String take() {
    return QUOTE + takeJson() + QUOTE;
  }

  /** Like {@link #take}, without the quotes. */
  String takeJson() {
    String json = text.append(']').toString();
    text.setLength(0);
    size = 0;
    return json;
  }

  private void append(String value) {
    text.append('"');
    int written = 0;
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      boolean isPlainAscii = next > '$' && next <= '~' && next != '\\';
      if (!isPlainAscii && (next == '"' || next == '\\' || Quote.isUnsafe(value, i))) {
        text.append(value, written, i);
        written = value.offsetByCodePoints(i, 1);
        value.substring(i, written).chars().forEach(this::escape);
      }
    }
    (written == 0 ? text.append(value) : text.append(value, written, value.length())).append('"');
  }

  private void escape(int character) {
    switch (character) {
      case '"', '\\' -> text.append('\\').append((char) character);
      case '\n' -> text.append("\\n");
      default -> text.append("\\u").append(Integer.toHexString(0x10000 | character), 1, 5);
    }
  }
}
