package com.dbw.render;

import static com.dbw.render.Literal.ELLIPSIS;

import com.dbw.Value;
import org.jspecify.annotations.Nullable;

/**
 * A value, or an excerpt of it, ready for the terminal. Making one never reads the whole value.
 *
 * @param width in terminal cells
 * @param end the index in the value at which the excerpt ends
 * @param cut whether anything is left out, before the excerpt or after it
 * @param ascii whether the text is known to be ASCII, which needs no encoding
 */
record Cell(String text, int width, int end, boolean cut, Form form, boolean ascii) {
  /** More marks on one letter than any script needs; the rest count towards the width. */
  private static final int MOST_MARKS = 4;

  enum Form {
    BARE,
    QUOTED,
    MARKER
  }

  /** Shows a value from its start; null is a JSON path that does not exist. */
  static Cell of(@Nullable Value value, int width) {
    if (value instanceof Value.Text text) {
      return window(text.text(), 0, width, false, Literal.NOWHERE);
    }
    String marker = value == null ? Literal.ABSENT : Literal.marker((Value.Absent) value);
    return new Cell(marker, marker.length(), 0, false, Form.MARKER, true);
  }

  /** Shows a name, which is escaped but never quoted. */
  static Cell label(String name, int width) {
    String safe = TerminalText.escape(name);
    boolean cut = TerminalText.fit(safe, 0, width) < safe.length();
    if (cut) {
      safe = safe.substring(0, TerminalText.fit(safe, 0, width - ELLIPSIS.length())) + ELLIPSIS;
    }
    boolean ascii = TerminalText.isPrintableAscii(safe, safe.length());
    return new Cell(safe, TerminalText.width(safe), 0, cut, Form.BARE, ascii);
  }

  /**
   * Shows text from an index on. The first character is shown whatever the width, which takes up to
   * 17 cells: two ellipses, a quote and the longest escape.
   */
  static Cell window(String text, int from, int width, boolean quote, int spellFrom) {
    boolean quoted = quote || Literal.isMisleading(text, from);
    int length = text.length();
    if (from == 0 && !quoted && TerminalText.isPrintableAscii(text, Math.min(length, width + 1))) {
      if (length <= width) {
        return new Cell(text, length, length, false, Form.BARE, true);
      }
      int end = width - ELLIPSIS.length();
      if (end > 0) {
        return new Cell(text.substring(0, end).concat(ELLIPSIS), width, end, true, Form.BARE, true);
      }
    }
    return measured(text, from, width, quoted, spellFrom);
  }

  private static Cell measured(String text, int from, int width, boolean quoted, int spellFrom) {
    StringBuilder shown = new StringBuilder(from > 0 ? ELLIPSIS : "").append(quoted ? "'" : "");
    String closing = quoted ? "'" : "";
    Form form = quoted ? Form.QUOTED : Form.BARE;
    int used = shown.length();
    // The last place at which the text can be cut.
    int keptEnd = from;
    int keptLength = 0;
    int keptWidth = 0;
    int marks = 0;
    int i = from;
    while (i < text.length()) {
      int c = text.codePointAt(i);
      int cells;
      boolean needed = Literal.needsEscape(c, i, spellFrom, i == from || marks >= MOST_MARKS);
      if (needed && !quoted) {
        return measured(text, from, width, true, spellFrom);
      } else if (needed || (quoted && Literal.isQuoting(c))) {
        int before = shown.length();
        TerminalText.appendEscape(shown, c);
        cells = shown.length() - before;
      } else {
        shown.appendCodePoint(c);
        cells = TerminalText.width(c);
      }
      marks = cells == 0 ? marks + 1 : 0;
      used += cells;
      boolean keep = i == from || used + ELLIPSIS.length() <= width || (cells == 0 && keptEnd == i);
      i += Character.charCount(c);
      if (keep) {
        keptEnd = i;
        keptLength = shown.length();
        keptWidth = used + ELLIPSIS.length();
      } else if (used + closing.length() > Math.max(width, keptWidth)) {
        shown.setLength(keptLength);
        return new Cell(shown.append(ELLIPSIS).toString(), keptWidth, keptEnd, true, form, false);
      }
    }
    return new Cell(
        shown.append(closing).toString(), used + closing.length(), i, from > 0, form, false);
  }
}
