package com.dbw.postgres.internal.sql;

/**
 * Marks the tables that a copy fills, which no watch may capture. It is a sentence in the table's
 * comment: every role can read that, and it survives a dump and a purge.
 */
public final class CopyMark {
  /** Stored in users' databases, so it must never change. */
  public static final String SENTENCE = "Filled by dbw copy, and never captured.";

  private CopyMark() {}

  /** Returns an SQL condition: the table with this OID has the mark. */
  public static String isOn(String oid) {
    return """
    exists (select from pg_catalog.pg_description
            where objoid = %s and classoid = 'pg_catalog.pg_class'::regclass and objsubid = 0
              and strpos(description, %s) > 0)
    """
        .formatted(oid, Quote.literal(SENTENCE));
  }
}
