package com.dbw.web.internal.view;

import com.dbw.Column;
import com.dbw.Value;
import com.dbw.render.LookAlikes;
import com.dbw.web.internal.view.WordDiff.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One value.
 *
 * @param marker a word in place of the text, such as NULL. It looks unlike any text
 * @param cut whether a part is left out
 * @param embedded whether that part is among the spans
 * @param href the row that it refers to
 */
record ValueView(
    List<Excerpt.Span> spans,
    @Nullable String marker,
    boolean cut,
    boolean embedded,
    @Nullable String href) {
  private static final int MOST_LOOK_ALIKE_CHARS = 10_000;

  /** An old and a new value. */
  record Pair(ValueView before, ValueView after) {}

  static ValueView of(Value value, Column.Kind kind, int width, Detail detail) {
    return of(spelled(value, kind), List.of(), width, detail, false);
  }

  static Pair compare(Value before, Value after, Column.Kind kind, int width, Detail detail) {
    if (before == Value.Absent.MASKED_CHANGED && after == Value.Absent.MASKED) {
      return compare(after, before, kind, width, detail); // an update, read backwards
    }
    Value old = spelled(before, kind);
    Value now = spelled(after, kind);
    if (!(old instanceof Value.Text a && now instanceof Value.Text b)) {
      return new Pair(of(before, kind, width, detail), of(after, kind, width, detail));
    }
    WordDiff diff =
        kind == Column.Kind.NUMBER
            ? WordDiff.whole(a.text(), b.text())
            : WordDiff.of(a.text(), b.text());
    boolean alike =
        Math.max(a.text().length(), b.text().length()) <= MOST_LOOK_ALIKE_CHARS
            && LookAlikes.match(a.text(), b.text());
    return new Pair(
        of(a, diff.before(), width, detail, alike), of(b, diff.after(), width, detail, alike));
  }

  ValueView linkedTo(@Nullable String address) {
    return new ValueView(spans, marker, cut, embedded, address);
  }

  private static Value spelled(Value value, Column.Kind kind) {
    return kind == Column.Kind.BOOLEAN && value instanceof Value.Text flag
        ? switch (flag.text()) {
          case "t" -> new Value.Text("true");
          case "f" -> new Value.Text("false");
          default -> value;
        }
        : value;
  }

  private static ValueView of(
      Value value, List<Range> changes, int width, Detail detail, boolean spellsOut) {
    if (value instanceof Value.Text known && !known.text().isEmpty()) {
      Excerpt excerpt = new Excerpt(known.text(), changes, width, detail, spellsOut);
      return new ValueView(excerpt.spans(), null, excerpt.isCut(), excerpt.isEmbedded(), null);
    }
    String marker =
        value instanceof Value.Absent absent
            ? switch (absent) {
              case NULL -> "NULL";
              case UNKNOWN, UNNEEDED -> "unknown";
              case MASKED -> "masked";
              case MASKED_CHANGED -> "masked, new";
            }
            : "empty";
    return new ValueView(List.of(), marker, false, false, null);
  }
}
