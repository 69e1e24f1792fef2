package com.dbw.test;

import com.dbw.DbwException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection leads, and as whom, according to its driver.
 *
 * @param database its URL without options, and with one spelling for this machine and default port
 */
record Login(String database, String user, @Nullable String app) {
  /** The standard client info property for a connection's application name. */
  static final String APP_NAME = "ApplicationName";

  /** Opens a connection, asks it, and closes it. */
  static Login of(Callable<Connection> source) {
    try (Connection connection = source.call()) {
      DatabaseMetaData about = connection.getMetaData();
      return new Login(
          databaseOf(connection),
          about.getUserName(),
          connection.getClientInfo().getProperty(APP_NAME));
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new DbwException("The data source gives no connection: " + e.getMessage(), e);
    }
  }

  static String databaseOf(Connection connection) throws SQLException {
    return String.valueOf(connection.getMetaData().getURL())
        .replaceFirst("\\?.*", "")
        .replaceFirst("//127\\.0\\.0\\.1\\b", "//localhost")
        .replace(":5432/", "/");
  }
}
