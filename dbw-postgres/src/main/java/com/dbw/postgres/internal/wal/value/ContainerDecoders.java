package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.u32;

import com.dbw.Value;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.LongFunction;

/**
 * Arrays, composites and ranges. Their elements are aligned as if the value still had its four-byte
 * length header, hence each {@code at - 4}.
 */
public final class ContainerDecoders {
  private static final int MAX_DIMENSIONS = 6;
  private static final String SPACES = " \t\n\r\f\013";

  private ContainerDecoders() {}

  /**
   * The type of an array's elements.
   *
   * @param delimiter what stands between them
   */
  public record Element(FieldLayout field, String delimiter) {}

  /** Returns the decoder of arrays, each of which names the type of its elements. */
  public static ValueDecoder array(LongFunction<Element> elements) {
    return (bytes, at, length) -> array(elements.apply(u32(bytes, at + 8)), bytes, at, length);
  }

  /**
   * Returns the decoder of a composite type, given the indexes of the fields that are not dropped.
   */
  public static ValueDecoder composite(FieldLayout[] fields, List<Integer> shown) {
    return (bytes, at, length) -> {
      Tuple tuple = new Tuple(fields, bytes, at + 14, length - 14);
      StringJoiner text = new StringJoiner(",", "(", ")");
      for (int index : shown) {
        Value value = tuple.get(index);
        UndecodableException.unless(!value.isUnknown());
        text.add(value.isNull() ? "" : quoted(value.asString(), "(),"));
      }
      return text.toString();
    };
  }

  public static ValueDecoder range(FieldLayout bound) {
    return (bytes, at, length) ->
        range(
            bound, new FieldCursor(bytes, at - 4, at + 4, at + length - 1), bytes[at + length - 1]);
  }

  public static ValueDecoder multirange(FieldLayout bound) {
    return (bytes, at, length) -> {
      int count = i32(bytes, at + 4);
      int flags = at + 4 + 4 * count;
      FieldCursor cursor = new FieldCursor(bytes, at - 4, flags + count, at + length);
      StringJoiner text = new StringJoiner(",", "{", "}");
      for (int i = 0; i < count; i++) {
        cursor.skipPadding(bound);
        text.add(range(bound, cursor, bytes[flags + i]));
      }
      return text.toString();
    };
  }

  /** Returns the element of the text of an array that has just one. */
  public static String onlyElement(String array) {
    String element = array.substring(1, array.length() - 1);
    return element.startsWith("\"")
        ? element.substring(1, element.length() - 1).replaceAll("(?s)\\\\(.)", "$1")
        : element;
  }

  private static String array(Element element, byte[] bytes, int at, int length) {
    int dimensions = i32(bytes, at);
    if (dimensions == 0) {
      return "{}";
    }
    UndecodableException.unless(dimensions > 0 && dimensions <= MAX_DIMENSIONS);
    StringBuilder text = new StringBuilder();
    boolean showsBounds = false;
    long[] strides = new long[dimensions];
    long count = 1;
    for (int d = dimensions - 1; d >= 0; d--) {
      int size = i32(bytes, at + 12 + 4 * d);
      int lower = i32(bytes, at + 12 + 4 * (dimensions + d));
      count *= size;
      strides[d] = count;
      UndecodableException.unless(count > 0 && count <= 8L * length);
      showsBounds |= lower != 1;
      text.insert(0, "[" + lower + ":" + (lower + size - 1) + "]");
    }
    text.append('=').setLength(showsBounds ? text.length() : 0);
    int data = i32(bytes, at + 4); // 0 without a bitmap of nulls
    int bitmap = at + 12 + 8 * dimensions;
    FieldCursor cursor =
        new FieldCursor(bytes, at - 4, data == 0 ? bitmap : at - 4 + data, at + length);
    String special = "{}" + element.delimiter;
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : element.delimiter);
      braces(text, '{', strides, i);
      if (data != 0 && (bytes[bitmap + (i >> 3)] >> (i & 7) & 1) == 0) {
        text.append("NULL");
      } else {
        String item = cursor.nextText(element.field);
        boolean needsQuotes = needsQuotes(item, special) || item.equalsIgnoreCase("NULL");
        text.append(
            needsQuotes ? '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : item);
      }
      braces(text, '}', strides, i + 1);
    }
    return text.toString();
  }

  private static void braces(StringBuilder text, char brace, long[] strides, int index) {
    for (long stride : strides) {
      if (index % stride == 0) {
        text.append(brace);
      }
    }
  }

  /** The flags: empty, then whether each bound is included, then whether each is infinite. */
  private static String range(FieldLayout bound, FieldCursor cursor, int flags) {
    if ((flags & 1) != 0) {
      return "empty";
    }
    String lower = (flags & 8) != 0 ? "" : quoted(cursor.nextText(bound), "()[],");
    String upper = (flags & 16) != 0 ? "" : quoted(cursor.nextText(bound), "()[],");
    return ((flags & 2) != 0 ? "[" : "(") + lower + "," + upper + ((flags & 4) != 0 ? "]" : ")");
  }

  private static String quoted(String text, String special) {
    return needsQuotes(text, special)
        ? '"' + text.replace("\\", "\\\\").replace("\"", "\"\"") + '"'
        : text;
  }

  private static boolean needsQuotes(String text, String special) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '"'
          || c == '\\'
          || special.indexOf(c) >= 0
          || (c <= ' ' && SPACES.indexOf(c) >= 0)) {
        return true;
      }
    }
    return text.isEmpty();
  }
}
