package com.dbw.render;

import com.dbw.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lays out columns side by side, each name above its value, and wraps at the page's width. */
final class Grid {
  /** The sign and the two sides of a box. */
  static final int BOX_OVERHEAD = 3;

  private static final int MARGIN = 2;
  private static final int GAP = 3;

  /** The outline of a box. */
  enum Border {
    CHANGED("+", '-', "|"),
    /** One side is unknown, so the value may not have changed. */
    UNCERTAIN(".", '.', ":");

    private final String corner;
    private final char edge;
    private final String side;

    Border(String corner, char edge, String side) {
      this.corner = corner;
      this.edge = edge;
      this.side = side;
    }
  }

  /** A name above one value, or above two in a box; the text runs from start to end. */
  private record Slot(
      Cell name, Cell first, Cell second, @Nullable Border border, int start, int end) {}

  private final Page page;
  private final List<Slot> band = new ArrayList<>();
  private boolean boxed;
  private String sign = "";
  private Color color = Color.PLAIN;

  Grid(Page page) {
    this.page = page;
  }

  void begin(Operation.Kind kind) {
    sign = kind == Operation.Kind.INSERT ? "+" : kind == Operation.Kind.DELETE ? "-" : "";
    color = sign.isEmpty() ? Color.PLAIN : Color.of(kind);
  }

  void add(Cell name, Cell value) {
    add(name, value, value, null);
  }

  void add(Cell name, Cell first, Cell second, @Nullable Border border) {
    int width = Math.max(name.width(), Math.max(first.width(), second.width()));
    int start = MARGIN;
    if (!band.isEmpty()) {
      Slot last = band.get(band.size() - 1);
      boolean afterBox = last.border != null;
      start = last.end + (afterBox ? GAP + 1 : border != null ? GAP + MARGIN : GAP);
      if (start + width + (border != null ? 1 : 0) > page.width) {
        end();
        start = MARGIN;
      }
    }
    band.add(new Slot(name, first, second, border, start, start + width));
    boxed |= border != null;
  }

  /** Draws the columns that were added since the last wrap. */
  void end() {
    if (band.isEmpty()) {
      return;
    }
    if (boxed) {
      edges();
    }
    names();
    oldOrOnlyValues();
    if (boxed) {
      newValues();
      edges();
    }
    band.clear();
    boxed = false;
  }

  private void edges() {
    for (int i = 0; i < band.size(); i++) {
      Slot slot = band.get(i);
      if (slot.border != null) {
        page.put(slot.start - 1, Color.CHANGE, slot.border.corner);
        page.fill(Color.CHANGE, slot.border.edge, slot.end);
        page.put(slot.end, Color.CHANGE, slot.border.corner);
      }
    }
    page.endLine();
  }

  private void names() {
    for (int i = 0; i < band.size(); i++) {
      Slot slot = band.get(i);
      side(slot, slot.start - 1);
      Color nameInk = slot.border == null ? Color.FAINT : Color.BOLD;
      page.put(slot.start, nameInk, slot.name);
      page.fill(Color.FAINT, '_', slot.end);
      side(slot, slot.end);
    }
    page.endLine();
  }

  private void oldOrOnlyValues() {
    page.put(0, color, sign);
    for (int i = 0; i < band.size(); i++) {
      Slot slot = band.get(i);
      if (slot.border != null) {
        boxedValue(slot, "-", Color.OLD, slot.first);
      } else {
        Color valueColor = slot.first.form() == Cell.Form.MARKER ? Color.FAINT : color;
        page.put(slot.start, valueColor, slot.first);
      }
    }
    page.endLine();
  }

  private void newValues() {
    for (int i = 0; i < band.size(); i++) {
      Slot slot = band.get(i);
      if (slot.border != null) {
        boxedValue(slot, "+", Color.NEW, slot.second);
      }
    }
    page.endLine();
  }

  private void boxedValue(Slot slot, String valueSign, Color valueColor, Cell value) {
    page.put(slot.start - 2, valueColor, valueSign);
    side(slot, slot.start - 1);
    page.put(slot.start, valueColor, value);
    side(slot, slot.end);
  }

  private void side(Slot slot, int at) {
    if (slot.border != null) {
      page.put(at, Color.CHANGE, slot.border.side);
    }
  }
}
