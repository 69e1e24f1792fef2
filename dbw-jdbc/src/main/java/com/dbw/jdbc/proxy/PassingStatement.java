package com.dbw.jdbc.proxy;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A prepared statement that nobody watches or listens to, at the least cost. */
final class PassingStatement extends Forwarder<Statement> {
  private final WatchedConnection connection;
  private final Connection owner;

  PassingStatement(Statement target, WatchedConnection connection, Connection owner) {
    super(target);
    this.connection = connection;
    this.owner = owner;
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
    try {
      Object result = call(target, method, arguments);
      return method.getReturnType() == Connection.class ? owner : result;
    } catch (SQLException e) {
      connection.failed();
      throw e;
    }
  }
}
