package com.dbw.h2;

import static com.dbw.spi.portable.RowReplayer.quote;

import com.dbw.TableName;
import com.dbw.spi.UndoLog.SequenceValue;
import com.dbw.spi.portable.Sql;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sequences and identity columns. An identity's name is {@code TABLE.COLUMN}. */
final class Sequences {
  /**
   * A sequence as it is now.
   *
   * @param next the value that it gives next
   * @param alter the start of a statement that changes it
   * @param users the tables that have it as an identity or in a default
   */
  record Sequence(SequenceValue next, long increment, String alter, List<TableName> users) {
    boolean isBefore(long one, long other) {
      return increment > 0 ? one < other : one > other;
    }
  }

  private static final int FIELDS = 5;

  private Sequences() {}

  static Map<TableName, Sequence> read(Sql sql, H2Catalog catalog) {
    Map<TableName, Sequence> all = new LinkedHashMap<>();
    Object[] texts =
        sql.list("SELECT dbw.dbw_next_values()", row -> (Object[]) row.getArray(1).getArray())
            .get(0);
    for (int at = 0; at < texts.length; at += FIELDS) {
      Object[] fields = Arrays.copyOfRange(texts, at, at + FIELDS);
      TableName object = new TableName((String) fields[0], (String) fields[1]);
      String column = (String) fields[2];
      if (OwnSchema.has((String) fields[0], object.name())) {
        continue;
      }
      TableName name =
          column.isEmpty() ? object : new TableName(object.schema(), object.name() + "." + column);
      all.put(
          name,
          new Sequence(
              new SequenceValue(name, Long.parseLong((String) fields[3]), false),
              Long.parseLong((String) fields[4]),
              column.isEmpty()
                  ? "ALTER SEQUENCE " + quote(object)
                  : "ALTER TABLE " + quote(object) + " ALTER COLUMN " + quote(column),
              column.isEmpty() ? catalog.drawingFrom(object) : List.of(object)));
    }
    return all;
  }

  /** Returns the statements that set some sequences, and move others forward if they are behind. */
  static List<String> moves(
      Map<TableName, Sequence> present, List<SequenceValue> exact, List<SequenceValue> atLeast) {
    Map<Sequence, Long> wanted = new LinkedHashMap<>();
    for (SequenceValue value : atLeast) {
      Sequence each = present.get(value.name());
      if (each != null
          && each.isBefore(wanted.getOrDefault(each, each.next.value()), value.value())) {
        wanted.put(each, value.value());
      }
    }
    for (SequenceValue value : exact) {
      Sequence each = present.get(value.name());
      if (each != null) {
        wanted.put(each, value.value());
      }
    }
    return wanted.entrySet().stream()
        .filter(move -> move.getValue() != move.getKey().next.value())
        .map(move -> move.getKey().alter + " RESTART WITH " + move.getValue())
        .toList();
  }
}
