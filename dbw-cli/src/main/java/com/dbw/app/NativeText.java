package com.dbw.app;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;

/**
 * Converts between the system's bytes and strings without loss.
 *
 * <p>Java replaces each byte that the locale's encoding cannot decode with U+FFFD. Here such a byte
 * becomes an <em>escape</em>, the unpaired surrogate U+DC00 plus the byte, as in Python's
 * surrogateescape. In UTF-8, the Latin-1 name {@code 5A 6F EB} is "Zo" and U+DCEB.
 */
final class NativeText {
  /** The encoding in which the JVM reads arguments and file names. */
  static final Charset CHARSET = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private static final int ESCAPE = 0xDC00;

  private NativeText() {}

  static String decode(byte[] bytes) {
    CharsetDecoder decoder = CHARSET.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(2 * bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (ESCAPE + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  static byte[] encode(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int c : text.codePoints().toArray()) {
      bytes.writeBytes(
          isEscape(c) ? new byte[] {(byte) c} : Character.toString(c).getBytes(CHARSET));
    }
    return bytes.toByteArray();
  }

  /** Tells whether a string stands for bytes that are not text in this locale. */
  static boolean hasEscapes(String text) {
    return text.codePoints().anyMatch(NativeText::isEscape);
  }

  /** Tells whether Java has lost bytes of a string that it decoded itself. */
  static boolean isGarbled(String text) {
    return text.indexOf('\uFFFD') >= 0;
  }

  /** Like {@link Path#of}, for a name that may have escapes. */
  static Path path(String name) {
    if (!hasEscapes(name)) {
      return Path.of(name);
    }
    // A URI is the only way to give a path its bytes.
    StringBuilder uri = new StringBuilder("file:///");
    for (byte b : encode(name.replaceAll("^/+|(?<=/)/+", ""))) {
      uri.append(b == '/' ? "/" : "%%%02X".formatted(b));
    }
    Path absolute = Path.of(URI.create(uri.toString()));
    return name.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
  }

  private static boolean isEscape(int codePoint) {
    return (codePoint & ~0xFF) == ESCAPE;
  }
}
