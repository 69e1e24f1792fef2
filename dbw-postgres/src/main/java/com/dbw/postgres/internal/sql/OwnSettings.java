package com.dbw.postgres.internal.sql;

/** Overrides the settings of a role or a database that would break dbw's own statements. */
public final class OwnSettings {
  /** A select list that sets them for the current transaction. */
  public static final String LOCAL =
      """
      set_config('statement_timeout', '0', true), set_config('standard_conforming_strings', 'on', true),
      set_config('quote_all_identifiers', 'off', true), set_config('array_nulls', 'on', true),
      case when current_setting('transaction_timeout', true) <> '0' -- new in PostgreSQL 17
           then set_config('transaction_timeout', '0', true) end
      """;

  /**
   * A statement that lifts the time limits for a whole session. Only for a connection that dbw does
   * not share.
   */
  public static final String NO_TIME_LIMITS =
      """
      select set_config(name, '0', false) from pg_settings
      where name in ('statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_session_timeout')
      """;

  private OwnSettings() {}
}
