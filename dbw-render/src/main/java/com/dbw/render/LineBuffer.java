package com.dbw.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** A buffer that passes whole lines to a stream, and only a huge line in pieces. */
final class LineBuffer {
  private static final int BATCH = 1 << 15;
  private static final int HUGE_LINE = 1 << 20;

  /** What has not been passed on yet. Formats append to it directly. */
  final StringBuilder text = new StringBuilder();

  private final OutputStream stream;

  LineBuffer(OutputStream stream) {
    this.stream = stream;
  }

  void endLine() {
    text.append('\n');
    if (text.length() >= BATCH) {
      drain();
    }
  }

  /** Appends a substring of any length without holding a second copy of it. */
  void append(String source, int from, int to) {
    int start = from;
    do {
      int end = to - start > BATCH ? start + BATCH : to;
      if (end < to && Character.isLowSurrogate(source.charAt(end))) {
        end++;
      }
      // A substring is copied in bulk, whereas append(source, start, end) goes char by char.
      String piece = source.substring(start, end);
      text.append(piece);
      if (text.length() >= HUGE_LINE) {
        drain();
      }
      start = end;
    } while (start < to);
  }

  void flush() {
    drain();
    try {
      stream.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void drain() {
    if (text.length() == 0) {
      return;
    }
    byte[] bytes = text.toString().getBytes(UTF_8);
    text.setLength(0);
    try {
      stream.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
