package com.dbw.internal.connection;

import com.dbw.DbwException;
import com.dbw.Writer;
import com.dbw.spi.AuditLog;
import com.dbw.spi.Endpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The connections that an application gets from a data source or URL, as opposed to dbw's own. They
 * differ in the application name. Thread-safe.
 */
public final class ApplicationConnections {
  private static final String APP_NAME = "ApplicationName";

  private final Connector connector;
  private final AuditLog log;
  private volatile @Nullable Writer writer;

  public ApplicationConnections(Connector own, AuditLog log) {
    Endpoint at = own.endpoint();
    Map<String, String> properties = new HashMap<>(at.properties());
    log.appNameProperty().ifPresent(name -> properties.remove(name, Writer.DBW));
    Endpoint unnamed =
        new Endpoint(
            at.driverClass(), at.url(), properties, at.place(), at.name(), at.defaultSchema());
    this.connector =
        new Connector(own.dialect(), unnamed, own.database(), own.loader(), own.dataSource());
    this.log = log;
  }

  /** Opens a connection, which the caller closes. */
  public Connection open() {
    try {
      return connector.open();
    } catch (SQLException e) {
      throw new DbwException("The database gives no connection: " + e.getMessage(), e);
    }
  }

  /** Returns who the database takes these connections for, if the dialect can tell. */
  public Optional<Writer> writer() {
    if (writer == null) {
      try (Connection connection = open()) {
        writer = log.writerOf(connection).orElse(null);
      } catch (SQLException e) {
        throw connector.explain(e);
      }
    }
    return Optional.ofNullable(writer);
  }

  /** Runs work while a connection has dbw's application name, if its driver can change the name. */
  public static void asDbw(Connection connection, Runnable work) throws SQLException {
    Properties info = connection.getClientInfo(); // null from SQLite's driver
    String name = info == null ? Writer.DBW : info.getProperty(APP_NAME, Writer.DBW);
    if (name.equals(Writer.DBW)) {
      work.run();
      return;
    }
    connection.setClientInfo(APP_NAME, Writer.DBW);
    try {
      work.run();
    } finally {
      restoreName(connection, name);
    }
  }

  /** Never throws: a cancel that hits this statement must not make committed work look failed. */
  private static void restoreName(Connection connection, String name) {
    try {
      connection.setClientInfo(APP_NAME, name);
    } catch (SQLException e) {
      LoggerFactory.getLogger(ApplicationConnections.class).debug("Cannot restore the name", e);
    }
  }
}
