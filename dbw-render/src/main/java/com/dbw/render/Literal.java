package com.dbw.render;

import com.dbw.Value;

/**
 * How a value is spelled for people. Bare text is literal, backslashes included. Text that could be
 * misread is put in single quotes, and only there does a backslash start an escape.
 */
final class Literal {
  static final String ELLIPSIS = "...";

  /** Stands for the side of a JSON change on which the path does not exist. */
  static final String ABSENT = "<absent>";

  /** The index to pass when no look-alike characters need spelling out. */
  static final int NOWHERE = -100;

  private static final String NULL = "NULL";
  private static final String UNKNOWN = "<unknown>";
  private static final String MASKED = "<masked>";
  private static final String MASKED_CHANGED = "<masked: new>";
  private static final int SPELLED_OUT_CHARS = 4;

  private Literal() {}

  static String marker(Value.Absent value) {
    return switch (value) {
      case NULL -> NULL;
      case UNKNOWN, UNNEEDED -> UNKNOWN;
      case MASKED -> MASKED;
      case MASKED_CHANGED -> MASKED_CHANGED;
    };
  }

  /** Tells whether the text from an index on needs quotes, judging by its ends alone. */
  static boolean isMisleading(String text, int from) {
    if (from == text.length()) {
      return true;
    }
    char first = text.charAt(from);
    char last = text.charAt(text.length() - 1);
    return first == '\''
        || (from == 0 && isSpace(first))
        || isSpace(last)
        || (first == '.' && text.startsWith(ELLIPSIS, from))
        || (last == '.' && text.endsWith(ELLIPSIS))
        || ((last == 'L' || last == '>') && isMarker(text));
  }

  /**
   * Tells whether a code point can only be shown as an escape.
   *
   * @param spellFrom the index from which a few characters are escaped unless they are ASCII
   * @param first whether it comes first, where a combining mark would sit on the layout
   */
  static boolean needsEscape(int c, int index, int spellFrom, boolean first) {
    return c <= '~'
        ? c < ' '
        : TerminalText.isUnsafe(c)
            || (index >= spellFrom && index < spellFrom + SPELLED_OUT_CHARS)
            || (first && TerminalText.width(c) == 0);
  }

  static boolean isQuoting(int c) {
    return c == '\\' || c == '\'';
  }

  /**
   * Writes a value of any length in full.
   *
   * @param inList whether it needs quotes to stay one item among others
   */
  static void write(LineBuffer out, Value value, boolean inList, int spellFrom) {
    if (value instanceof Value.Absent absent) {
      out.text.append(marker(absent));
      return;
    }
    String text = value.asString();
    if (!needsQuotes(text, inList, spellFrom)) {
      out.append(text, 0, text.length());
      return;
    }
    out.text.append('\'');
    int start = 0;
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      int next = i + Character.charCount(c);
      if (isQuoting(c) || needsEscape(c, i, spellFrom, i == 0)) {
        out.append(text, start, i);
        TerminalText.appendEscape(out.text, c);
        start = next;
      }
      i = next;
    }
    out.append(text, start, text.length());
    out.text.append('\'');
  }

  private static boolean needsQuotes(String text, boolean inList, int spellFrom) {
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if ((inList && (c == ' ' || c == ',' || c == '|')) || needsEscape(c, i, spellFrom, i == 0)) {
        return true;
      }
      i += Character.charCount(c);
    }
    return isMisleading(text, 0);
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == 0x3000;
  }

  private static boolean isMarker(String text) {
    return switch (text) {
      case NULL, UNKNOWN, MASKED, MASKED_CHANGED, ABSENT -> true;
      default -> false;
    };
  }
}
