package com.dbw;

import java.util.List;
import java.util.Optional;

/**
 * One place that a {@link Session}'s changes come from: a database's triggers, its logical stream,
 * or a query. Every source can be read. What else it can do is a capability, which may be absent.
 */
public interface Source {

  /** Returns the database that its events name. */
  Database database();

  /** Once the session has started: says what is watched, such as {@code 12 tables}. */
  String subject();

  /** Once the session is planned: returns the watched tables, or the name of a query. */
  List<TableName> tables();

  /**
   * Asks the database for a table's foreign keys and generated columns, as they are now. It may be
   * called from any thread.
   */
  default TableKeys keys(TableName table) {
    return TableKeys.NONE;
  }

  /** Tells whether it alters the database in a way that {@link Session#close} puts back. */
  default boolean cleansUpOnClose() {
    return false;
  }

  /** Returns its stored history, if it keeps one. */
  default Optional<History> history() {
    return Optional.empty();
  }

  /** Returns its triggers, if it works by triggers that can outlast the session. */
  default Optional<TriggerSetup> triggers() {
    return Optional.empty();
  }
}
