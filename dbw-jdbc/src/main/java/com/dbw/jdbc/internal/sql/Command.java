package com.dbw.jdbc.internal.sql;

/** What a statement's text does, as far as capture cares. */
public sealed interface Command
    permits Command.Plain, Command.Savepoint, Command.Opaque, UnwatchedWrite, Write {

  /** A statement of which only the kind matters. */
  enum Plain implements Command {
    /** A query, or a write that reaches no watched table. */
    PASS,
    /**
     * CREATE, ALTER or DROP. Names may mean something else afterwards, and some databases commit.
     */
    DDL,
    /** A setting, or another statement that changes no rows. It too may change names, or commit. */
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
   * May change rows in a way that cannot be captured.
   *
   * @param controlsTransaction whether it may also end the transaction, or roll back a part of it
   */
  record Opaque(String reason, boolean controlsTransaction) implements Command {}
}
