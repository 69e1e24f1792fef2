package com.dbw.h2;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Gives a connection JDBC's {@code ApplicationName}, as the session's variable {@code @dbw_app}.
 * H2's driver refuses that property in most modes, and never tells the database in the others.
 */
final class NamedConnection implements InvocationHandler {
  private static final String APP_NAME = "ApplicationName";

  private final Connection target;

  private NamedConnection(Connection target) {
    this.target = target;
  }

  static Connection of(Connection target) {
    return (Connection)
        Proxy.newProxyInstance(
            NamedConnection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new NamedConnection(target));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    String called = method.getName();
    if (arguments == null) {
      if (called.equals("getClientInfo")) {
        Properties all = target.getClientInfo();
        all.setProperty(APP_NAME, name());
        return all;
      }
    } else if (called.equals("equals")) {
      return proxy == arguments[0];
    } else if (called.equals("getClientInfo") && APP_NAME.equals(arguments[0])) {
      return name();
    } else if (called.equals("setClientInfo") && APP_NAME.equals(arguments[0])) {
      setName((String) arguments[1]);
      return null;
    }
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private String name() throws SQLException {
    try (PreparedStatement query = target.prepareStatement("SELECT @dbw_app");
        ResultSet name = query.executeQuery()) {
      return name.next() && name.getString(1) != null ? name.getString(1) : "";
    }
  }

  /** The SET statement would make H2 prepare each statement of each session anew. */
  private void setName(@Nullable String name) throws SQLClientInfoException {
    try (PreparedStatement set = target.prepareStatement("SELECT SET(@dbw_app, NULLIF(?, ''))")) {
      set.setString(1, name);
      set.execute();
    } catch (SQLException e) {
      throw new SQLClientInfoException(e.getMessage(), Map.of(), e);
    }
  }
}
