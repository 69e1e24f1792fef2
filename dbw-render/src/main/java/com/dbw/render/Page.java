package com.dbw.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;

/** Lines of a fixed greatest width, made of text that is already safe for a terminal. */
final class Page {
  static final String SEPARATOR = " | ";

  /** The least width: that of a box around the shortest excerpt which can show any difference. */
  private static final int LEAST_WIDTH = 20;

  /** Keeps an absurd setting from filling memory with rules. */
  private static final int MOST_WIDTH = 100_000;

  final LineBuffer lines;
  final int width;
  private final boolean colored;
  private int column;

  Page(OutputStream stream, Style style) {
    this.lines = new LineBuffer(stream);
    this.width = Math.min(MOST_WIDTH, Math.max(LEAST_WIDTH, style.rowWidth()));
    this.colored = style.color();
  }

  /** Writes a cell at a column that the line has not passed. */
  void put(int at, Color color, Cell cell) {
    if (cell.ascii()) {
      put(at, color, cell.text());
    } else {
      put(at, color, cell.text(), cell.width());
    }
  }

  /** Writes ASCII at a column that the line has not passed. */
  void put(int at, Color color, String ascii) {
    begin(at, color);
    lines.raw(ascii);
    end(at + ascii.length(), color);
  }

  private void put(int at, Color color, String text, int cells) {
    begin(at, color);
    lines.raw(text.getBytes(UTF_8));
    end(at + cells, color);
  }

  /** Repeats an ASCII character up to a column. */
  void fill(Color color, char c, int end) {
    if (end > column) {
      begin(column, color);
      lines.fill(c, end - column);
      end(end, color);
    }
  }

  private void begin(int at, Color color) {
    if (at > column) {
      lines.fill(' ', at - column);
    }
    if (colored && color != Color.PLAIN) {
      lines.raw(color.code);
    }
  }

  private void end(int at, Color color) {
    if (colored && color != Color.PLAIN) {
      lines.raw(Color.RESET);
    }
    column = at;
  }

  void endLine() {
    lines.endLine();
    column = 0;
  }

  /** Writes a line of one character across the page, with a caption near its start. */
  void rule(Color color, char c, String caption) {
    if (caption.isEmpty()) {
      fill(color, c, width);
      endLine();
      return;
    }
    String margin = c + " ";
    for (int from = 0; from < caption.length(); ) {
      from = piece(color, margin, caption, from);
      if (column + 1 < width) {
        put(column, Color.PLAIN, " ");
        fill(color, c, width);
      }
      endLine();
    }
  }

  /** Writes text on as many lines as it needs, each after an ASCII margin. */
  void paragraph(Color color, String firstMargin, String laterMargin, String text) {
    int from = 0;
    do {
      from = piece(color, from == 0 ? firstMargin : laterMargin, text, from);
      endLine();
    } while (from < text.length());
  }

  /**
   * Writes what fits on one line, ending at a separator, else at a space, else anywhere. Returns
   * the index at which the next line starts.
   */
  private int piece(Color color, String margin, String text, int from) {
    int room = width - margin.length();
    int rest = text.length() - from;
    put(0, color, margin);
    if (from == 0 && rest <= room && TerminalText.isPrintableAscii(text, rest)) {
      put(column, color, text);
      return rest;
    }
    int end = TerminalText.fit(text, from, room);
    int next = end;
    if (end < text.length()) {
      String ahead = text.substring(from, Math.min(text.length(), end + SEPARATOR.length()));
      int separator = ahead.lastIndexOf(SEPARATOR, end - from);
      int space = ahead.lastIndexOf(' ', end - from);
      if (separator > 0 || space > 0) {
        end = from + (separator > 0 ? separator : space);
        next = end + (separator > 0 ? SEPARATOR.length() : 1);
      }
    }
    String piece = text.substring(from, end);
    put(column, color, piece, TerminalText.width(piece));
    return next;
  }
}
