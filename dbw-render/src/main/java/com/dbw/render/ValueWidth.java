package com.dbw.render;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.dbw.Value;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Where values are cut. A part of a timestamp or a UUID says nothing, so they stay whole unless the
 * user has asked for less than the default width.
 */
final class ValueWidth {
  private static final byte[] UUID = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".getBytes(ISO_8859_1);
  private static final byte[] TIMESTAMP_START = "xxxx-xx-xx?xx:xx".getBytes(ISO_8859_1);

  /** With nanoseconds, an offset and JSON's quotes. A region in brackets may double it. */
  private static final int LONGEST_TIMESTAMP = 40;

  private final int usual;
  private final int most;

  /** No value gets more than {@code room}. */
  ValueWidth(Style style, int room) {
    this.usual = Math.max(1, Math.min(style.columnWidth(), room));
    this.most = style.columnWidth() < Style.plain().columnWidth() ? usual : room;
  }

  int of(@Nullable Value value) {
    if (!(value instanceof Value.Text known) || known.text().length() <= usual) {
      return usual;
    }
    String text = known.text();
    int quote = text.charAt(0) == '"' ? 1 : 0;
    boolean isWhole =
        (text.length() == UUID.length + 2 * quote && hasShape(text, quote, UUID))
            || (text.length() <= (text.endsWith("]") ? 2 : 1) * LONGEST_TIMESTAMP
                && hasShape(text, quote, TIMESTAMP_START));
    return isWhole ? Math.min(text.length(), most) : usual;
  }

  /** In a shape, x is a hex digit and ? any character. */
  private static boolean hasShape(String text, int from, byte[] shape) {
    byte[] found =
        text.getBytes(ISO_8859_1); // one bulk copy, in place of a call for each character
    boolean fits = found.length >= from + shape.length;
    for (int i = 0; fits && i < shape.length; i++) {
      byte wanted = shape[i];
      byte next = found[from + i];
      fits = wanted == 'x' ? HexFormat.isHexDigit(next) : wanted == '?' || wanted == next;
    }
    return fits;
  }
}
