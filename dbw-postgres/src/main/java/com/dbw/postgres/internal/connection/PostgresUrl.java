package com.dbw.postgres.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbcurlresolver.PgPassParser;

/**
 * Reads libpq's URLs and connection strings, and the driver's URLs. What they leave out comes from
 * the config, then from a service file, then from the {@code PG…} variables. No message repeats the
 * URL, which may hold a password.
 */
public final class PostgresUrl {
  /** SQLAlchemy adds its driver, as in postgresql+psycopg. Django and Rails write postgis. */
  private static final Pattern SCHEME =
      Pattern.compile("(?i)(jdbc:)?post(gres|gresql|gis)(\\+\\w+)?:");

  private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d*)");
  private static final Pattern UP_TO_QUERY = Pattern.compile("[^/]*(/[^/?@]*)?\\?\\w+=");

  /** In {@code a:1/b@c}, the @ may be part of a database's name, or the / of a password. */
  private static final Pattern AMBIGUOUS = Pattern.compile("([^/]*@)?[\\w.-]+(:\\d+)?/[^/]*@[^/]*");

  static final String FORM = "A URL looks like postgresql://user:password@host:5432/database.";

  private final Map<String, String> parameters = new HashMap<>();
  private final boolean isJdbc;

  private PostgresUrl(boolean isJdbc) {
    this.isJdbc = isJdbc;
  }

  public static boolean accepts(String url) {
    return SCHEME.matcher(url).lookingAt() || KeywordString.accepts(url);
  }

  /** Works out where and how to connect, without connecting. */
  public static Endpoint endpoint(DatabaseConfig config, Map<String, String> variables) {
    LibpqEnvironment environment = new LibpqEnvironment(variables);
    String url = config.connectionString();
    if (url == null && config.name() == null) {
      throw new UsageException("'name' is missing from 'database'. Add the database's name.");
    }
    PostgresUrl parts = url == null ? new PostgresUrl(false) : parse(url);
    // As in the original Dbw, a connection string overrides host and port, but not the login.
    parts.fill("host", config.host());
    parts.fill("port", Objects.toString(config.port(), null));
    parts.fill("user", config.user());
    parts.fill("password", config.password());
    parts.fill("dbname", config.name());
    parts.readService(environment);
    LibpqParameters.fillFromVariables(parts.parameters, environment);
    parts.fill("user", System.getProperty("user.name"));
    parts.fill("dbname", parts.parameters.get("user"));
    LibpqParameters.renameForDriver(parts.parameters);
    Route route = Route.take(parts.parameters, url != null && !parts.isJdbc);
    if (route.isSocket()) {
      TlsParameters.switchOff(parts.parameters);
    } else {
      TlsParameters.apply(parts.parameters, environment);
    }
    parts.fill("connectTimeout", "5");
    parts.fill("loginTimeout", parts.loginTimeout(route));
    parts.fill("ApplicationName", "dbw");
    parts.fill("tcpKeepAlive", "true");
    parts.fill("assumeMinServerVersion", "13");
    parts.fill("prepareThreshold", "0"); // a transaction pooler loses named statements
    parts.fill("logServerErrorDetail", "false"); // details quote rows, which may be masked
    return parts.toEndpoint(route, Objects.requireNonNullElse(config.schema(), "public"));
  }

  private static PostgresUrl parse(String url) {
    if (KeywordString.accepts(url)) {
      PostgresUrl parts = new PostgresUrl(false);
      parts.parameters.putAll(KeywordString.parse(url));
      parts.readOlderTlsNames();
      return parts;
    }
    Matcher scheme = SCHEME.matcher(url);
    if (!scheme.lookingAt()) {
      throw new UsageException("The connection string is not a PostgreSQL URL. " + FORM);
    }
    PostgresUrl parts = new PostgresUrl(scheme.group(1) != null);
    String rest = url.substring(scheme.end());
    if (!parts.isJdbc && !rest.startsWith("//")) {
      throw new UsageException("The URL lacks the // after its scheme. " + FORM);
    }
    rest = rest.startsWith("//") ? parts.takeLogin(rest.substring(2)) : "/" + rest;
    String[] pathAndQuery = rest.split("\\?", 2);
    String[] hostAndName = pathAndQuery[0].split("/", 2);
    if (pathAndQuery.length > 1) {
      parts.readParameters(pathAndQuery[1]);
    }
    parts.readHosts(parts.decode(hostAndName[0]));
    parts.fill("dbname", hostAndName.length > 1 ? parts.decode(hostAndName[1]) : null);
    return parts;
  }

  /** A parameter overrides the rest of the URL, and an earlier one of its name. */
  private void readParameters(String query) {
    for (String parameter : query.split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      String value = pair.length > 1 ? decode(pair[1]) : "";
      if (!value.isEmpty()) {
        parameters.put(decode(pair[0]), value);
      } else if (pair[0].equals("ssl")) {
        parameters.put("ssl", "true");
      }
    }
    readOlderTlsNames();
  }

  /**
   * The driver's ssl=true also checks the certificate. asyncpg's ssl is another name for sslmode.
   */
  private void readOlderTlsNames() {
    String ssl = parameters.getOrDefault("ssl", "false").toLowerCase(Locale.ROOT);
    if (ssl.equals("true") || ssl.equals("1")) {
      fill("sslmode", isJdbc ? "verify-full" : "require");
    } else if (!ssl.equals("false") && !ssl.equals("0")) {
      fill("sslmode", parameters.remove("ssl"));
    }
    if (Objects.toString(parameters.remove("requiressl"), "").startsWith("1")) {
      fill("sslmode", "require");
    }
  }

  /** The driver's limit for all hosts together must not cut a connect_timeout short. */
  private String loginTimeout(Route route) {
    String each = parameters.getOrDefault("connectTimeout", "");
    int seconds = each.matches("\\d{1,6}") ? Integer.parseInt(each) : 5;
    return String.valueOf(seconds == 0 ? 0 : Math.max(15, seconds * route.hosts().size()));
  }

  /** Keeps hosts and ports apart, since a parameter may override either. */
  private void readHosts(String list) {
    StringJoiner hosts = new StringJoiner(",");
    StringJoiner ports = new StringJoiner(",");
    for (String entry : list.split(",", -1)) {
      Matcher both = WITH_PORT.matcher(entry);
      hosts.add(both.matches() ? both.group(1) : entry);
      ports.add(both.matches() ? both.group(2) : "");
    }
    fill("host", hosts.toString());
    fill("port", ports.toString().matches(",*") ? null : ports.toString());
  }

  private void readService(LibpqEnvironment environment) {
    Optional.ofNullable(parameters.remove("service"))
        .or(() -> environment.variable("PGSERVICE"))
        .ifPresent(service -> ServiceFile.read(service, environment).forEach(this::fill));
  }

  /** People paste passwords unescaped, so the login ends at the last @ before the parameters. */
  private String takeLogin(String rest) {
    Matcher query = UP_TO_QUERY.matcher(rest);
    String head = query.lookingAt() ? query.group() : rest;
    int at = head.lastIndexOf('@');
    if (AMBIGUOUS.matcher(head).matches()) {
      throw new UsageException(
          "The URL has an @ after its only /. Write an @ in a name as %40, a / in a password as %2F.");
    } else if (at >= 0) {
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

  /** Sets a parameter that has no value yet. An empty value counts as none. */
  private void fill(String key, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      parameters.putIfAbsent(key, value);
    }
  }

  private Endpoint toEndpoint(Route route, String schema) {
    String hosts = route.authority();
    String name = Objects.requireNonNull(parameters.remove("dbname"));
    // The driver would look up "a,b" or "[::1]" in .pgpass as one host, and find nothing.
    if (hosts.contains(",") || hosts.contains("[")) {
      fill("password", sharedPassword(route.hosts(), name));
    }
    return new Endpoint(
        "org.postgresql.Driver",
        "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(name, UTF_8),
        parameters,
        parameters.get("user") + "@" + route.description() + "/" + name,
        name,
        schema);
  }

  /** Returns the password in .pgpass if all hosts have the same: the driver sends one to all. */
  private @Nullable String sharedPassword(List<Host> hosts, String database) {
    Set<@Nullable String> found = new HashSet<>();
    for (Host host : hosts) {
      found.add(
          PgPassParser.getPassword(
              host.name(), String.valueOf(host.port()), database, parameters.get("user")));
    }
    return found.size() == 1 ? found.iterator().next() : null;
  }
}
