package com.dbw.internal.connection;

import com.dbw.MissingJarException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Link;
import com.dbw.spi.TriggerCapture;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Stands in for the dialect of a database that has only a JDBC driver. Queries can be watched. */
final class PlainJdbc implements Dialect {
  private static final Pattern SCHEME = Pattern.compile("jdbc:\\w+:");

  /** A password as a parameter, or after a user's name. */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?:password|pwd|secret|token)\\w*=(\\{[^}]*}|[^;&]*)|//[^/:@]*:([^/]*)@|:\\w+/([^/@]*)@");

  private final String type;
  private final String url;
  private final ClassLoader loader;
  private final List<String> secrets = new ArrayList<>();

  PlainJdbc(String url, ClassLoader loader) {
    this.type = url.split(":", 3)[1];
    this.url = url;
    this.loader = loader;
    Matcher secret = SECRET.matcher(url);
    while (secret.find()) {
      IntStream.of(1, 2, 3)
          .mapToObj(secret::group)
          .filter(text -> text != null && !text.isEmpty())
          .forEach(secrets::add);
    }
  }

  static boolean isJdbcUrl(String url) {
    return SCHEME.matcher(url).lookingAt();
  }

  @Override
  public String type() {
    return type;
  }

  @Override
  public boolean accepts(String other) {
    return other.equals(url);
  }

  /** Only the driver knows the URL's form, so it is passed on whole, and never shown whole. */
  @Override
  public Endpoint endpoint(DatabaseConfig config) {
    Map<String, String> login = new HashMap<>();
    Optional.ofNullable(config.user()).ifPresent(user -> login.put("user", user));
    Optional.ofNullable(config.password()).ifPresent(password -> login.put("password", password));
    String place =
        (config.user() == null ? "" : config.user() + "@") + SECRET.matcher(url).replaceAll("***");
    return new Endpoint(
        driverClass(), url, login, place, Objects.requireNonNullElse(config.name(), type), null);
  }

  private String driverClass() {
    try {
      for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
        if (driver.acceptsURL(url)) {
          return driver.getClass().getName();
        }
      }
    } catch (SQLException e) {
      throw explain(e, "jdbc:" + type);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new UsageException(
          "A JDBC driver cannot be loaded (%s). Check its jar.".formatted(e.getMessage()), e);
    }
    throw MissingJarException.of(
        "No driver takes a URL that starts with 'jdbc:%s:'.".formatted(type),
        "Add the driver's Maven artifact.",
        null);
  }

  /** Leaves out the cause, whose text may repeat the URL and its password. */
  @Override
  public DatabaseException explain(SQLException error, String place) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    String text = String.valueOf(error.getMessage()).replaceFirst("(?s)\\R.*", "");
    for (String secret : secrets) {
      text = text.replace(secret, "***");
    }
    if (state.startsWith("28")) {
      return new DatabaseException(
          Reason.PASSWORD,
          "Cannot log in to %s: %s. Check the user and the password.".formatted(place, text),
          null);
    } else if (state.startsWith("08")
        || error instanceof SQLTransientConnectionException
        || error instanceof SQLNonTransientConnectionException
        || error instanceof SQLRecoverableException) {
      return new DatabaseException(
          Reason.UNAVAILABLE, "No connection to %s: %s.".formatted(place, text), null);
    }
    return new DatabaseException(Reason.OTHER, text, null);
  }

  @Override
  public TriggerCapture triggers(Link link) {
    throw new UsageException(
        "Without a dialect for %s, only queries can be watched.".formatted(type));
  }
}
