package com.dbw.render;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** JSON on its way to a stream. Its strings are also safe to print on a terminal. */
final class JsonBuffer extends OutputBuffer {
  private static final int SLICE = 1 << 15;
  private static final int LONGEST_ESCAPE = 6;

  private final StringBuilder escape = new StringBuilder();

  JsonBuffer(OutputStream stream) {
    super(stream);
  }

  /** Returns a short string, or null, as JSON. */
  static String quote(@Nullable String text) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    JsonBuffer buffer = new JsonBuffer(json);
    buffer.string(text);
    buffer.flush();
    return json.toString(UTF_8);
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
      drainIfHuge();
    }
    raw('"');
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
}
