package com.dbw.copy;

import com.dbw.Operation;
import com.dbw.render.JsonFormat;
import com.dbw.spi.EventTable.Entry;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Locale;

/** Turns operations into events, whose payload is their line in the JSON format. */
final class OperationEvents {
  private final Line line = new Line();
  private final JsonFormat format;

  private static final class Line extends ByteArrayOutputStream {
    byte[] takeWithoutBreak() {
      byte[] bytes = Arrays.copyOf(buf, count - 1);
      reset();
      return bytes;
    }
  }

  OperationEvents(boolean withQuery) {
    this.format = new JsonFormat(line, withQuery);
  }

  static String semantics(Operation operation) {
    return operation.kind().name().toLowerCase(Locale.ROOT);
  }

  static String name(Operation operation) {
    return operation.table().name().name();
  }

  Entry of(String source, Operation operation) {
    format.operation(operation);
    format.flush();
    return new Entry(
        source,
        semantics(operation),
        name(operation),
        operation.no(),
        operation.no(),
        Timeline.micros(operation.at()),
        line.takeWithoutBreak(),
        0);
  }
}
