package com.dbw.render;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes on their way to a stream. It passes on whole lines, and only a huge line in parts. */
class OutputBuffer {
  private static final int BATCH = 1 << 16;
  private static final int HUGE_LINE = 1 << 20;

  /** A subclass may write here itself, after {@link #reserve}. */
  byte[] bytes = new byte[256];

  int size;

  private final OutputStream stream;
  private long drained;

  OutputBuffer(OutputStream stream) {
    this.stream = stream;
  }

  /** Returns how many bytes have been written in all. */
  final long position() {
    return drained + size;
  }

  /** Tells whether what was written from a position on can still be {@link #repeat repeated}. */
  final boolean holds(long position) {
    return position >= drained;
  }

  /** Returns what was written from a position on, unless a part has been passed on. */
  final byte @Nullable [] since(long position) {
    return holds(position) ? Arrays.copyOfRange(bytes, (int) (position - drained), size) : null;
  }

  final void repeat(long from, long to) {
    int length = (int) (to - from);
    reserve(length);
    System.arraycopy(bytes, (int) (from - drained), bytes, size, length);
    size += length;
  }

  final void raw(byte[] more) {
    reserve(more.length);
    System.arraycopy(more, 0, bytes, size, more.length);
    size += more.length;
  }

  final void raw(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
  }

  @SuppressWarnings("deprecation") // It drops the high bytes, which ASCII does not have.
  final void raw(String ascii) {
    int length = ascii.length();
    reserve(length);
    ascii.getBytes(0, length, bytes, size);
    size += length;
  }

  final void fill(char ascii, int count) {
    reserve(count);
    byte[] to = bytes;
    int end = size + count;
    for (int at = size; at < end; at++) {
      to[at] = (byte) ascii;
    }
    size = end;
  }

  void endLine() {
    raw('\n');
    if (size >= BATCH) {
      drain();
    }
  }

  void flush() {
    drain();
    try {
      stream.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  final void reserve(int length) {
    if (size + length > bytes.length) {
      grow(length);
    }
  }

  /** Apart, so that {@link #reserve} is small enough for the first compiler to inline. */
  private void grow(int length) {
    bytes = Arrays.copyOf(bytes, 2 * (size + length));
  }

  final void drainIfHuge() {
    if (size >= HUGE_LINE) {
      drain();
    }
  }

  private void drain() {
    int length = size;
    drained += length;
    size = 0;
    try {
      if (length > 0) {
        stream.write(bytes, 0, length);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
