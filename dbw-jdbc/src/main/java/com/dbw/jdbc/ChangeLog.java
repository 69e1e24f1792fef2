package com.dbw.jdbc;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Value;
import java.util.Arrays;
import java.util.StringJoiner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes each operation as one line to the SLF4J logger {@code com.dbw.jdbc}. Thread-safe. */
final class ChangeLog implements Output {
  private static final Logger LOG = LoggerFactory.getLogger("com.dbw.jdbc");
  private static final int MAX_VALUE_LENGTH = 200;
  private static final int CONTEXT = 40;

  @Override
  public void operation(Operation operation) {
    if (LOG.isInfoEnabled()) {
      LOG.info("{}", visible(line(operation)));
    }
  }

  @Override
  public void notice(Notice notice) {
    LOG.warn("{}", visible(notice.toString()));
  }

  private static String line(Operation operation) {
    StringJoiner line = new StringJoiner(" ");
    line.add("#" + operation.no()).add("tx=" + operation.transaction().id());
    line.add(operation.kind().name()).add(operation.table().name().toString());
    Row before = operation.before();
    Row row = operation.row();
    for (int i = 0; row != null && i < row.values().size(); i++) {
      Column column = operation.table().columns().get(i);
      if (before != null && operation.isChanged(i)) {
        int from = nearDifference(before.get(i), row.get(i));
        line.add(
            column.name()
                + "="
                + literal(before.get(i), column, from)
                + "->"
                + literal(row.get(i), column, from));
      } else {
        line.add(column.name() + "=" + literal(row.get(i), column, 0));
      }
    }
    return line.toString();
  }

  /** Returns where to start two values, so that they differ in what is shown of them. */
  private static int nearDifference(Value before, Value after) {
    int same = Arrays.mismatch(before.toString().toCharArray(), after.toString().toCharArray());
    return same < MAX_VALUE_LENGTH ? 0 : same - CONTEXT;
  }

  private static String literal(Value value, Column column, int from) {
    if (!(value instanceof Value.Text known)) {
      return value.isMasked() ? "***" : value.toString();
    }
    String text = known.text();
    int to = Math.min(text.length(), from + MAX_VALUE_LENGTH);
    String shown = text.substring(from, to);
    if (column.kind() != Column.Kind.NUMBER && column.kind() != Column.Kind.BOOLEAN) {
      shown = "'" + shown.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }
    return (from > 0 ? "..." : "") + shown + (to < text.length() ? "..." : "");
  }

  /** Escapes all that could end a line, steer a terminal or reorder what it shows. */
  private static String visible(String text) {
    StringBuilder safe = new StringBuilder();
    for (int c : text.codePoints().toArray()) {
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            safe.append(c == '\n' ? "\\n" : "\\u%04x".formatted(c));
        default -> safe.appendCodePoint(c);
      }
    }
    return safe.toString();
  }
}
