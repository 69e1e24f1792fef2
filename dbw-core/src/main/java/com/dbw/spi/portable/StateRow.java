package com.dbw.spi.portable;

import com.dbw.DbwException;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.util.Optional;
import java.util.UUID;

/**
 * The row of {@link OwnTable#STATE}, and what a reader needs of the other tables at that instant.
 *
 * @param start the last number when this installation began
 * @param first the first stored number, or {@code last + 1}
 * @param pending whether there are committed records without a number
 */
record StateRow(
    String installation,
    long start,
    long first,
    long last,
    long gaps,
    boolean pending,
    long lastSchemaChange) {
  private static final int FORMAT_VERSION = 1;

  /**
   * Returns nothing if the table is empty, as after a tool has cleared every table between tests.
   */
  static Optional<StateRow> find(Sql sql) {
    return sql.first(
        """
        select format_version, installation, start_no,
          coalesce((%s), last_no + 1), last_no,
          (select count(*) from dbw_gap), coalesce((select min(op_no) from dbw_log), 1),
          (select count(*) from dbw_gap where %s)
        from dbw_state"""
            .formatted(sql.firstNumberQuery(), StoredSchemaChanges.IS_CHANGE),
        row -> {
          if (row.getLong(1) > FORMAT_VERSION) {
            throw new DbwException(
                "A newer dbw has set up %s. Use that one, or remove its history with its -p."
                    .formatted(sql.link().database().name()));
          }
          return new StateRow(
              row.getString(2),
              row.getLong(3),
              row.getLong(4),
              row.getLong(5),
              row.getLong(6) - row.getLong(8),
              row.getLong(7) == 0,
              row.getLong(8));
        });
  }

  static StateRow read(Sql sql) {
    return find(sql)
        .orElseThrow(
            () ->
                new DatabaseException(
                    Reason.NOT_INSTALLED,
                    "dbw's tables in %s were emptied. Starting a watch fills them again."
                        .formatted(sql.link().database().name()),
                    null));
  }

  static void create(Sql sql) {
    try {
      sql.update(
          """
          insert into dbw_state (id, format_version, installation, start_no, last_no)
          select 1, ?, ?, coalesce(max(op_no), 0), coalesce(max(op_no), 0) from dbw_log""",
          FORMAT_VERSION,
          UUID.randomUUID().toString());
    } catch (DatabaseException e) {
      if (find(sql).isEmpty()) { // else another dbw was quicker
        throw e;
      }
    }
  }
}
