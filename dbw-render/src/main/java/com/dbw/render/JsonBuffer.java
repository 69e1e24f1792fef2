package com.dbw.render;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * JSON on its way to a stream, as bytes, so that each character is looked at once. Its strings are
 * also safe to print on a terminal. Only a huge line reaches the stream in parts.
 */
final class JsonBuffer {
  private static final int BATCH = 1 << 16;
  private static final int HUGE_LINE = 1 << 20;
  private static final int SLICE = 1 << 15;
  private static final int LONGEST_ESCAPE = 6;

  private final OutputStream stream;
  private final StringBuilder escape = new StringBuilder();
  private byte[] bytes = new byte[256];
  private int size;
  private long drained;

  JsonBuffer(OutputStream stream) {
    this.stream = stream;
  }

  /** Returns a short string, or null, as JSON. */
  static String quote(@Nullable String text) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    JsonBuffer buffer = new JsonBuffer(json);
    buffer.string(text);
    buffer.drain();
    return json.toString(UTF_8);
  }

  /** Returns how many bytes have been written in all. */
  long position() {
    return drained + size;
  }

  /** Tells whether what was written from a position on can still be {@link #repeat repeated}. */
  boolean holds(long position) {
    return position >= drained;
  }

  void repeat(long from, long to) {
    int length = (int) (to - from);
    reserve(length);
    System.arraycopy(bytes, (int) (from - drained), bytes, size, length);
    size += length;
  }

  void raw(byte[] json) {
    reserve(json.length);
    System.arraycopy(json, 0, bytes, size, json.length);
    size += json.length;
  }

  void raw(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
  }

  @SuppressWarnings("deprecation") // It drops the high bytes, which ASCII does not have.
  void raw(String ascii) {
    reserve(ascii.length());
    ascii.getBytes(0, ascii.length(), bytes, size);
    size += ascii.length();
  }

  /** Writes a string of any length, or null. */
  void string(@Nullable String text) {
    if (text == null) {
      raw("null");
      return;
    }
    raw('"');
    for (int from = 0, to; from < text.length(); from = to) {
      to = Math.min(text.length(), from + SLICE);
      if (to < text.length() && Character.isHighSurrogate(text.charAt(to - 1))) {
        to--;
      }
      encode(text.substring(from, to));
      if (size >= HUGE_LINE) {
        drain();
      }
    }
    raw('"');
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

  /**
   * Goes through the text's Latin-1 bytes, which the JDK gives in one bulk copy. There a question
   * mark stands for each code point that Latin-1 lacks.
   */
  private void encode(String text) {
    byte[] from = text.getBytes(ISO_8859_1);
    reserve(text.length() * LONGEST_ESCAPE);
    byte[] to = bytes;
    int at = size;
    int pairs = 0;
    for (int i = 0; i < from.length; i++) {
      byte next = from[i];
      if (next == '"' || next == '\\') {
        to[at++] = '\\';
      } else if (next < ' ' || next > '~' || next == '?') {
        int point = text.codePointAt(i + pairs);
        pairs += Character.charCount(point) - 1;
        at = encodeOther(point, at);
        continue;
      }
      to[at++] = next;
    }
    size = at;
  }

  private int encodeOther(int point, int start) {
    int at = start;
    if (TerminalText.isUnsafe(point)) {
      escape.setLength(0);
      for (char unit : Character.toChars(point)) {
        TerminalText.appendEscape(escape, unit);
      }
      for (int i = 0; i < escape.length(); i++) {
        bytes[at++] = (byte) escape.charAt(i);
      }
      return at;
    }
    byte[] encoded = Character.toString(point).getBytes(UTF_8);
    System.arraycopy(encoded, 0, bytes, at, encoded.length);
    return at + encoded.length;
  }

  private void reserve(int length) {
    if (size + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (size + length));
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
