package com.dbw.web.internal.view;

import com.dbw.Column;
import com.dbw.Value;
import com.dbw.render.JsonPart;
import com.dbw.render.JsonPart.Pair;
import com.dbw.render.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JSON document, or the difference of two, as a tree that is open where they differ. */
final class JsonTree {
  private static final int WIDTH = 160;

  /** An excerpt of a larger document has this many unchanged nodes, and as many changed ones. */
  private static final int MOST_NODES = 60;

  private static final int MOST_FOLDED_NODES = 2000;

  private final Detail detail;
  private final int mostNodes;
  private int same;
  private int changed;
  private boolean cut;
  private final Node root;

  /**
   * One line, with those below it.
   *
   * @param state same, changed, added, removed, or omitted for a line that counts left-out ones
   * @param outline of an object or an array, such as {@code {3}}
   */
  record Node(
      String label,
      String state,
      @Nullable String outline,
      boolean open,
      List<Node> children,
      @Nullable ValueView before,
      @Nullable ValueView after) {

    /** Tells whether it embeds a part of a value that is folded away. */
    boolean unfolds() {
      return Stream.of(before, after).anyMatch(v -> v != null && v.cut() && v.embedded());
    }
  }

  private JsonTree(Pair roots, Detail detail) {
    this.detail = detail;
    this.mostNodes =
        switch (detail) {
          case EXCERPT -> MOST_NODES;
          case FOLDED -> MOST_FOLDED_NODES;
          case WHOLE -> Integer.MAX_VALUE;
        };
    this.root = node("", roots, 0, roots.isSame());
  }

  /** Returns null unless both are objects, or both arrays, and the tree shows their difference. */
  static @Nullable JsonTree of(Value before, Value after, Detail detail) {
    if (!(before instanceof Value.Text a && after instanceof Value.Text b)) {
      return null;
    }
    JsonPart old = JsonPart.parse(a.text());
    Pair roots = new Pair(null, 0, old, a.equals(b) ? old : JsonPart.parse(b.text()));
    if (!roots.isComparable() || (!a.equals(b) && !differs(roots))) {
      return null;
    }
    return roots.children().isEmpty() ? null : new JsonTree(roots, detail);
  }

  /** Two documents may differ in nothing but white space or the order of their keys. */
  private static boolean differs(Pair pair) {
    return !pair.isSame()
        && (!pair.isComparable() || pair.children().stream().anyMatch(JsonTree::differs));
  }

  Node root() {
    return root;
  }

  boolean isCut() {
    return cut;
  }

  private Node node(String label, Pair pair, int depth, boolean opensSame) {
    JsonPart before = pair.before();
    JsonPart after = pair.after();
    JsonPart part = Objects.requireNonNull(after != null ? after : before);
    boolean isSame = pair.isSame();
    String state =
        isSame ? "same" : before == null ? "added" : after == null ? "removed" : "changed";
    if (before != null && after != null && !isSame && !pair.isComparable()) {
      boolean isText = before.text().startsWith("\"") || before.shape() != JsonPart.Shape.SCALAR;
      ValueView.Pair values =
          ValueView.compare(
              text(before),
              text(after),
              isText ? Column.Kind.TEXT : Column.Kind.NUMBER,
              WIDTH,
              detail);
      return leaf(label, state, values.before(), values.after());
    } else if (part.size() == 0 && (isSame || !pair.isComparable())) {
      return leaf(label, state, null, ValueView.of(text(part), Column.Kind.TEXT, WIDTH, detail));
    }
    String outline =
        (part.shape() == JsonPart.Shape.OBJECT ? "{%d}" : "[%d]").formatted(part.size());
    boolean open = !isSame || detail == Detail.WHOLE || (opensSame && depth < 2);
    return new Node(label, state, outline, open, children(pair, depth, opensSame), null, null);
  }

  private List<Node> children(Pair parent, int depth, boolean opensSame) {
    List<Node> nodes = new ArrayList<>();
    int[] omitted = new int[2];
    for (Pair pair : parent.children()) {
      boolean isSame = pair.isSame();
      if ((isSame ? ++same : ++changed) > mostNodes) {
        omitted[isSame ? 0 : 1]++;
      } else {
        String key = pair.key();
        String label = key == null ? "[" + pair.index() + "]" : key.isEmpty() ? "\"\"" : key;
        nodes.add(node(TerminalText.escape(label), pair, depth + 1, opensSame));
      }
    }
    if (omitted[0] + omitted[1] > 0) {
      cut = true;
      String label =
          "… %s more%s"
              .formatted(
                  Numbers.of(omitted[0] + omitted[1]),
                  omitted[1] == 0 ? "" : ", " + Numbers.of(omitted[1]) + " of them changed");
      nodes.add(new Node(label, "omitted", null, false, List.of(), null, null));
    }
    return nodes;
  }

  private Node leaf(String label, String state, @Nullable ValueView before, ValueView after) {
    cut |=
        (after.cut() && !after.embedded())
            || (before != null && before.cut() && !before.embedded());
    return new Node(label, state, null, false, List.of(), before, after);
  }

  private static Value text(JsonPart part) {
    return new Value.Text(part.text());
  }
}
