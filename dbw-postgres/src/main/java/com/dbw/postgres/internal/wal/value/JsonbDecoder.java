package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.align;
import static com.dbw.postgres.internal.wal.log.Bytes.i32;

import com.dbw.postgres.internal.wal.log.UndecodableException;
import java.util.HexFormat;

/** The type jsonb. A container is a count, an entry for each key and value, and their data. */
final class JsonbDecoder {
  /** Deeper documents are unknown, so that the stack is safe. */
  private static final int MAX_DEPTH = 1000;

  private static final int SIZE = 0x0FFFFFFF;
  private static final int SCALAR = 0x10000000;
  private static final int OBJECT = 0x20000000;

  private final byte[] bytes;
  private final ValueDecoder strings;
  private final StringBuilder text = new StringBuilder();

  private JsonbDecoder(byte[] bytes, ValueDecoder strings) {
    this.bytes = bytes;
    this.strings = strings;
  }

  static String text(byte[] bytes, int at, int length, ValueDecoder strings) {
    JsonbDecoder document = new JsonbDecoder(bytes, strings);
    document.container(at, at + length, 0);
    return document.text.toString();
  }

  private void container(int at, int end, int depth) {
    int header = i32(bytes, at);
    int count = header & SIZE;
    boolean isObject = (header & OBJECT) != 0;
    int entries = isObject ? 2 * count : count;
    UndecodableException.unless(depth < MAX_DEPTH && entries <= (end - at - 4) / 4);
    int[] offsets = new int[entries + 1];
    for (int i = 0; i < entries; i++) {
      // Most entries hold a length; those with the top bit, where their data ends.
      int entry = i32(bytes, at + 4 + 4 * i);
      offsets[i + 1] = (entry < 0 ? 0 : offsets[i]) + (entry & SIZE);
      UndecodableException.unless(
          offsets[i] <= offsets[i + 1] && offsets[i + 1] <= end - at - 4 - 4 * entries);
    }
    text.append((header & SCALAR) != 0 ? "" : isObject ? "{" : "[");
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : ", ");
      item(at + 4, offsets, i, depth);
      if (isObject) {
        text.append(": ");
        item(at + 4, offsets, count + i, depth);
      }
    }
    text.append((header & SCALAR) != 0 ? "" : isObject ? "}" : "]");
  }

  private void item(int entries, int[] offsets, int index, int depth) {
    int data = entries + 4 * (offsets.length - 1);
    int aligned = data + align(offsets[index], 4);
    int end = data + offsets[index + 1];
    switch (i32(bytes, entries + 4 * index) >> 28 & 7) {
      case 0 ->
          quote(strings.text(bytes, data + offsets[index], offsets[index + 1] - offsets[index]));
      case 1 -> {
        int start = aligned + ((bytes[aligned] & 1) != 0 ? 1 : 4);
        text.append(NumericDecoder.numeric(bytes, start, end - start));
      }
      case 2 -> text.append("false");
      case 3 -> text.append("true");
      case 4 -> text.append("null");
      case 5 -> container(aligned, end, depth + 1);
      default -> throw new UndecodableException();
    }
  }

  private void quote(String string) {
    text.append('"');
    int copied = 0;
    for (int i = 0; i < string.length(); i++) {
      char c = string.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        int named = "\b\f\n\r\t\"\\".indexOf(c);
        text.append(string, copied, i).append('\\');
        text.append(named >= 0 ? "bfnrt\"\\".charAt(named) : "u" + HexFormat.of().toHexDigits(c));
        copied = i + 1;
      }
    }
    text.append(string.substring(copied)).append('"');
  }
}
