package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.RowReader;
import java.util.List;

/**
 * Gives numbers to all that has committed. A backlog takes many calls, each a short transaction:
 * one long call would look like a server that has gone silent, and lose its work when it is cut
 * off.
 */
final class Numbering {
  private Numbering() {}

  /**
   * Numbers, and then reads a select list in the round trip of the last step.
   *
   * @param selectList may use the columns of {@code dbw.advance_step}
   */
  static <T> T thenSelect(Sql sql, String selectList, RowReader<T> row) {
    List<T> rows = List.of();
    while (rows.isEmpty()) {
      rows = sql.list("select " + selectList + " from dbw.advance_step()", row);
    }
    return rows.get(0);
  }
}
