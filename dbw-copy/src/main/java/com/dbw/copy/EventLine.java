package com.dbw.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.spi.EventTable.Entry;
import java.io.ByteArrayOutputStream;

/** What one line of a foreign stream says. */
sealed interface EventLine {

  record Event(Entry entry) implements EventLine {}

  /** An event service's report of its own failure. The code is 0 if it gives none. */
  record Failure(String error, long code) implements EventLine {}

  /** The reason is a clause, such as "it has no 'offset'". */
  record Malformed(String reason) implements EventLine {}

  /** Reads the current line, which is not blank. */
  static EventLine read(LineReader line) {
    return line.isTooLong()
        ? new Malformed(
            "it is longer than %d MB, and is cut there".formatted(LineReader.LONGEST >> 20))
        : new EventParser(line).parse();
  }

  /** Returns the line for an event, so that a reject can be mended and copied again. */
  static byte[] write(Entry event) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    line.writeBytes(
        ("{\"stream\":{\"source\":" + Json.quote(event.source()))
            .concat(",\"semantics\":" + Json.quote(event.semantics()))
            .concat(",\"name\":" + Json.quote(event.name()))
            .concat("},\"lamport\":" + event.seq() + ",\"offset\":" + event.psn())
            .concat(",\"timestamp\":" + event.timestamp())
            .getBytes(UTF_8));
    byte[] payload = event.payload();
    if (payload != null) {
      line.writeBytes(",\"payload\":".getBytes(UTF_8));
      line.writeBytes(payload);
    }
    line.write('}');
    return line.toByteArray();
  }
}
