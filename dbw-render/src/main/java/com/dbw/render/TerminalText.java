package com.dbw.render;

import org.jline.utils.WCWidth;

/** Which characters may reach a terminal, and how many of its cells they take. */
public final class TerminalText {
  private TerminalText() {}

  /**
   * Makes any text safe for one terminal line: control, bidirectional and invisible characters
   * become backslash escapes. All else, backslashes included, stays, so escaping twice is harmless.
   */
  public static String escape(String text) {
    if (isPrintableAscii(text, text.length())) {
      return text;
    }
    StringBuilder safe = new StringBuilder();
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (isUnsafe(c)) {
        appendEscape(safe, c);
      } else {
        safe.appendCodePoint(c);
      }
      i += Character.charCount(c);
    }
    return safe.toString();
  }

  static boolean isPrintableAscii(String text, int end) {
    for (int i = 0; i < end; i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~') {
        return false;
      }
    }
    return true;
  }

  /** Tells whether a terminal would act on a code point, or show nothing recognisable for it. */
  static boolean isUnsafe(int c) {
    if (c < 0x7f) {
      return c < ' ';
    }
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      // The ideographic space is ordinary text, and too wide to pass for a plain one.
      case Character.SPACE_SEPARATOR -> c != 0x3000;
      default -> isBlankGlyph(c);
    };
  }

  /** Unicode's default-ignorable code points outside category Cf, and the blank Braille cell. */
  private static boolean isBlankGlyph(int c) {
    return c == 0x34f
        || c == 0x115f
        || c == 0x1160
        || c == 0x17b4
        || c == 0x17b5
        || (c >= 0x180b && c <= 0x180f)
        || c == 0x2065
        || c == 0x2800
        || c == 0x3164
        || (c >= 0xfe00 && c <= 0xfe0f)
        || c == 0xffa0
        || (c >= 0xfff0 && c <= 0xfff8)
        || (c >= 0xe0000 && c <= 0xe0fff);
  }

  /** Appends a code point's escape, which is also valid in JSON for those of one {@code char}. */
  static void appendEscape(StringBuilder to, int c) {
    switch (c) {
      case '\n' -> to.append("\\n");
      case '\r' -> to.append("\\r");
      case '\t' -> to.append("\\t");
      case '\\', '\'', '"' -> to.append('\\').append((char) c);
      default -> {
        boolean basic = Character.isBmpCodePoint(c);
        to.append('\\').append(basic ? 'u' : 'U');
        for (int shift = basic ? 12 : 28; shift >= 0; shift -= 4) {
          to.append(Character.forDigit((c >> shift) & 0xf, 16));
        }
      }
    }
  }

  /** Returns the cells that a safe code point takes. */
  static int width(int c) {
    if (c < 0x300) {
      return 1;
    }
    // A flag is two regional indicators in two cells; the library gives two cells to each.
    return WCWidth.isRegionalIndicator(c) ? 1 : Math.max(0, WCWidth.wcwidth(c));
  }

  /** Returns the cells that safe text takes. */
  static int width(String text) {
    int cells = 0;
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      cells += width(c);
      i += Character.charCount(c);
    }
    return cells;
  }

  /** Returns the end of the longest run of safe text from an index that fits in some cells. */
  static int fit(String text, int from, int cells) {
    int end = from;
    for (int used = 0; end < text.length(); ) {
      int c = text.codePointAt(end);
      used += width(c);
      if (used > cells) {
        break;
      }
      end += Character.charCount(c);
    }
    return end;
  }
}
