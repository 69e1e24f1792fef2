package com.dbw.web.internal.view;

import com.dbw.render.TerminalText;
import com.dbw.web.internal.view.WordDiff.Range;
import java.util.ArrayList;
import java.util.List;

/** Splits a text into spans: changed, invisible, and left out for length. */
final class Excerpt {
  /** A report embeds what it leaves out, unless the value is longer than this. */
  private static final int MOST_EMBEDDED = 1_000_000;

  private final String text;
  private final int width;
  private final Detail detail;
  private final boolean spellsOut;
  private final List<Span> spans = new ArrayList<>();
  private int room;
  private boolean cut;

  /**
   * A run of characters that look alike.
   *
   * @param escape whether the text is the escape of a character that would be invisible
   * @param folded whether it shows only when the reader asks for the whole value
   * @param ellipsis whether it stands for what is left out
   */
  record Span(String text, boolean changed, boolean escape, boolean folded, boolean ellipsis) {}

  /**
   * Splits a text.
   *
   * @param spellsOut whether changed characters beyond ASCII are escaped, to tell look-alikes apart
   */
  Excerpt(String text, List<Range> changes, int width, Detail detail, boolean spellsOut) {
    this.text = text;
    this.width = detail == Detail.WHOLE ? Integer.MAX_VALUE / 2 : width;
    this.detail = detail;
    this.spellsOut = spellsOut;
    this.room = 2 * this.width;
    int context = this.width / 4;
    int at = 0;
    for (int i = 0; i < changes.size() && room > 0; i++) {
      Range change = changes.get(i);
      add(at, change.start(), false, i == 0 ? 0 : context, context);
      add(change.start(), change.end(), true, this.width, 0);
      at = change.end();
    }
    if (room > 0) {
      add(at, text.length(), false, changes.isEmpty() ? this.width : context, 0);
    } else if (at < text.length()) {
      ellipsis();
      for (Range change : changes) {
        if (change.start() >= at) {
          fold(at, change.start(), false);
          fold(change.start(), change.end(), true);
          at = change.end();
        }
      }
      fold(at, text.length(), false);
    }
  }

  List<Span> spans() {
    return spans;
  }

  /** Tells whether anything is left out. */
  boolean isCut() {
    return cut;
  }

  /** Tells whether what is left out is among the spans. */
  boolean isEmbedded() {
    return detail == Detail.FOLDED && text.length() <= MOST_EMBEDDED;
  }

  /** Adds a range, and of a long one only some characters at its start and at its end. */
  private void add(int start, int end, boolean changed, int head, int tail) {
    if (text.length() <= width || end - start <= (long) head + tail + width / 8) {
      split(start, end, changed, false);
      return;
    }
    int headEnd = head == 0 ? start : cutNear(start + head, -1);
    int tailStart = tail == 0 ? end : cutNear(end - tail, 1);
    split(start, headEnd, changed, false);
    ellipsis();
    fold(headEnd, tailStart, changed);
    split(tailStart, end, changed, false);
  }

  /** Moves a cut to a space that is near, or else so that it splits no character. */
  private int cutNear(int index, int direction) {
    for (int i = 0; i < width / 24; i++) {
      if (text.charAt(index + i * direction) == ' ') {
        return index + i * direction;
      }
    }
    return index < text.length() && Character.isLowSurrogate(text.charAt(index))
        ? index + 1
        : index;
  }

  private void ellipsis() {
    cut = true;
    spans.add(new Span("…", false, false, false, true));
  }

  private void fold(int start, int end, boolean changed) {
    if (isEmbedded()) {
      split(start, end, changed, true);
    }
  }

  private void split(int start, int end, boolean changed, boolean folded) {
    room -= folded ? 0 : end - start;
    int plain = start;
    for (int i = start; i < end; ) {
      int c = text.codePointAt(i);
      int next = i + Character.charCount(c);
      String escape = escape(c, changed, i);
      if (!escape.isEmpty()) {
        plain(plain, i, changed, folded);
        spans.add(new Span(escape, changed, true, folded, false));
        plain = c == '\n' ? i : next;
      }
      i = next;
    }
    plain(plain, end, changed, folded);
  }

  /** Returns nothing for a character that can be shown as it is. */
  private String escape(int c, boolean changed, int index) {
    boolean atAnEnd = index == 0 || index == text.length() - 1;
    if (c == ' ') {
      return atAnEnd ? "␣" : "";
    } else if ((c > ' ' && c <= '~') || ((c == '\n' || c == '\t') && !changed && !atAnEnd)) {
      return "";
    } else if (changed && spellsOut && c > '~') {
      return (Character.isBmpCodePoint(c) ? "\\u%04x" : "\\U%08x").formatted(c);
    }
    String character = Character.toString(c);
    String safe = TerminalText.escape(character);
    return safe.equals(character) ? "" : safe;
  }

  private void plain(int start, int end, boolean changed, boolean folded) {
    if (start < end) {
      spans.add(new Span(text.substring(start, end), changed, false, folded, false));
    }
  }
}
