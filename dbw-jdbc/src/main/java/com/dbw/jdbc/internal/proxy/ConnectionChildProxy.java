package com.dbw.jdbc.internal.proxy;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * A proxy for a statement or for metadata. Nothing that it returns may lead to the driver's own
 * connection, where writes would go unseen.
 */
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
   * Returns what the driver returned, or a proxy if that is a result set.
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
