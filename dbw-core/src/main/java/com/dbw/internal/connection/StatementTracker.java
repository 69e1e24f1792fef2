package com.dbw.internal.connection;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Remembers a connection's open statements, since JDBC can cancel only through a statement. */
final class StatementTracker implements InvocationHandler {
  private final Connection target;
  private final List<Statement> statements = new CopyOnWriteArrayList<>();

  StatementTracker(Connection target) {
    this.target = target;
  }

  /** Returns the connection to use in place of the driver's. */
  Connection connection() {
    return (Connection)
        Proxy.newProxyInstance(
            StatementTracker.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
  }

  void cancelAll() throws SQLException {
    for (Statement statement : statements) {
      try {
        statement.cancel();
      } catch (SQLException e) {
        if (!statement.isClosed()) {
          throw e;
        }
      }
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // a connection equals only itself
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("equals")) {
      return proxy == arguments[0];
    }
    try {
      Object result = method.invoke(target, arguments);
      if (result instanceof Statement created) {
        forgetClosed();
        statements.add(created);
      }
      return result;
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private void forgetClosed() throws SQLException {
    for (Statement statement : List.copyOf(statements)) {
      if (statement.isClosed()) {
        statements.remove(statement);
      }
    }
  }
}
