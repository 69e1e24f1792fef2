package com.dbw.internal.connection;

import com.dbw.Database;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.config.Target;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Makes a connector from a config: finds the class loader, then the dialect, then the endpoint. */
final class ConnectorFactory {
  /** A jar is loaded once: two copies of an embedded database would undo each other's locks. */
  private final Map<Path, ClassLoader> loaders = new HashMap<>();

  /**
   * Makes a connector. It connects only to ask a container which database it has.
   *
   * @param onlyQueries whether a JDBC driver is enough, for a database that has no dialect
   */
  Connector create(DatabaseConfig config, boolean onlyQueries, @Nullable DataSource dataSource) {
    WrapperUrl url = WrapperUrl.parse(Objects.requireNonNullElse(config.connectionString(), ""));
    Optional<DatabaseConfig> container = url.connectToContainer().map(WrapperUrl::configOf);
    if (container.isEmpty()) {
      return createDirect(config, onlyQueries, dataSource);
    }
    Connector direct = createDirect(container.get(), onlyQueries, dataSource);
    return new Connector(
        direct.dialect(),
        url.throughContainerDriver(direct.endpoint()),
        direct.database(),
        direct.loader(),
        dataSource);
  }

  private Connector createDirect(
      DatabaseConfig config, boolean onlyQueries, @Nullable DataSource dataSource) {
    ClassLoader loader = loader(config.driverPath());
    Dialects dialects = new Dialects(loader);
    String url = Objects.requireNonNullElse(config.connectionString(), "");
    Dialect dialect =
        onlyQueries && PlainJdbc.isJdbcUrl(url) && !dialects.anyAccepts(url)
            ? new PlainJdbc(url, loader)
            : dialects.find(config);
    Endpoint endpoint = dialect.endpoint(config);
    String label = Objects.requireNonNullElse(config.name(), endpoint.name());
    return new Connector(
        dialect, endpoint, new Database(label, dialect.type()), loader, dataSource);
  }

  /**
   * Makes a connector per target. Two databases with the same label are labelled with user, server
   * and database instead.
   */
  List<Connector> create(List<Target> targets) {
    List<Connector> all = targets.stream().map(this::create).toList();
    return all.stream()
        .map(one -> sharesLabel(one, all) ? one.withLabel(one.endpoint().place()) : one)
        .toList();
  }

  private Connector create(Target target) {
    try {
      return create(target.database(), !target.watchesTables(), null);
    } catch (UsageException e) {
      throw target.file() == null
          ? e
          : new UsageException(target.file() + ": " + e.getMessage(), e);
    }
  }

  private static boolean sharesLabel(Connector one, List<Connector> all) {
    return all.stream()
        .anyMatch(
            other ->
                one.database().equals(other.database())
                    && !one.endpoint().url().equals(other.endpoint().url()));
  }

  private ClassLoader loader(@Nullable Path jar) {
    ClassLoader own = ConnectorFactory.class.getClassLoader();
    return jar == null
        ? own
        : loaders.computeIfAbsent(jar.normalize(), path -> new JarFirstLoader(path, own));
  }
}
