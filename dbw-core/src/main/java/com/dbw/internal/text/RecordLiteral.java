package com.dbw.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Value;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row as PostgreSQL writes it: {@code (1,,"a ""b""")}. An empty field is NULL. A bare backslash,
 * which the server never writes, is dbw's sign for a value too large to store.
 */
public final class RecordLiteral {
  private final byte[] bytes;

  /** The position of the delimiter before each field, and of the one after the last. */
  private final int[] bounds;

  private final Value[] values;

  /** Room for any of the fields that remain when one first needs it. */
  private byte[] unquoted = {};

  /**
   * Parses UTF-8 text.
   *
   * @param earlier a literal of the same table; fields that are the same share its values
   * @throws IllegalArgumentException if this is not a literal with that many fields
   */
  public RecordLiteral(byte[] bytes, int fields, @Nullable RecordLiteral earlier) {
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
        end = bytes[start] == '"' ? readQuoted(i, start + 1, last) : readPlain(i, start, last);
      }
      bounds[i + 1] = end;
    }
    require(end == last);
  }

  public List<Value> values() {
    return List.of(values);
  }

  /** Returns a field's text, or null if it is NULL or empty. */
  public @Nullable String text(int field) {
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
    if (length > 32) { // worth the library's checks, since it compares many bytes at once
      return Arrays.equals(own, from, from + length, other, start, end) ? end : -1;
    }
    for (int i = 0; i < length; i++) {
      if (own[from + i] != other[start + i]) {
        return -1;
      }
    }
    return end;
  }

  /** Reads a field, and returns its end. */
  private int readPlain(int field, int start, int last) {
    byte[] from = bytes;
    int at = start;
    int bits = 0;
    for (byte next; at < last && (next = from[at]) != ','; at++) {
      bits |= next;
    }
    if (at == start) {
      values[field] = Value.Absent.NULL;
    } else if (bytes[start] == '\\') {
      values[field] = Value.Absent.UNKNOWN;
    } else {
      values[field] = decode(from, start, at - start, bits);
    }
    return at;
  }

  /** Like {@link #readPlain}, from after the quote. The server doubles quotes and backslashes. */
  private int readQuoted(int field, int start, int last) {
    byte[] from = bytes;
    int at = start;
    int bits = 0;
    for (byte next; at < last && (next = from[at]) != '"' && next != '\\'; at++) {
      bits |= next;
    }
    byte[] text = from;
    int offset = start;
    int length = at - start;
    if (at < last && from[at + 1] == from[at]) {
      if (unquoted.length == 0) {
        unquoted = new byte[last - start];
      }
      text = unquoted;
      offset = 0;
      System.arraycopy(from, start, text, 0, length);
      for (; at < last; at++) {
        byte next = from[at];
        if (next == '"' || next == '\\') {
          if (from[at + 1] != next) {
            break;
          }
          at++;
        }
        bits |= next;
        text[length++] = next;
      }
    }
    require(at < last && from[at] == '"' && (at + 1 == last || from[at + 1] == ','));
    values[field] = decode(text, offset, length, bits);
    return at + 1;
  }

  /**
   * Copies ASCII as it is. Decoding would go through the bytes again, and slowly in a JVM that has
   * just started.
   *
   * @param bits the OR of all the bytes, which is negative unless they are ASCII
   */
  @SuppressWarnings("deprecation") // It takes bytes for characters, which in ASCII they are.
  private static Value decode(byte[] text, int offset, int length, int bits) {
    return new Value.Text(
        bits < 0 ? new String(text, offset, length, UTF_8) : new String(text, 0, offset, length));
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException("its fields do not fit the table's columns");
    }
  }
}
