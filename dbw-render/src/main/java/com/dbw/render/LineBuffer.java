package com.dbw.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;

/** Lines of text on their way to a stream, in UTF-8. */
final class LineBuffer extends OutputBuffer {
  private static final int PIECE = 1 << 15;

  /** The end of the line, which is not encoded yet. Write bytes only while it is empty. */
  final StringBuilder text = new StringBuilder();

  LineBuffer(OutputStream stream) {
    super(stream);
  }

  @Override
  void endLine() {
    encode();
    super.endLine();
  }

  /** Appends a substring of any length without holding a second copy of it. */
  void append(String source, int from, int to) {
    int start = from;
    do {
      int end = to - start > PIECE ? start + PIECE : to;
      if (end < to && Character.isLowSurrogate(source.charAt(end))) {
        end++;
      }
      // A substring is copied in bulk, whereas append(source, start, end) goes char by char.
      String piece = source.substring(start, end);
      text.append(piece);
      if (text.length() >= PIECE) {
        encode();
        drainIfHuge();
      }
      start = end;
    } while (start < to);
  }

  @Override
  void flush() {
    encode();
    super.flush();
  }

  private void encode() {
    if (text.length() > 0) {
      raw(text.toString().getBytes(UTF_8));
      text.setLength(0);
    }
  }
}
