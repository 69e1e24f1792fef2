package com.dbw.copy;

import com.dbw.spi.EventTable.Entry;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Parses one line. The payload is cut out as it stands, so its numbers keep their digits. */
final class EventParser {
  private final LineReader line;
  private @Nullable String source;
  private @Nullable String semantics;
  private @Nullable String name;
  private @Nullable Long lamport;
  private @Nullable Long offset;
  private @Nullable Long timestamp;
  private byte @Nullable [] payload;
  private @Nullable String error;
  private long errorCode;

  private static final class Flaw extends Exception {
    private static final long serialVersionUID = 1L;

    Flaw(String reason) {
      super(reason, null, false, false);
    }
  }

  EventParser(LineReader line) {
    this.line = line;
  }

  EventLine parse() {
    try (JsonParser json = Json.FACTORY.createParser(line.buffer(), line.start(), line.length())) {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        throw new Flaw("it is not a JSON object; write one event per line");
      }
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        field(json);
      }
      if (json.nextToken() != null) {
        throw new Flaw("more follows the object; write one event per line");
      }
      return error != null && source == null ? new EventLine.Failure(error, errorCode) : event();
    } catch (Flaw e) {
      return new EventLine.Malformed(String.valueOf(e.getMessage()));
    } catch (JsonProcessingException e) {
      return new EventLine.Malformed(
          "it is not one line of JSON in UTF-8: %.300s".formatted(Json.complaint(e)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private EventLine event() throws Flaw {
    return new EventLine.Event(
        new Entry(
            given(source, "stream.source"),
            given(semantics, "stream.semantics"),
            given(name, "stream.name"),
            given(lamport, "lamport"),
            given(offset, "offset"),
            given(timestamp, "timestamp"),
            payload,
            line.number()));
  }

  private void field(JsonParser json) throws IOException, Flaw {
    String field = json.currentName();
    json.nextToken();
    switch (field) {
      case "stream" -> stream(json);
      case "lamport" -> lamport = number(json);
      case "offset" -> offset = number(json);
      case "timestamp" -> timestamp = number(json);
      case "payload" -> payload = raw(json);
      case "error" -> error = json.getValueAsString("no reason given");
      case "errorCode" -> errorCode = json.getValueAsLong();
      default -> {}
    }
    json.skipChildren();
  }

  private void stream(JsonParser json) throws IOException, Flaw {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw new Flaw("its 'stream' is not an object");
    }
    while (json.nextToken() == JsonToken.FIELD_NAME) {
      String field = json.currentName();
      json.nextToken();
      switch (field) {
        case "source" -> source = text(json);
        case "semantics" -> semantics = text(json);
        case "name" -> name = text(json);
        default -> json.skipChildren();
      }
    }
  }

  private byte[] raw(JsonParser json) throws IOException {
    int from = (int) json.currentTokenLocation().getByteOffset();
    json.skipChildren();
    json.finishToken();
    int to = (int) json.currentLocation().getByteOffset();
    return Arrays.copyOfRange(line.buffer(), line.start() + from, line.start() + to);
  }

  private static String text(JsonParser json) throws IOException, Flaw {
    if (json.currentToken() != JsonToken.VALUE_STRING || hasLoneSurrogate(json.getText())) {
      throw new Flaw("its 'stream.%s' is not a valid string".formatted(json.currentName()));
    }
    return json.getText();
  }

  /** Encoding one would turn it into a question mark, without a word. */
  private static boolean hasLoneSurrogate(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE);
      }
    }
    return false;
  }

  private static long number(JsonParser json) throws IOException, Flaw {
    if (json.currentToken() != JsonToken.VALUE_NUMBER_INT
        || json.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
      throw new Flaw(
          "its '%s' is not a whole number of 64 bits, without quotes"
              .formatted(json.currentName()));
    }
    return json.getLongValue();
  }

  private static <T> T given(@Nullable T value, String field) throws Flaw {
    if (value == null) {
      throw new Flaw("it has no '%s'".formatted(field));
    }
    return value;
  }
}
