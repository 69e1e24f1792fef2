package com.dbw.render;

import com.dbw.Value;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The paths at which two JSON documents differ. */
final class JsonDiff {
  private static final int MOST_PATHS = 8;
  private static final int MOST_CHARS = 1_000_000;
  private static final int MOST_DEPTH = 100;
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          // Keys can be any text here, so Jackson's cache of field names would only grow.
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(MOST_DEPTH).build())
          .build();

  /** One difference, as the documents spell it; a side without this path is null. */
  record Change(String path, @Nullable Value before, @Nullable Value after) {}

  /** A part of a document. An object has fields, an array has items. */
  private record Node(
      int start, int end, @Nullable Map<String, Node> fields, @Nullable List<Node> items) {}

  private final String before;
  private final String after;
  private final StringBuilder path = new StringBuilder();
  private final List<Change> changes = new ArrayList<>();
  private int omitted;

  private JsonDiff(String before, String after) {
    this.before = before;
    this.after = after;
  }

  /** Compares two texts. There are no changes where paths cannot explain the difference. */
  static JsonDiff of(String before, String after) {
    JsonDiff diff = new JsonDiff(before, after);
    Node a = parse(before);
    Node b = a == null ? null : parse(after);
    if (a != null && b != null) {
      diff.descend(a, b);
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

  /** Compares the children of two containers of one kind; returns false for any other pair. */
  private boolean descend(Node a, Node b) {
    if (a.fields != null && b.fields != null) {
      compareFields(a.fields, b.fields);
    } else if (a.items != null && b.items != null) {
      compareItems(a.items, b.items);
    } else {
      return false;
    }
    return true;
  }

  private void compareFields(Map<String, Node> a, Map<String, Node> b) {
    for (Map.Entry<String, Node> field : a.entrySet()) {
      compare(field.getKey(), 0, field.getValue(), b.get(field.getKey()));
    }
    for (Map.Entry<String, Node> field : b.entrySet()) {
      if (!a.containsKey(field.getKey())) {
        compare(field.getKey(), 0, null, field.getValue());
      }
    }
  }

  private void compareItems(List<Node> a, List<Node> b) {
    // Without their common ends, one added or removed item does not shift all that follow it.
    int start = 0;
    int endA = a.size();
    int endB = b.size();
    while (start < endA && start < endB && isSame(a.get(start), b.get(start))) {
      start++;
    }
    while (endA > start && endB > start && isSame(a.get(endA - 1), b.get(endB - 1))) {
      endA--;
      endB--;
    }
    for (int i = start; i < Math.max(endA, endB); i++) {
      compare(null, i, i < endA ? a.get(i) : null, i < endB ? b.get(i) : null);
    }
  }

  private void compare(@Nullable String key, int index, @Nullable Node a, @Nullable Node b) {
    if (a != null && b != null && isSame(a, b)) {
      return;
    }
    int parent = path.length();
    if (key != null && isWord(key)) {
      path.append('.').append(key);
    } else {
      path.append('[').append(key == null ? Integer.toString(index) : JsonBuffer.quote(key));
      path.append(']');
    }
    if (a == null || b == null || !descend(a, b)) {
      if (changes.size() < MOST_PATHS) {
        changes.add(new Change(path.toString(), source(before, a), source(after, b)));
      } else {
        omitted++;
      }
    }
    path.setLength(parent);
  }

  private boolean isSame(Node a, Node b) {
    int length = a.end - a.start;
    return length == b.end - b.start && before.regionMatches(a.start, after, b.start, length);
  }

  private static @Nullable Value source(String document, @Nullable Node node) {
    return node == null ? null : new Value.Text(document.substring(node.start, node.end));
  }

  private static boolean isWord(String key) {
    for (int i = 0; i < key.length(); i++) {
      if (!Character.isLetterOrDigit(key.charAt(i)) && key.charAt(i) != '_') {
        return false;
      }
    }
    return !key.isEmpty();
  }

  private static @Nullable Node parse(String document) {
    if (document.length() > MOST_CHARS) {
      return null;
    }
    try (JsonParser parser = JSON.createParser(document.toCharArray())) {
      Node root = parser.nextToken() == null ? null : read(parser);
      return parser.nextToken() == null ? root : null;
    } catch (IOException malformedOrTooDeep) {
      return null;
    }
  }

  private static Node read(JsonParser parser) throws IOException {
    int start = (int) parser.currentTokenLocation().getCharOffset();
    Map<String, Node> fields = null;
    List<Node> items = null;
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      fields = new LinkedHashMap<>();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        if (fields.put(key, read(parser)) != null) {
          throw new IOException("A path cannot name a key that occurs twice.");
        }
      }
    } else if (parser.hasToken(JsonToken.START_ARRAY)) {
      items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(parser));
      }
    } else {
      parser.finishToken();
    }
    return new Node(start, (int) parser.currentLocation().getCharOffset(), fields, items);
  }
}
