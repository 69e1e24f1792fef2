package com.dbw.render;

import com.dbw.Value;
import org.jspecify.annotations.Nullable;

/**
 * The old and the new value of a column, each cut to fit. The excerpts are chosen to include the
 * first difference, so that they never look the same.
 *
 * @param spellFrom the index from which look-alike characters are escaped, or {@link
 *     Literal#NOWHERE}
 */
record CellPair(Cell before, Cell after, int spellFrom) {
  private static final int DOTS = Literal.ELLIPSIS.length();

  static CellPair of(@Nullable Value before, @Nullable Value after, int width) {
    if (!(before instanceof Value.Text a && after instanceof Value.Text b)) {
      return new CellPair(Cell.of(before, width), Cell.of(after, width), Literal.NOWHERE);
    }
    int difference = firstDifference(a.text(), b.text());
    CellPair plain = around(a.text(), b.text(), difference, width, Literal.NOWHERE);
    return LookAlikes.match(plain.before.text(), plain.after.text())
        ? around(a.text(), b.text(), difference, width, difference)
        : plain;
  }

  private static CellPair around(String a, String b, int difference, int width, int spellFrom) {
    // The start is the best view if it shows a few characters of the difference, or if an ellipsis
    // would take more room than it saves.
    CellPair start = at(a, b, 0, width, spellFrom);
    if (start.reaches(a, b, difference + (difference <= DOTS ? 1 : DOTS))) {
      return start;
    }
    // Else give up context until both values show to their ends, but keep half of the window
    // for context as long as the difference itself shows.
    int longest = Math.max(a.length(), b.length());
    int least = Math.max(0, (width - 2 * DOTS) / 2);
    int context = Math.min(difference, Math.max(least, width - DOTS - (longest - difference)));
    while (true) {
      CellPair moved = at(a, b, boundary(a, difference - context, difference), width, spellFrom);
      if (context == 0 || moved.reaches(a, b, context > least ? longest : difference + 1)) {
        return moved;
      }
      context -= 1 + context / 32;
    }
  }

  /** Quotes both or neither, so that equal parts line up and are spelled alike. */
  private static CellPair at(String a, String b, int from, int width, int spellFrom) {
    Cell before = Cell.window(a, from, width, false, spellFrom);
    Cell after = Cell.window(b, from, width, before.form() == Cell.Form.QUOTED, spellFrom);
    if (before.form() != after.form()) {
      before = Cell.window(a, from, width, true, spellFrom);
    }
    return new CellPair(before, after, spellFrom);
  }

  private boolean reaches(String a, String b, int index) {
    return before.end() >= Math.min(index, a.length())
        && after.end() >= Math.min(index, b.length());
  }

  /** Moves an index forward, at most to a limit, until it does not split a character. */
  private static int boundary(String text, int index, int limit) {
    int i = index;
    while (i < limit
        && (Character.isLowSurrogate(text.charAt(i))
            || TerminalText.width(text.codePointAt(i)) == 0)) {
      i++;
    }
    return i;
  }

  private static int firstDifference(String a, String b) {
    int shorter = Math.min(a.length(), b.length());
    int i = 0;
    while (i < shorter && a.charAt(i) == b.charAt(i)) {
      i++;
    }
    boolean splitsPair = i > 0 && (isPair(a, i - 1) || isPair(b, i - 1));
    return splitsPair ? i - 1 : i;
  }

  private static boolean isPair(String text, int index) {
    return Character.isSupplementaryCodePoint(text.codePointAt(index));
  }
}
