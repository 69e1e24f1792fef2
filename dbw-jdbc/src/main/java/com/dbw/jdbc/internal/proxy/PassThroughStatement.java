package com.dbw.jdbc.internal.proxy;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The cheapest proxy, for a prepared statement with nothing to capture and no listener. */
final class PassThroughStatement extends ConnectionChildProxy<Statement> {
  private final String sql;

  PassThroughStatement(Statement target, WatchedConnection connection, String sql) {
    super(target, connection);
    this.sql = sql;
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
    StatementBroadcast broadcast = connection.factory.broadcast();
    if (broadcast.hasListeners() && method.getName().startsWith("execute")) {
      broadcast.tell(sql);
    }
    try {
      Object result = call(target, method, arguments);
      if (method.getReturnType() == ResultSet.class) {
        return watched(result, (Statement) self);
      }
      return method.getReturnType() == Connection.class ? connection.self : result;
    } catch (SQLException e) {
      connection.failed();
      throw e;
    }
  }
}
