package com.dbw.jdbc.internal.proxy;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The cheapest proxy, for a prepared statement with nothing to capture and no listener. */
final class PassThroughStatement extends ConnectionChildProxy<Statement> {

  PassThroughStatement(Statement target, WatchedConnection connection) {
    super(target, connection);
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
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
