package com.dbw.web.internal.view;

import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.render.Labels;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One table's operations, counted by kind. */
public record TableCounts(String table, List<Count> kinds) {

  /**
   * The count of one kind.
   *
   * @param brief such as {@code +2}
   * @param words such as {@code 2 inserts}
   */
  record Count(String kind, String brief, String words) {}

  /** Describes each table. */
  public static List<TableCounts> of(Map<TableName, Map<Operation.Kind, Long>> counts) {
    return counts.entrySet().stream()
        .map(
            table ->
                new TableCounts(
                    Labels.of(table.getKey()),
                    table.getValue().entrySet().stream()
                        .sorted(Map.Entry.comparingByKey())
                        .map(kind -> count(kind.getKey(), kind.getValue()))
                        .toList()))
        .toList();
  }

  private static Count count(Operation.Kind kind, long count) {
    String name = kind.name().toLowerCase(Locale.ROOT);
    String brief =
        switch (kind) {
          case INSERT -> "+" + Numbers.of(count);
          case UPDATE -> "~" + Numbers.of(count);
          case DELETE -> "−" + Numbers.of(count);
          case TRUNCATE -> "truncated";
        };
    return new Count(name, brief, Numbers.count(count, name));
  }
}
