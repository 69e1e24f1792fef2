package com.dbw.jdbc.internal.proxy;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Stands in for an object that came from a watched connection, and must lead back only to that. */
abstract class ConnectionChildProxy<T> extends JdbcProxy<T> {
  final WatchedConnection connection;
  private @Nullable WatchedResultSet last;

  ConnectionChildProxy(T target, WatchedConnection connection) {
    super(target);
    this.connection = connection;
  }

  @Override
  final void unwrapped() throws SQLException {
    connection.unwrapped();
  }

  /**
   * Returns an answer of the driver's, with a result's stand-in in place of the result.
   *
   * @param owner the result's statement as the application holds it; null for the driver's own
   */
  @SuppressWarnings("ReferenceEquality") // Asked twice, a statement gives the same object.
  final @Nullable Object watched(@Nullable Object answer, @Nullable Statement owner) {
    if (!(answer instanceof ResultSet result)) {
      return connection.watched(answer);
    } else if (last == null || last.target != result) {
      last = WatchedResultSet.of(result, connection, owner);
    }
    return last;
  }
}
