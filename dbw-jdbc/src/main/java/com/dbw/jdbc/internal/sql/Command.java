package com.dbw.jdbc.internal.sql;

/** What a statement's text does, as far as capture cares. */
public sealed interface Command
    permits Command.Plain, Command.Savepoint, Command.Opaque, UnwatchedWrite, Write {
  /** Returns what it amounts to, by what the database has told since the text was read. */
  default Command settled() {
    return this;
  }

  /** A statement of which only the kind matters. */
  enum Plain implements Command {
    /** A query, or a write that reaches no watched table. */
    PASS,
    /** DDL or a setting: names may mean something else afterwards, and some databases commit. */
    OTHER,
    COMMIT,
    ROLLBACK
  }

  /**
   * Sets, releases or rolls back to a savepoint.
   *
   * @param id its name, or the driver's object for one without a name
   */
  record Savepoint(Action action, Object id) implements Command {
    /** What is done with it. */
    public enum Action {
      SET,
      RELEASE,
      ROLL_BACK
    }
  }

  /**
   * May change rows in a way that cannot be followed.
   *
   * @param steers whether it may also end the transaction, or roll back a part of it
   */
  record Opaque(String reason, boolean steers) implements Command {}
}
