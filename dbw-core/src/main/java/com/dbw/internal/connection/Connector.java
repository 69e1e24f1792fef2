package com.dbw.internal.connection;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.MissingJarException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.config.Target;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to one database: through its driver, or from the user's data source.
 *
 * @param loader the class loader of the driver and the dialect
 */
public record Connector(
    Dialect dialect,
    Endpoint endpoint,
    Database database,
    ClassLoader loader,
    @Nullable DataSource dataSource) {

  /** Finds dialect and driver for a config. Does not connect. */
  public static Connector of(DatabaseConfig config) {
    return new ConnectorFactory().create(config, false, null);
  }

  /** Asks a data source which database it leads to. */
  public static Connector of(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      return new ConnectorFactory().create(configOf(connection), false, dataSource);
    } catch (SQLException e) {
      throw new DbwException("The data source gives no connection: " + e.getMessage(), e);
    }
  }

  static DatabaseConfig configOf(Connection connection) throws SQLException {
    DatabaseMetaData metaData = connection.getMetaData();
    return DatabaseConfig.ofUrl(metaData.getURL(), metaData.getUserName(), null);
  }

  /** Like {@link #of(DatabaseConfig)}, but a database with only a JDBC driver will do. */
  public static Connector forQueries(DatabaseConfig config) {
    return new ConnectorFactory().create(config, true, null);
  }

  /**
   * Returns a connector per target. A target that has only queries needs no dialect.
   *
   * @throws UsageException naming the config file that is wrong
   */
  public static List<Connector> forTargets(List<Target> targets) {
    return new ConnectorFactory().create(targets);
  }

  /** Says what an error of this database means. */
  public DatabaseException explain(SQLException error) {
    return dialect.explain(error, endpoint.place());
  }

  /** Tells databases apart without asking them, whatever the role and the driver's options. */
  public String address() {
    return endpoint.url().replaceFirst("\\?.*", "");
  }

  /** Returns this connector with a password. */
  public Connector withPassword(String password) {
    return new Connector(dialect, endpoint.withPassword(password), database, loader, dataSource);
  }

  /** Returns this connector with further properties for the driver. */
  public Connector withProperties(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(endpoint.properties());
    all.putAll(more);
    Endpoint other =
        new Endpoint(
            endpoint.driverClass(),
            endpoint.url(),
            all,
            endpoint.place(),
            endpoint.name(),
            endpoint.defaultSchema());
    return new Connector(dialect, other, database, loader, dataSource);
  }

  /**
   * Returns the dialect's provider of a service, if it has one.
   *
   * @param type gives the {@link Dialect#type} that a provider serves
   */
  public <T> Optional<T> service(Class<T> service, Function<T, String> type) {
    return ServiceLoader.load(service, loader).stream()
        .map(ServiceLoader.Provider::get)
        .filter(provider -> type.apply(provider).equals(dialect.type()))
        .findFirst();
  }

  Connector withLabel(String label) {
    return new Connector(
        dialect, endpoint, new Database(label, dialect.type()), loader, dataSource);
  }

  /** Opens a connection, which the caller closes. */
  public Connection open() throws SQLException {
    if (dataSource != null) {
      return dialect.adapt(dataSource.getConnection());
    }
    Properties properties = new Properties();
    properties.putAll(endpoint.properties());
    Connection connection = driver().connect(endpoint.url(), properties);
    if (connection == null) {
      throw new UsageException(
          "The driver does not take the URL of %s. Check its form.".formatted(endpoint.place()));
    }
    return dialect.adapt(connection);
  }

  // Not through DriverManager, which would load every bundled driver and ignore driverPath.
  private Driver driver() {
    try {
      return Class.forName(endpoint.driverClass(), true, loader)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw MissingJarException.of(
          "The driver %s cannot be loaded.".formatted(endpoint.driverClass()),
          "Add the driver's Maven artifact.",
          e);
    }
  }
}
