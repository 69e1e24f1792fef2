package com.dbw.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads libpq's URLs and the driver's. What they leave out comes from the config, then from the
 * {@code PG…} variables. No message repeats the URL, which may hold a password.
 */
final class PostgresUrl {
  private static final Pattern SCHEME = Pattern.compile("(?i)(jdbc:)?postgres(ql)?:");
  private static final Pattern HOST = Pattern.compile("(\\[[\\w:.%]+]|[\\w.-]*)(?::(\\d{1,5}))?");
  private static final Pattern PARAMETERS = Pattern.compile("[^/]*(/[^/?@]*)?\\?\\w+=");
  private static final String FORM =
      "A URL looks like postgresql://user:password@host:5432/database.";

  private final Map<String, String> settings = new HashMap<>();
  private final boolean isJdbc;

  private PostgresUrl(boolean isJdbc) {
    this.isJdbc = isJdbc;
  }

  static boolean accepts(String url) {
    return SCHEME.matcher(url).lookingAt();
  }

  static Endpoint endpoint(DatabaseConfig config, Map<String, String> environment) {
    String url = config.connectionString();
    if (url == null && config.name() == null) {
      throw new UsageException("'name' is missing from 'database'. Add the database's name.");
    }
    PostgresUrl parts = url == null ? new PostgresUrl(false) : parse(url);
    // As in the original Dbw, a connection string overrides host and port, but not the login.
    parts.fill("host", config.host(), environment.get("PGHOST"), "localhost");
    parts.fill("port", Objects.toString(config.port(), null), environment.get("PGPORT"), "5432");
    parts.fill("user", config.user(), environment.get("PGUSER"), System.getProperty("user.name"));
    parts.fill("password", config.password(), environment.get("PGPASSWORD"));
    parts.fill("dbname", config.name(), environment.get("PGDATABASE"), parts.settings.get("user"));
    parts.fill("sslmode", parts.settings.containsKey("ssl") ? null : environment.get("PGSSLMODE"));
    parts.fill("connectTimeout", parts.settings.remove("connect_timeout"), "5");
    parts.fill("loginTimeout", "15");
    parts.fill("ApplicationName", "dbw");
    parts.fill("tcpKeepAlive", "true");
    parts.fill("assumeMinServerVersion", "13");
    parts.fill("prepareThreshold", "0"); // a transaction pooler loses named statements
    parts.fill("logServerErrorDetail", "false"); // details quote rows, which may be masked
    return parts.toEndpoint(Objects.requireNonNullElse(config.schema(), "public"));
  }

  private static PostgresUrl parse(String url) {
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      throw new UsageException("The connection string is not a PostgreSQL URL. " + FORM);
    }
    PostgresUrl parts = new PostgresUrl(scheme.group(1) != null);
    String rest = url.substring(scheme.end());
    rest = rest.startsWith("//") ? parts.takeLogin(rest.substring(2)) : "/" + rest;
    String[] pathAndQuery = rest.split("\\?", 2);
    String[] hostAndName = pathAndQuery[0].split("/", 2);
    for (String parameter :
        pathAndQuery.length > 1 ? pathAndQuery[1].split("&", -1) : new String[0]) {
      String[] pair = parameter.split("=", 2);
      parts.fill(pair[0], pair.length > 1 ? parts.decode(pair[1]) : null);
    }
    parts.fill("host", parts.decode(hostAndName[0]));
    parts.fill("dbname", hostAndName.length > 1 ? parts.decode(hostAndName[1]) : null);
    return parts;
  }

  /** People paste passwords unescaped, so the login ends at the last @ before the parameters. */
  private String takeLogin(String rest) {
    int at = rest.lastIndexOf('@');
    Matcher parameters = PARAMETERS.matcher(rest);
    if (parameters.lookingAt()) {
      at = rest.lastIndexOf('@', parameters.end());
    }
    if (at >= 0) {
      String[] login = rest.substring(0, at).split(":", 2);
      fill("user", decode(login[0]));
      fill("password", login.length > 1 ? decode(login[1]) : null);
    }
    return rest.substring(at + 1);
  }

  private String decode(String text) {
    try {
      return URLDecoder.decode(isJdbc ? text : text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new UsageException("The URL holds a % that starts no escape. Write it as %25.");
    }
  }

  /** Sets a key that has no value yet to the first candidate that is not empty. */
  private void fill(String key, @Nullable String... candidates) {
    for (String candidate : candidates) {
      if (candidate != null && !candidate.isEmpty()) {
        settings.putIfAbsent(key, candidate);
      }
    }
  }

  private Endpoint toEndpoint(String schema) {
    String hosts = hosts(take("host"), take("port"));
    String name = take("dbname");
    return new Endpoint(
        "org.postgresql.Driver",
        "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(name, UTF_8),
        settings,
        settings.get("user") + "@" + hosts + "/" + name,
        name,
        schema);
  }

  private String take(String key) {
    return Objects.requireNonNull(settings.remove(key));
  }

  private static String hosts(String list, String defaultPort) {
    if (list.startsWith("/")) {
      throw new UsageException("dbw cannot use a Unix socket. Give a host, such as localhost.");
    }
    StringJoiner hosts = new StringJoiner(",");
    for (String entry : list.split(",", -1)) {
      Matcher host =
          HOST.matcher(
              entry.matches("[\\p{XDigit}]*:[\\p{XDigit}]*:[\\p{XDigit}:.]*")
                  ? "[" + entry + "]"
                  : entry);
      String port = host.matches() ? Objects.requireNonNullElse(host.group(2), defaultPort) : "";
      if (!port.matches("[1-9]\\d{0,4}") || Integer.parseInt(port) > 65535) {
        throw new UsageException("The host or the port is not valid. " + FORM);
      }
      hosts.add((host.group(1).isEmpty() ? "localhost" : host.group(1)) + ":" + port);
    }
    return hosts.toString();
  }
}
