package com.dbw.postgres.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as PostgreSQL writes it: {@code (1,,"a ""b""")}. An empty field is NULL. A bare backslash,
 * which the server never writes, is dbw's sign for a value too large to store.
 */
final class RecordLiteral {
  private final byte[] bytes;

  /** The position of the delimiter before each field, and of the one after the last. */
  private final int[] bounds;

  private final Value[] values;

  /**
   * Parses UTF-8 text.
   *
   * @param earlier a literal of the same table; fields that are the same share its values
   * @throws IllegalArgumentException if this is not a literal with that many fields
   */
  RecordLiteral(byte[] bytes, int fields, @Nullable RecordLiteral earlier) {
    this.bytes = bytes;
    this.bounds = new int[fields + 1];
    this.values = new Value[fields];
    int last = bytes.length - 1;
    require(last > 0 && bytes[0] == '(' && bytes[last] == ')');
    int end = fields == 0 ? 1 : 0;
    for (int i = 0; i < fields; i++) {
      int start = end + 1;
      require(start <= last);
      int same = earlier == null ? -1 : earlier.endOfSame(i, bytes, start);
      if (earlier != null && same >= 0) {
        end = same;
        values[i] = earlier.values[i];
      } else {
        end = bytes[start] == '"' ? endOfQuoted(start, last) : endOfPlain(start, last);
        values[i] = value(start, end);
      }
      bounds[i + 1] = end;
    }
    require(end == last);
  }

  List<Value> values() {
    return List.of(values);
  }

  /** Returns a field's text, or null if it is NULL or empty. */
  @Nullable String text(int field) {
    return values[field] instanceof Value.Text known && !known.text().isEmpty()
        ? known.text()
        : null;
  }

  /** Returns where a field ends in other bytes, if they hold the same at a position; else -1. */
  private int endOfSame(int field, byte[] other, int start) {
    byte[] own = bytes;
    int from = bounds[field] + 1;
    int length = bounds[field + 1] - from;
    int end = start + length;
    if (end >= other.length || (other[end] != ',' && end != other.length - 1)) {
      return -1;
    }
    for (int i = 0; i < length; i++) {
      if (own[from + i] != other[start + i]) {
        return -1;
      }
    }
    return end;
  }

  private int endOfPlain(int start, int last) {
    int at = start;
    while (at < last && bytes[at] != ',') {
      at++;
    }
    return at;
  }

  private int endOfQuoted(int start, int last) {
    for (int at = start + 1; at < last; at++) {
      if (bytes[at] == '"' && bytes[++at] != '"') {
        require(at == last || bytes[at] == ',');
        return at;
      }
    }
    throw new IllegalArgumentException("a quote is not closed");
  }

  private Value value(int start, int end) {
    if (start == end) {
      return Value.Absent.NULL;
    } else if (bytes[start] == '"') {
      return new Value.Text(unquote(start + 1, end - 1));
    } else if (bytes[start] == '\\') {
      return Value.Absent.UNKNOWN;
    }
    return new Value.Text(new String(bytes, start, end - start, UTF_8));
  }

  /** The server doubles quotes and backslashes. */
  private String unquote(int start, int end) {
    int at = start;
    while (at < end && bytes[at] != '"' && bytes[at] != '\\') {
      at++;
    }
    if (at == end) {
      return new String(bytes, start, end - start, UTF_8);
    }
    byte[] plain = Arrays.copyOfRange(bytes, start, end);
    int length = at - start;
    for (; at < end; at++) {
      at += bytes[at] == '"' || bytes[at] == '\\' ? 1 : 0;
      plain[length++] = bytes[at];
    }
    return new String(plain, 0, length, UTF_8);
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException("its fields do not fit the table's columns");
    }
  }
}
