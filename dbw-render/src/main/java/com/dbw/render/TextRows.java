package com.dbw.render;

import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.internal.text.Words;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows below their columns' names. Lines are not wrapped: a pager can scroll them. */
final class TextRows implements RowsFormat {
  /** The first rows decide the widths. A wider value of a later one pushes its line aside. */
  private static final int MEASURED = 1000;

  private static final int GAP = 3;

  private final LineBuffer lines;
  private final boolean colored;
  private final ValueWidth valueWidth;
  private final List<List<Cell>> waiting = new ArrayList<>();
  private int[] widths = {};
  private @Nullable Row first;
  private long count;

  TextRows(OutputStream stream, Style style) {
    this.lines = new LineBuffer(stream);
    this.colored = style.color();
    this.valueWidth = new ValueWidth(style, Integer.MAX_VALUE / 2);
  }

  @Override
  public void row(Row row) {
    first = count++ == 0 ? row : first;
    waiting.add(row.values().stream().map(value -> Cell.of(value, valueWidth.of(value))).toList());
    if (count == MEASURED) {
      header(row.table());
    }
    if (count >= MEASURED) {
      drawWaiting();
    }
  }

  @Override
  public void finish(Table table) {
    if (count == 1 && first != null) {
      whole(first);
    } else {
      if (count < MEASURED) {
        header(table);
      }
      drawWaiting();
      Color.FAINT.write(lines.text, "(" + Words.count(count, "row") + ")", colored);
      lines.endLine();
    }
    lines.flush();
  }

  private void whole(Row row) {
    List<Cell> names = names(row.table());
    int width = names.stream().mapToInt(Cell::width).max().orElse(0) + GAP;
    for (int i = 0; i < names.size(); i++) {
      Value value = row.get(i);
      Color.FAINT.write(lines.text, names.get(i).text(), colored);
      lines.text.append(" ".repeat(width - names.get(i).width()));
      Literal.write(lines, value, false, Literal.NOWHERE);
      lines.endLine();
    }
  }

  private void header(Table table) {
    List<Cell> names = names(table);
    widths = names.stream().mapToInt(Cell::width).toArray();
    for (List<Cell> cells : waiting) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], cells.get(i).width());
      }
    }
    for (int i = 0; i < widths.length; i++) {
      String name = names.get(i).text() + "_".repeat(widths[i] - names.get(i).width());
      Color.FAINT.write(lines.text.append(" ".repeat(i > 0 ? GAP : 0)), name, colored);
    }
    lines.endLine();
  }

  private void drawWaiting() {
    for (List<Cell> cells : waiting) {
      int padding = 0;
      for (int i = 0; i < cells.size(); i++) {
        Cell cell = cells.get(i);
        Color color = cell.form() == Cell.Form.MARKER ? Color.FAINT : Color.PLAIN;
        color.write(lines.text.append(" ".repeat(padding)), cell.text(), colored);
        padding = GAP + Math.max(0, widths[i] - cell.width());
      }
      lines.endLine();
    }
    waiting.clear();
  }

  private static List<Cell> names(Table table) {
    return List.of(new Labels(table, Integer.MAX_VALUE / 2).columns);
  }
}
