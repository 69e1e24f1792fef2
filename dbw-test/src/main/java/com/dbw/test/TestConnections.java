package com.dbw.test;

import com.dbw.DbwException;
import com.dbw.Watcher;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * The connections whose uncommitted changes a test sees: its own from {@code connect()}, those that
 * it has included, and those of Spring's transactions. Not thread-safe.
 */
final class TestConnections implements AutoCloseable {
  private static final boolean HAS_SPRING =
      isOnClassPath("org.springframework.jdbc.datasource.ConnectionHolder");

  private final Watcher watcher;
  private final String database;
  private final @Nullable TestConnections factory;
  private final Set<Connection> included = new LinkedHashSet<>();

  /** Kept for an assertion on another thread, inside REQUIRES_NEW, or after their commit. */
  private final List<SpringTransactions> remembered = new ArrayList<>();

  private @Nullable Connection own;
  private String formerAppName = "";

  /** A dynamic test also has the connections of its factory. */
  TestConnections(Watcher watcher, String database, @Nullable TestConnections factory) {
    this.watcher = watcher;
    this.database = database;
    this.factory = factory;
    if (factory != null) {
      included.addAll(factory.included);
      remembered.addAll(factory.remembered);
    }
  }

  static boolean isOnClassPath(String className) {
    return ReflectionSupport.tryToLoadClass(className, TestConnections.class.getClassLoader())
        .toOptional()
        .isPresent();
  }

  void include(Connection connection) {
    included.add(connection);
  }

  /** Returns the test's own connection. The first call opens it, under an application name. */
  Connection own(String appName) {
    if (own != null) {
      return own;
    } else if (factory != null && factory.own != null) {
      return factory.own;
    }
    Connection connection = watcher.connect();
    own = connection;
    try {
      rollBack(connection); // else a rollback by the test would take the name back
      formerAppName = Objects.requireNonNullElse(connection.getClientInfo(Login.APP_NAME), "");
      connection.setClientInfo(Login.APP_NAME, appName);
    } catch (SQLException e) {
      throw new DbwException("The test's connection cannot be named: " + e.getMessage(), e);
    }
    included.add(connection);
    return connection;
  }

  /** Keeps the transactions that Spring has open on this thread, for the rest of the test. */
  void rememberSpring() {
    if (HAS_SPRING) {
      remembered.add(new SpringTransactions());
    }
  }

  /** Flushes Spring's transactions, and returns all connections. Some may be closed. */
  List<Connection> flushAll() {
    Set<Connection> all = new LinkedHashSet<>(included);
    if (HAS_SPRING) {
      List<SpringTransactions> spring = new ArrayList<>(remembered);
      spring.add(new SpringTransactions());
      spring.forEach(each -> each.flush().stream().filter(this::mayBeRead).forEach(all::add));
    }
    return List.copyOf(all);
  }

  /** A closed one counts: it tells the capture to leave out what it wrote before the start. */
  private boolean mayBeRead(Connection connection) {
    try {
      return connection.isClosed() || Login.databaseOf(connection).equals(database);
    } catch (SQLException e) {
      throw new DbwException("The test's transaction cannot be read: " + e.getMessage(), e);
    }
  }

  /** Rolls the test's own connection back, and closes it. */
  @Override
  public void close() {
    try (Connection connection = own) {
      if (connection != null) {
        rollBack(connection);
        connection.setClientInfo(Login.APP_NAME, formerAppName);
      }
    } catch (SQLException e) {
      throw new DbwException("The test's connection cannot be rolled back: " + e.getMessage(), e);
    }
  }

  /** Also with auto-commit on, where the statement BEGIN may have opened a transaction. */
  private static void rollBack(Connection connection) throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(false);
    connection.rollback();
    connection.setAutoCommit(autoCommit);
  }
}
