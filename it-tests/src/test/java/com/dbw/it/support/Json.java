package com.dbw.it.support;

import com.dbw.Operation;
import com.dbw.render.JsonFormat;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads dbw's JSON lines into maps and lists. A number keeps its digits. */
public final class Json {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private Json() {}

  /** A JSON number, exactly as written. */
  public record Digits(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  public static Map<String, Object> object(String line) {
    try (JsonParser parser = FACTORY.createParser(line)) {
      parser.nextToken();
      return object(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<Map<String, Object>> lines(String text) {
    return text.lines().map(Json::object).toList();
  }

  /** Returns operations as the JSON format has them. */
  public static List<Map<String, Object>> of(List<Operation> operations) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    JsonFormat format = new JsonFormat(bytes, false);
    operations.forEach(format::operation);
    format.finish();
    return lines(bytes.toString(StandardCharsets.UTF_8));
  }

  /** Returns one field of each line, as text. */
  public static List<String> field(String lines, String name) {
    return lines(lines).stream().map(line -> String.valueOf(line.get(name))).toList();
  }

  private static Map<String, Object> object(JsonParser parser) throws IOException {
    Map<String, Object> object = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      parser.nextToken();
      object.put(name, value(parser));
    }
    return object;
  }

  private static Object value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(parser));
        }
        yield items;
      }
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Digits(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NULL -> null;
      default -> parser.getText();
    };
  }
}
