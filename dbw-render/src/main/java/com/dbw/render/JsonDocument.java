package com.dbw.render;

import com.dbw.internal.text.JsonPath;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a JSON document means, whatever its white space, order of keys and escapes. */
public final class JsonDocument {
  /** Each leaf repeats the keys above it, so long keys over many leaves would multiply. */
  private static final int MOST_PATH_CHARS = 20_000_000;

  /** Items have no key, and so keep their order. */
  private static final Comparator<JsonPart.Pair> BY_KEY =
      Comparator.comparing(child -> Objects.requireNonNullElse(child.key(), ""));

  private final Map<String, String> leaves = new LinkedHashMap<>();
  private long pathChars;

  private JsonDocument() {}

  /** Reads a document, unless {@link JsonPart#parse} cannot. */
  public static Optional<JsonDocument> of(String text) {
    JsonPart root = JsonPart.parse(text);
    JsonDocument document = new JsonDocument();
    return root != null && document.addLeaves(root, "") ? Optional.of(document) : Optional.empty();
  }

  /**
   * Returns each scalar and empty container as JSON, by its path, such as {@code .items[0].qty}.
   * Keys are sorted. Paths and values are safe for a terminal.
   */
  public Map<String, String> leaves() {
    return Collections.unmodifiableMap(leaves);
  }

  /** Tells whether another document has the same leaves. 1.0 is the same number as 1. */
  public boolean meansTheSameAs(JsonDocument other) {
    return differingPaths(other).findAny().isEmpty();
  }

  /** Returns the paths of the leaves that differ, or that only one of the documents has. */
  public Stream<String> differingPaths(JsonDocument other) {
    return Stream.concat(leaves.keySet().stream(), other.leaves.keySet().stream())
        .filter(path -> !isSame(leaves.get(path), other.leaves.get(path)))
        .distinct();
  }

  private static boolean isSame(@Nullable String one, @Nullable String other) {
    if (one == null || other == null || one.equals(other)) {
      return Objects.equals(one, other);
    }
    try {
      return new BigDecimal(one).compareTo(new BigDecimal(other)) == 0;
    } catch (NumberFormatException notBothNumbers) {
      return false;
    }
  }

  /** Returns false once the paths have grown too long. */
  private boolean addLeaves(JsonPart part, String path) {
    pathChars += path.length();
    if (pathChars > MOST_PATH_CHARS) {
      return false;
    } else if (part.size() == 0) {
      leaves.put(path, leaf(part));
      return true;
    }
    List<JsonPart.Pair> children = new JsonPart.Pair(null, 0, part, null).children();
    for (JsonPart.Pair child : children.stream().sorted(BY_KEY).toList()) {
      if (!addLeaves(Objects.requireNonNull(child.before()), path + JsonDiff.step(child))) {
        return false;
      }
    }
    return true;
  }

  private static String leaf(JsonPart part) {
    String text = part.text().strip();
    return switch (part.shape()) {
      case OBJECT -> "{}";
      case ARRAY -> "[]";
      case SCALAR -> text.startsWith("\"") ? JsonBuffer.quote(JsonPath.unquote(text)) : text;
    };
  }
}
