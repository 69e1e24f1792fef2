package com.dbw.jdbc;

import com.dbw.Output;
import com.dbw.UsageException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver of {@code jdbc:dbw:} URLs. Changes go to the SLF4J log, or to the {@link Output}s that
 * are registered as services; statements go to such {@link StatementListener}s.
 */
public final class DbwDriver implements Driver {
  private static final String CANNOT_CONNECT = "08001";

  static {
    try {
      DriverManager.registerDriver(new DbwDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /** Connections with the same options share a watcher, and so one order of transactions. */
  private final Map<List<String>, JdbcWatcher> watchers = new HashMap<>();

  @Override
  public boolean acceptsURL(@Nullable String url) {
    return url != null && url.startsWith(ProxyUrl.PREFIX);
  }

  @Override
  public @Nullable Connection connect(String url, Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    ProxyUrl parsed = ProxyUrl.parse(url);
    JdbcWatcher watcher = watcher(parsed);
    return watcher.wrap(driver(parsed).connect(parsed.target(), info));
  }

  private synchronized JdbcWatcher watcher(ProxyUrl url) throws SQLException {
    try {
      return watchers.computeIfAbsent(
          url.options(), options -> withListeners(url.configure(JdbcWatcher.builder())));
    } catch (UsageException e) {
      throw new SQLException(e.getMessage(), CANNOT_CONNECT, e);
    }
  }

  private static JdbcWatcher withListeners(JdbcWatcher.Builder builder) {
    List<Output> outputs =
        ServiceLoader.load(Output.class).stream().map(ServiceLoader.Provider::get).toList();
    (outputs.isEmpty() ? List.<Output>of(new ChangeLog()) : outputs).forEach(builder::listener);
    ServiceLoader.load(StatementListener.class).forEach(builder::statementListener);
    return builder.build();
  }

  private static Driver driver(ProxyUrl url) throws SQLException {
    try {
      return DriverManager.getDriver(url.target());
    } catch (SQLException e) {
      throw new SQLException(
          "No driver takes what follows jdbc:dbw: and its options. Write it as the database's own URL without 'jdbc:', and put its driver on the class path.",
          CANNOT_CONNECT,
          e);
    }
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) throws SQLException {
    if (!acceptsURL(url)) {
      return new DriverPropertyInfo[0];
    }
    ProxyUrl parsed = ProxyUrl.parse(url);
    return driver(parsed).getPropertyInfo(parsed.target(), info);
  }

  @Override
  public int getMajorVersion() {
    return 0;
  }

  @Override
  public int getMinorVersion() {
    return 1;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    throw new SQLFeatureNotSupportedException("dbw logs through SLF4J.");
  }
}
