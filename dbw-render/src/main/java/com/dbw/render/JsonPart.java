package com.dbw.render;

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

/** A JSON document, or a value inside one, as the document spells it. */
public final class JsonPart {
  private static final int MOST_CHARS = 1_000_000;
  private static final int MOST_DEPTH = 100;
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          // Keys can be any text here, so Jackson's cache of field names would only grow.
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxNestingDepth(MOST_DEPTH).build())
          .build();

  private final String document;
  private final int start;
  private final int end;
  private final Shape shape;
  private final Map<String, JsonPart> fields;
  private final List<JsonPart> items;

  /** What a part is. */
  public enum Shape {
    OBJECT,
    ARRAY,
    SCALAR
  }

  /**
   * A field or an item in the old and the new document. A side that lacks it is null.
   *
   * @param key a field's name; null for an item
   * @param index an item's position: in the new array, unless it was removed
   */
  public record Pair(
      @Nullable String key, int index, @Nullable JsonPart before, @Nullable JsonPart after) {

    /** Tells whether both sides have it, spelled alike. */
    public boolean isSame() {
      return before != null && after != null && before.isSame(after);
    }

    /** Tells whether both sides are objects, or both arrays, so that their children compare. */
    public boolean isComparable() {
      return before != null
          && after != null
          && before.shape == after.shape
          && before.shape != Shape.SCALAR;
    }

    /** Pairs the fields by name, and the items by position. */
    public List<Pair> children() {
      List<Pair> pairs = new ArrayList<>();
      Map<String, JsonPart> a = before == null ? Map.of() : before.fields;
      Map<String, JsonPart> b = after == null ? Map.of() : after.fields;
      a.forEach((name, old) -> pairs.add(new Pair(name, 0, old, b.get(name))));
      b.forEach(
          (name, now) -> {
            if (!a.containsKey(name)) {
              pairs.add(new Pair(name, 0, null, now));
            }
          });
      pairItems(
          before == null ? List.of() : before.items,
          after == null ? List.of() : after.items,
          pairs);
      return pairs;
    }

    private static void pairItems(List<JsonPart> a, List<JsonPart> b, List<Pair> pairs) {
      // Without their common ends, one added or removed item does not shift all that follow it.
      int start = 0;
      int endA = a.size();
      int endB = b.size();
      while (start < endA && start < endB && a.get(start).isSame(b.get(start))) {
        start++;
      }
      while (endA > start && endB > start && a.get(endA - 1).isSame(b.get(endB - 1))) {
        endA--;
        endB--;
      }
      for (int i = 0; i < Math.max(endA, endB); i++) {
        pairs.add(new Pair(null, i, i < endA ? a.get(i) : null, i < endB ? b.get(i) : null));
      }
      for (int i = 0; endB + i < b.size(); i++) {
        pairs.add(new Pair(null, endB + i, a.get(endA + i), b.get(endB + i)));
      }
    }
  }

  private JsonPart(String document, JsonParser parser) throws IOException {
    this.document = document;
    this.start = (int) parser.currentTokenLocation().getCharOffset();
    boolean isObject = parser.hasToken(JsonToken.START_OBJECT);
    boolean isArray = parser.hasToken(JsonToken.START_ARRAY);
    this.shape = isObject ? Shape.OBJECT : isArray ? Shape.ARRAY : Shape.SCALAR;
    this.fields = isObject ? new LinkedHashMap<>() : Map.of();
    this.items = isArray ? new ArrayList<>() : List.of();
    if (isObject) {
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        if (fields.put(key, new JsonPart(document, parser)) != null) {
          throw new IOException("A path cannot name a key that occurs twice.");
        }
      }
    } else if (isArray) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(new JsonPart(document, parser));
      }
    } else {
      parser.finishToken();
    }
    this.end = (int) parser.currentLocation().getCharOffset();
  }

  /** Returns null if a document is malformed, repeats a key, or is too long or too deep. */
  public static @Nullable JsonPart parse(String document) {
    if (document.length() > MOST_CHARS) {
      return null;
    }
    try (JsonParser parser = JSON.createParser(document.toCharArray())) {
      JsonPart root = parser.nextToken() == null ? null : new JsonPart(document, parser);
      return parser.nextToken() == null ? root : null;
    } catch (IOException malformedOrTooDeep) {
      return null;
    }
  }

  public Shape shape() {
    return shape;
  }

  /** Returns the number of its fields or items. */
  public int size() {
    return fields.size() + items.size();
  }

  /** Returns its text, with the quotes and escapes of a string. */
  public String text() {
    return document.substring(start, end);
  }

  private boolean isSame(JsonPart other) {
    int length = end - start;
    return length == other.end - other.start
        && document.regionMatches(start, other.document, other.start, length);
  }
}
