package com.dbw.internal.connection;

import com.dbw.DbwException;
import com.dbw.MissingJarException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * A URL that may belong to a driver which wraps the database's own: dbw's proxy, {@code jdbc:dbw:},
 * or that of Testcontainers, {@code jdbc:tc:}. No message quotes it, since it may hold a password.
 *
 * @param options the proxy's, such as {@code tables=a,b}
 * @param target the URL without the proxy's part
 */
public record WrapperUrl(List<String> options, String target) {
  public static final String PROXY = "jdbc:dbw:";

  private static final String CONTAINER = "jdbc:tc:";

  /** Takes any URL. */
  public static WrapperUrl parse(String url) {
    if (!url.startsWith(PROXY)) {
      return new WrapperUrl(List.of(), url);
    }
    List<String> parts = List.of(url.substring(PROXY.length()).split(":", -1));
    List<String> options =
        parts.stream().limit(parts.size() - 1L).takeWhile(part -> part.contains("=")).toList();
    String rest = String.join(":", parts.subList(options.size(), parts.size()));
    return new WrapperUrl(options, rest.startsWith("jdbc:") ? rest : "jdbc:" + rest);
  }

  /** Returns the columns of the proxy's {@code mask} options. */
  public String[] masks() {
    return options.stream()
        .map(option -> option.split("=", 2))
        .filter(option -> option[0].strip().equals("mask"))
        .flatMap(option -> Stream.of(option[1].split(",", -1)))
        .map(String::strip)
        .toArray(String[]::new);
  }

  /**
   * Starts the container of a {@code jdbc:tc:} URL, if it does not run yet. It may stop when its
   * last connection closes.
   *
   * @return a connection, which the caller closes; nothing for any other URL
   */
  public Optional<Connection> connectToContainer() {
    if (!target.startsWith(CONTAINER)) {
      return Optional.empty();
    }
    try {
      return Optional.of(containerDriver().connect(target, new Properties()));
    } catch (SQLException | IllegalStateException | UnsupportedOperationException e) {
      throw new DbwException("Testcontainers gives no connection: " + e.getMessage(), e);
    }
  }

  /** Returns a config with the URL that the container has now, for its dialect to read. */
  static DatabaseConfig configOf(Connection container) {
    try (container) {
      return Connector.configOf(container);
    } catch (SQLException e) {
      throw new DbwException("The container's connection is lost: " + e.getMessage(), e);
    }
  }

  /** Sends an endpoint's connections through Testcontainers, which alone knows the password. */
  Endpoint throughContainerDriver(Endpoint direct) {
    return new Endpoint(
        containerDriver().getClass().getName(),
        target,
        direct.properties(),
        direct.place(),
        direct.name(),
        direct.defaultSchema());
  }

  private Driver containerDriver() {
    try {
      return DriverManager.getDriver(target);
    } catch (SQLException e) {
      throw MissingJarException.of(
          "No driver takes a URL that starts with 'jdbc:tc:'.",
          "Add the Maven artifact of org.testcontainers for that database.",
          null);
    }
  }

  @Override
  public String toString() {
    return PROXY + options;
  }
}
