package com.dbw.spi;

import com.dbw.TableName;
import java.util.function.Predicate;

/**
 * Which tables of a log are meant. A table may have had several names there.
 *
 * @param wanted a table is meant if any of its names passes this
 * @param excluded but not if its last name passes this
 */
public record LogTables(Predicate<TableName> wanted, Predicate<TableName> excluded) {
  public static final LogTables ALL = new LogTables(table -> true, table -> false);

  /** Returns the tables that both mean. */
  public LogTables and(LogTables other) {
    return new LogTables(wanted.and(other.wanted), excluded.or(other.excluded));
  }
}
