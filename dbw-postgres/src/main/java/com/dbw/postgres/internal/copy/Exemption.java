package com.dbw.postgres.internal.copy;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Resources;

/** Keeps a copy's table from being captured, which would make an event of every event. */
final class Exemption {
  /** Asked for every batch, so without a join, which would cost more to plan than all the rest. */
  private static final String TRIGGERS =
      "pg_catalog.pg_trigger where (pg_identify_object(1255, tgfoid, 0)).identity = 'dbw.fire()'";

  private Exemption() {}

  /** Returns an SQL condition: the table has triggers of dbw's. */
  static String isCaptured(TableName table) {
    return "exists (select from %s and tgrelid = %s)".formatted(TRIGGERS, Quote.regclass(table));
  }

  /** Marks a table and removes dbw's triggers from it, if this role owns it. */
  static void claim(Sql sql, TableName table) {
    sql.update(
        Resources.text(Exemption.class, "exempt.sql")
            .formatted(Quote.regclass(table), Quote.literal(CopyMark.SENTENCE), TRIGGERS));
  }
}
