package com.dbw.jdbc.internal.sql;

import com.dbw.TableName;
import java.util.List;

/**
 * Writes to names that are not watched. Only the database can tell whether one is a view or a
 * partition of a table that is. Thread-safe.
 */
public final class UnwatchedWrite implements Command {
  private final List<TableName> names;
  private final Plain otherwise;
  private volatile boolean isCleared;

  UnwatchedWrite(List<TableName> names, Plain otherwise) {
    this.names = List.copyOf(names);
    this.otherwise = otherwise;
  }

  public List<TableName> names() {
    return names;
  }

  /** Returns what the statement is, apart from these writes. */
  public Plain otherwise() {
    return otherwise;
  }

  /** Takes note that none of the names leads to a watched table. */
  public void clear() {
    isCleared = true;
  }

  @Override
  public Command settled() {
    return isCleared ? otherwise : this;
  }
}
