package com.dbw.render;

import com.dbw.Value;
import com.dbw.render.JsonPart.Pair;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The paths at which two JSON documents differ. */
final class JsonDiff {
  private static final int MOST_PATHS = 8;

  /** One difference, as the documents spell it; a side without this path is null. */
  record Change(String path, @Nullable Value before, @Nullable Value after) {}

  private final StringBuilder path = new StringBuilder();
  private final List<Change> changes = new ArrayList<>();
  private int omitted;

  private JsonDiff() {}

  /** Compares two texts. There are no changes where paths cannot explain the difference. */
  static JsonDiff of(String before, String after) {
    JsonDiff diff = new JsonDiff();
    JsonPart old = JsonPart.parse(before);
    Pair roots = new Pair(null, 0, old, old == null ? null : JsonPart.parse(after));
    if (roots.isComparable()) {
      roots.children().forEach(diff::compare);
    }
    return diff;
  }

  /** Returns the first few changes. */
  List<Change> changes() {
    return changes;
  }

  /** Returns how many more there are. */
  int omitted() {
    return omitted;
  }

  private void compare(Pair pair) {
    if (pair.isSame()) {
      return;
    }
    int parent = path.length();
    path.append(step(pair));
    if (pair.isComparable()) {
      pair.children().forEach(this::compare);
    } else if (changes.size() < MOST_PATHS) {
      changes.add(new Change(path.toString(), source(pair.before()), source(pair.after())));
    } else {
      omitted++;
    }
    path.setLength(parent);
  }

  /** Spells the way to a child: {@code .qty}, {@code ["unit price"]} or {@code [0]}. */
  static String step(Pair child) {
    String key = child.key();
    if (key == null) {
      return "[" + child.index() + "]";
    }
    return isWord(key) ? "." + key : "[" + JsonBuffer.quote(key) + "]";
  }

  private static @Nullable Value source(@Nullable JsonPart part) {
    return part == null ? null : new Value.Text(part.text());
  }

  private static boolean isWord(String key) {
    for (int i = 0; i < key.length(); i++) {
      if (!Character.isLetterOrDigit(key.charAt(i)) && key.charAt(i) != '_') {
        return false;
      }
    }
    return !key.isEmpty();
  }
}
