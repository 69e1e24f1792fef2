package com.dbw.spi;

import com.dbw.Database;
import java.sql.Connection;
import java.sql.SQLException;

/** The way to one database. It connects when needed, so it outlives any one connection. */
public interface Link {

  /** Returns the label and type that this database's events carry. */
  Database database();

  /**
   * Runs work on the connection, which is in auto-commit and must be left so. The connection may
   * differ from call to call, and may go through a transaction pooler: keep no state on it. Nested
   * calls share one connection.
   *
   * @throws DatabaseException in place of any {@link SQLException}
   */
  <T> T call(Work<T> work);

  /** Tells whether its connections are dbw's alone, and not lent by the application. */
  default boolean ownsConnections() {
    return false;
  }

  /** Like {@link #call}, for work without a result. */
  default void run(Action action) {
    call(
        connection -> {
          action.on(connection);
          return true;
        });
  }

  /** Work with a result. */
  @FunctionalInterface
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  /** Work without a result. */
  @FunctionalInterface
  interface Action {
    void on(Connection connection) throws SQLException;
  }
}
