package com.dbw.render;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Draws the columns of a changed row, and below them whatever they had no room for. */
final class RowView {
  /** A column to show in full; it has two values if it changed. */
  private record Cut(Cell name, Value first, @Nullable Value second, int spellFrom) {}

  private final Page page;
  private final Grid grid;
  private final ValueWidth widths;
  private final boolean verbose;
  private final List<String> notes = new ArrayList<>();
  private final List<Cut> cuts = new ArrayList<>();

  RowView(Page page, Style style) {
    this.page = page;
    this.grid = new Grid(page);
    this.widths = new ValueWidth(style, labelWidth());
    this.verbose = style.verboseDiff();
  }

  /** Returns the most cells that a column can take. */
  int labelWidth() {
    return page.width - Grid.BOX_OVERHEAD;
  }

  void draw(Operation operation, Row row, Labels labels) {
    notes.clear();
    cuts.clear();
    Row before = operation.before();
    boolean idle = operation.kind() == Operation.Kind.UPDATE && before != null;
    grid.begin(operation.kind());
    for (int i = 0; i < labels.columns.length; i++) {
      Cell name = labels.columns[i];
      Value value = row.get(i);
      Value old = before == null ? value : before.get(i);
      boolean uncertain = old.isUnknown() || value.isUnknown();
      if (old == value || old.equals(value)) {
        single(name, value);
        idle &= !uncertain;
      } else {
        idle = false;
        if (!paths(operation.table().columns().get(i), name, old, value)) {
          pair(name, old, value, uncertain ? Grid.Border.UNCERTAIN : Grid.Border.CHANGED);
        }
      }
    }
    grid.end();
    if (idle) {
      notes.add("No value shown here changed.");
    }
    for (String note : notes) {
      page.paragraph(Color.FAINT, "  ", "  ", note);
    }
    for (Cut cut : cuts) {
      inFull(cut, operation.kind());
    }
  }

  private void single(Cell name, Value value) {
    Cell cell = Cell.of(value, widths.of(value));
    grid.add(name, cell);
    if (verbose && cell.cut()) {
      cuts.add(new Cut(name, value, null, Literal.NOWHERE));
    }
  }

  private void pair(Cell name, Value old, Value value, Grid.Border border) {
    CellPair pair = cells(old, value);
    grid.add(name, pair.before(), pair.after(), border);
    if (verbose && (pair.before().cut() || pair.after().cut())) {
      cuts.add(new Cut(name, old, value, pair.spellFrom()));
    }
  }

  private CellPair cells(@Nullable Value old, @Nullable Value value) {
    return CellPair.of(old, value, Math.max(widths.of(old), widths.of(value)));
  }

  /** Shows a change inside JSON as one box per path, if it can be. */
  private boolean paths(Column column, Cell name, Value old, Value value) {
    if (!(column.kind() == Column.Kind.JSON
        && old instanceof Value.Text a
        && value instanceof Value.Text b)) {
      return false;
    }
    JsonDiff diff = JsonDiff.of(a.text(), b.text());
    if (diff.changes().isEmpty()) {
      return false;
    }
    for (JsonDiff.Change change : diff.changes()) {
      CellPair pair = cells(change.before(), change.after());
      Cell path = Cell.label(column.name() + change.path(), labelWidth());
      grid.add(path, pair.before(), pair.after(), Grid.Border.CHANGED);
    }
    if (diff.omitted() > 0) {
      String paths = diff.omitted() == 1 ? " more path" : " more paths";
      notes.add(name.text() + " changed at " + diff.omitted() + paths + ".");
    }
    if (verbose) {
      cuts.add(new Cut(name, old, value, cells(old, value).spellFrom()));
    }
    return true;
  }

  private void inFull(Cut cut, Operation.Kind kind) {
    page.paragraph(Color.FAINT, "  ", "  ", cut.name.text() + ":");
    if (cut.second != null) {
      inFull(Color.OLD, "  - ", cut.first, cut.spellFrom);
      inFull(Color.NEW, "  + ", cut.second, cut.spellFrom);
    } else if (kind == Operation.Kind.UPDATE) {
      inFull(Color.PLAIN, "    ", cut.first, cut.spellFrom);
    } else {
      inFull(
          Color.of(kind),
          kind == Operation.Kind.INSERT ? "  + " : "  - ",
          cut.first,
          cut.spellFrom);
    }
  }

  private void inFull(Color color, String margin, Value value, int spellFrom) {
    page.put(0, color, margin);
    Literal.write(page.lines, value, false, spellFrom);
    page.endLine();
  }
}
