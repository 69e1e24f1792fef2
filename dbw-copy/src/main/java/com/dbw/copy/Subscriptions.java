package com.dbw.copy;

import com.dbw.UsageException;
import com.dbw.internal.text.Names;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Which events are wanted: those that match any subscription, or all if there is none. */
record Subscriptions(List<Subscription> all) {
  private static final List<String> FIELDS = List.of("source", "semantics", "name");

  /** The values that an event must have, by field. */
  record Subscription(Map<String, String> fields) {
    boolean allows(String field, String value) {
      return fields.getOrDefault(field, value).equals(value);
    }

    String json() {
      return fields.entrySet().stream()
          .map(field -> Json.quote(field.getKey()) + ":" + Json.quote(field.getValue()))
          .collect(Collectors.joining(",", "{", "}"));
    }
  }

  Subscriptions {
    all = all.isEmpty() ? List.of(new Subscription(Map.of())) : List.copyOf(all);
  }

  boolean match(String source, String semantics, String name) {
    for (Subscription each : all) {
      if (each.allows("source", source)
          && each.allows("semantics", semantics)
          && each.allows("name", name)) {
        return true;
      }
    }
    return false;
  }

  String json() {
    return all.stream().map(Subscription::json).collect(Collectors.joining(",", "[", "]"));
  }

  /** Returns the same texts for the same subscriptions, in whichever order they were written. */
  List<String> canonical() {
    return all.stream()
        .map(each -> new Subscription(new TreeMap<>(each.fields)).json())
        .sorted()
        .distinct()
        .toList();
  }

  /** Reads an object, or an array of them. */
  static List<Subscription> parse(String text) {
    try (JsonParser json = Json.FACTORY.createParser(text)) {
      List<Subscription> found = new ArrayList<>();
      if (json.nextToken() == JsonToken.START_ARRAY) {
        while (json.nextToken() != JsonToken.END_ARRAY) {
          found.add(object(json, text));
        }
      } else {
        found.add(object(json, text));
      }
      if (found.isEmpty() || json.nextToken() != null) {
        throw bad(text, "is not one object, or one array of objects.");
      }
      return found;
    } catch (JsonProcessingException e) {
      throw new UsageException(
          bad(text, "is not JSON: " + Json.complaint(e) + ".").getMessage()
              + " Mind the shell's quoting.",
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Subscription object(JsonParser json, String text) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw bad(text, "is not an object.");
    }
    Map<String, String> fields = new LinkedHashMap<>();
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String field = json.currentName();
      if (!FIELDS.contains(field)) {
        throw bad(
            text, "has an unknown key '%s'.%s".formatted(field, Names.suggestion(field, FIELDS)));
      }
      JsonToken value = json.nextToken();
      if (value != JsonToken.VALUE_NULL
          && (value != JsonToken.VALUE_STRING || fields.put(field, json.getText()) != null)) {
        throw bad(text, "needs one string for '%s'.".formatted(field));
      }
    }
    return new Subscription(fields);
  }

  private static UsageException bad(String text, String fault) {
    return new UsageException(
        "The subscription '%s' %s One looks like {\"name\":\"film\"}.".formatted(text, fault));
  }
}
