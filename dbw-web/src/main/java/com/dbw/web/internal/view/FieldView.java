package com.dbw.web.internal.view;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.render.TerminalText;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column of one row.
 *
 * @param id the same in an excerpt and in the whole, so that one can replace the other
 * @param before the old value, if it differs and no tree shows that
 * @param after the new or the only value, unless a tree shows it
 * @param more the text of the control that shows what is left out
 * @param moreHref where that is, unless it is embedded
 */
record FieldView(
    String id,
    String name,
    String type,
    boolean number,
    boolean changed,
    @Nullable ValueView before,
    @Nullable ValueView after,
    JsonTree.@Nullable Node tree,
    @Nullable String more,
    boolean embedded,
    @Nullable String moreHref) {

  /**
   * How the fields of one row are shown.
   *
   * @param inGrid whether they are cells, which have less room
   * @param wholeHref the address at which the row's values are whole
   */
  record Context(
      String id, boolean inGrid, Detail detail, Links links, @Nullable String wholeHref) {
    private static final int WIDTH = 320;
    private static final int CELL_WIDTH = 48;

    /** Describes a column. For a row that has only one state, pass that twice. */
    FieldView field(Row old, Row now, int position) {
      Column column = now.table().columns().get(position);
      Value a = old.get(position);
      Value b = now.get(position);
      boolean changed = !a.equals(b);
      int width = inGrid ? CELL_WIDTH : WIDTH;
      JsonTree tree =
          column.kind() == Column.Kind.JSON && (changed || !inGrid)
              ? JsonTree.of(a, b, detail)
              : null;
      ValueView before = null;
      ValueView after = null;
      if (tree == null && changed) {
        ValueView.Pair pair = ValueView.compare(a, b, column.kind(), width, detail);
        before = pair.before().linkedTo(links.reference(old, position));
        after = pair.after().linkedTo(links.reference(now, position));
      } else if (tree == null) {
        after =
            ValueView.of(b, column.kind(), width, detail).linkedTo(links.reference(now, position));
      }
      var cut = Stream.of(before, after).filter(value -> value != null && value.cut()).toList();
      boolean isCut = tree != null ? tree.isCut() : !cut.isEmpty();
      return new FieldView(
          id + "-" + position,
          TerminalText.escape(column.name()),
          TerminalText.escape(column.type()),
          column.kind() == Column.Kind.NUMBER,
          changed,
          before,
          after,
          tree == null ? null : tree.root(),
          isCut ? Numbers.count(Math.max(length(a), length(b)), "character") : null,
          tree == null && cut.stream().allMatch(ValueView::embedded),
          wholeHref);
    }

    private static int length(Value value) {
      return value instanceof Value.Text known
          ? known.text().codePointCount(0, known.text().length())
          : 0;
    }
  }

  /** Tells whether it needs a line of its own among short ones. */
  boolean wide() {
    return tree != null
        || (after != null
            && after.spans().stream().mapToInt(span -> span.text().length()).sum() > 48);
  }
}
