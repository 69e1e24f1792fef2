package com.dbw.spi.portable;

import com.dbw.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * A row as one text, which needs no escaping. Each field is {@code -} for NULL, {@code ?} for a
 * value that is not known, or its length in UTF-16 units, a colon and its text: {@code 1:7-3:pen}.
 */
public final class Image {
  private Image() {}

  /** Writes texts as an image. */
  public static String of(List<String> texts) {
    StringBuilder image = new StringBuilder();
    texts.forEach(text -> image.append(text.length()).append(':').append(text));
    return image.toString();
  }

  /**
   * Returns the fields of an image.
   *
   * @throws IllegalArgumentException if it is damaged
   */
  public static List<Value> fields(String image) {
    List<Value> fields = new ArrayList<>();
    int at = 0;
    while (at < image.length()) {
      char first = image.charAt(at);
      if (first == '-' || first == '?') {
        fields.add(first == '-' ? Value.Absent.NULL : Value.Absent.UNKNOWN);
        at++;
        continue;
      }
      int start = image.indexOf(':', at) + 1;
      int length = start == 0 ? -1 : Integer.parseInt(image, at, start - 1, 10);
      if (length < 0 || length > image.length() - start) {
        throw new IllegalArgumentException("A field is cut short.");
      }
      at = start + length;
      fields.add(new Value.Text(image.substring(start, at)));
    }
    return fields;
  }

  static List<String> texts(String image) {
    return fields(image).stream().map(Value::asString).toList();
  }
}
