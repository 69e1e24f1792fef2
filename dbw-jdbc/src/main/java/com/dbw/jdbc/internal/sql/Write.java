package com.dbw.jdbc.internal.sql;

import com.dbw.TableName;

/**
 * One statement that writes to one table, which may be watched.
 *
 * @param text the statement without a closing semicolon
 * @param returns whether it has a RETURNING clause
 */
public record Write(
    Verb verb, Target target, String text, boolean returns, AffectedRows affectedRows)
    implements Command {

  /** The statement's first word. */
  public enum Verb {
    INSERT,
    UPDATE,
    DELETE,
    MERGE,
    TRUNCATE
  }

  /**
   * The table.
   *
   * @param sql its name as written
   * @param alias how the statement refers to its rows
   */
  public record Target(TableName name, String sql, String alias) {}
}
