package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.align;
import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.u32;
import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import com.dbw.postgres.internal.wal.log.Compression;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import org.jspecify.annotations.Nullable;

/** Steps through values that are stored one after another. */
final class FieldCursor {
  private static final int POINTER_TAG = 18;
  private static final int POINTER_LENGTH = 18;
  private static final int SIZE_MASK = 0x3FFFFFFF;

  private final byte[] bytes;
  private final int base;
  private final int end;
  private int start;
  private int position;

  /** The base is the place from which alignment counts. */
  FieldCursor(byte[] bytes, int base, int position, int end) {
    this.bytes = bytes;
    this.base = base;
    this.position = position;
    this.end = end;
  }

  /** Moves over the next value, and returns where it starts. */
  int next(FieldLayout field) {
    // Padding is zero, and a one-byte header, which needs none, is not.
    if (field.length() > 0 || bytes[position] == 0) {
      skipPadding(field);
    }
    start = position;
    int length = field.length();
    if (length <= 0) {
      int first = u8(bytes, start);
      length =
          first == 1 ? POINTER_LENGTH : (first & 1) != 0 ? first >>> 1 : i32(bytes, start) >>> 2;
      UndecodableException.unless(field.length() == -1 && length >= ((first & 1) != 0 ? 1 : 4));
    }
    UndecodableException.unless(length <= end - start);
    position += length;
    return start;
  }

  void skipPadding(FieldLayout field) {
    position = base + align(position - base, field.alignment());
  }

  /** Returns the place after the last value. */
  int position() {
    return position;
  }

  /** Returns the text of the next value, which is not out of line. */
  String nextText(FieldLayout field) {
    next(field);
    return text(field, bytes, start, position, (table, id, size) -> null);
  }

  /** Follows a pointer: the value's size, its stored size, its id and its TOAST table. */
  static byte @Nullable [] outOfLine(byte[] bytes, int start, Tuple.OutOfLine outOfLine) {
    return outOfLine.find(
        u32(bytes, start + 14), u32(bytes, start + 10), i32(bytes, start + 6) & SIZE_MASK);
  }

  /** Returns the text of a value as it is stored, with any header. */
  static String text(
      FieldLayout field, byte[] bytes, int start, int stop, Tuple.OutOfLine outOfLine) {
    ValueDecoder decoder = field.decoder();
    if (field.length() > 0) {
      return decoder.text(bytes, start, stop - start);
    } else if (bytes[start] == 1) {
      UndecodableException.unless(bytes[start + 1] == POINTER_TAG);
      byte[] stored = outOfLine(bytes, start, outOfLine);
      if (stored == null) {
        throw new UndecodableException();
      }
      int size = stored.length;
      return size < i32(bytes, start + 2) - 4
          ? expanded(decoder, stored, 0, size)
          : decoder.text(stored, 0, size);
    } else if ((bytes[start] & 1) != 0) {
      return decoder.text(bytes, start + 1, stop - start - 1);
    }
    return (bytes[start] & 2) != 0
        ? expanded(decoder, bytes, start + 4, stop - start - 4)
        : decoder.text(bytes, start + 4, stop - start - 4);
  }

  private static String expanded(ValueDecoder decoder, byte[] bytes, int at, int length) {
    int word = i32(bytes, at);
    UndecodableException.unless(word >= 0);
    Compression method = word >>> 30 == 0 ? Compression.PGLZ : Compression.LZ4;
    byte[] plain = method.expand(bytes, at + 4, length - 4, word & SIZE_MASK);
    return decoder.text(plain, 0, plain.length);
  }
}
