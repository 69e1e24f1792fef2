package com.dbw.internal.connection;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.config.Target;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Opens connections to one database: through its driver, or from the user's data source.
 *
 * @param loader where the driver is
 */
public record Connector(
    Dialect dialect,
    Endpoint endpoint,
    Database database,
    ClassLoader loader,
    @Nullable DataSource dataSource) {

  /** Finds dialect and driver for a config. Does not connect. */
  public static Connector of(DatabaseConfig config) {
    return of(config, new HashMap<>());
  }

  /** A jar is loaded once: two copies of an embedded database would undo each other's locks. */
  private static Connector of(DatabaseConfig config, Map<Path, ClassLoader> loaders) {
    Path jar = config.driverPath();
    ClassLoader own = Connector.class.getClassLoader();
    ClassLoader loader =
        jar == null
            ? own
            : loaders.computeIfAbsent(jar.normalize(), j -> new JarFirstLoader(j, own));
    return of(config, loader, null);
  }

  /**
   * Returns a connector per target. Databases that would share a label are called by their place.
   *
   * @throws UsageException naming the config file that is wrong
   */
  public static List<Connector> forTargets(List<Target> targets) {
    Map<Path, ClassLoader> loaders = new HashMap<>();
    List<Connector> all = targets.stream().map(target -> forTarget(target, loaders)).toList();
    return all.stream()
        .map(
            one ->
                all.stream().anyMatch(one::isMistakenFor)
                    ? one.withLabel(one.endpoint.place())
                    : one)
        .toList();
  }

  private static Connector forTarget(Target target, Map<Path, ClassLoader> loaders) {
    try {
      return of(target.database(), loaders);
    } catch (UsageException e) {
      throw target.file() == null
          ? e
          : new UsageException(target.file() + ": " + e.getMessage(), e);
    }
  }

  /** Says what an error of this database means. */
  public DatabaseException explain(SQLException error) {
    return dialect().explain(error, endpoint.place());
  }

  /** Tells databases apart without asking them, whatever the role and the driver's options. */
  public String address() {
    return endpoint.url().replaceFirst("\\?.*", "");
  }

  private boolean isMistakenFor(Connector other) {
    return !endpoint.url().equals(other.endpoint.url()) && database.equals(other.database);
  }

  /** Asks a data source which database it leads to. */
  public static Connector of(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      DatabaseMetaData about = connection.getMetaData();
      return of(
          DatabaseConfig.ofUrl(about.getURL(), about.getUserName(), null),
          Connector.class.getClassLoader(),
          dataSource);
    } catch (SQLException e) {
      throw new DbwException("The data source gives no connection: " + e.getMessage(), e);
    }
  }

  private static Connector of(
      DatabaseConfig config, ClassLoader loader, @Nullable DataSource dataSource) {
    Dialect dialect = new Dialects(loader).find(config);
    Endpoint endpoint = dialect.endpoint(config);
    String label = Objects.requireNonNullElse(config.name(), endpoint.name());
    return new Connector(
        dialect, endpoint, new Database(label, dialect.type()), loader, dataSource);
  }

  /** Returns this connector with a password. */
  public Connector withPassword(String password) {
    return new Connector(dialect, endpoint.withPassword(password), database, loader, dataSource);
  }

  /** Returns this connector with further properties for the driver. */
  public Connector withProperties(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(endpoint.properties());
    all.putAll(more);
    Endpoint at = endpoint;
    Endpoint other =
        new Endpoint(at.driverClass(), at.url(), all, at.place(), at.name(), at.defaultSchema());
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

  private Connector withLabel(String label) {
    return new Connector(
        dialect, endpoint, new Database(label, dialect.type()), loader, dataSource);
  }

  /** Opens a connection, which the caller closes. */
  public Connection open() throws SQLException {
    if (dataSource != null) {
      return dataSource.getConnection();
    }
    Properties properties = new Properties();
    properties.putAll(endpoint.properties());
    Connection connection = driver().connect(endpoint.url(), properties);
    if (connection == null) {
      throw new UsageException(
          "The driver does not take the URL of %s. Check its form.".formatted(endpoint.place()));
    }
    return connection;
  }

  // Not through DriverManager, which would load every bundled driver and ignore driverPath.
  private Driver driver() {
    try {
      return Class.forName(endpoint.driverClass(), true, loader)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new UsageException(
          "The driver %s cannot be loaded. Add its jar to the class path or name it in driverPath."
              .formatted(endpoint.driverClass()),
          e);
    }
  }
}
