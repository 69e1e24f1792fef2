package com.dbw.h2;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** {@code jdbc:h2:}, where the database is, and settings that each follow a semicolon. */
final class H2Url {
  static final String PREFIX = "jdbc:h2:";

  private static final Pattern SEPARATOR = Pattern.compile("(?<!\\\\);");

  private H2Url() {}

  static boolean isInMemory(String url) {
    return url.matches("(?s)jdbc:h2:((tcp|ssl)://[^/]*/)?mem:.*");
  }

  static Endpoint endpoint(DatabaseConfig config) {
    String url = Objects.toString(config.connectionString(), "");
    if (!url.startsWith(PREFIX)) {
      throw new UsageException("H2 needs a URL, as in connectionString: jdbc:h2:./shop");
    }
    List<String> parts = List.of(SEPARATOR.split(url));
    String location = parts.get(0).substring(PREFIX.length());
    if (location.endsWith("mem:") || location.isEmpty() || location.equals(".")) {
      throw new UsageException(
          "Each connection to an unnamed H2 database has its own. Name it, as in jdbc:h2:mem:shop.");
    }
    Map<String, String> properties = new HashMap<>();
    Map<String, String> settings = new HashMap<>();
    StringJoiner withoutLogin = new StringJoiner(";").add(parts.get(0));
    for (String part : parts.subList(1, parts.size())) {
      String[] pair = part.split("=", 2);
      String key = pair[0].toLowerCase(Locale.ROOT);
      String value = pair[pair.length - 1].replaceAll("\\\\(.)", "$1");
      if (key.equals("user") || key.equals("password")) {
        properties.put(key, value);
      } else {
        settings.put(key, value);
        withoutLogin.add(part);
      }
    }
    if (config.user() != null) {
      properties.put("user", config.user());
    }
    if (config.password() != null) {
      properties.put("password", config.password());
    }
    // Else a mistyped path would make an empty database, in which nothing ever changes.
    if (!isInMemory(url) && !settings.containsKey("ifexists") && !settings.containsKey("init")) {
      properties.put("IFEXISTS", "TRUE");
    }
    String user = properties.getOrDefault("user", "");
    return new Endpoint(
        "org.h2.Driver",
        withoutLogin.toString(),
        properties,
        user.isEmpty() ? location : user + "@" + location,
        location.replaceFirst(".*[/\\\\:]", ""),
        schema(config, settings));
  }

  private static String schema(DatabaseConfig config, Map<String, String> settings) {
    String name =
        Objects.requireNonNullElse(config.schema(), settings.getOrDefault("schema", "PUBLIC"));
    if (name.matches("\".+\"")) {
      return name.substring(1, name.length() - 1);
    } else if ("true".equalsIgnoreCase(settings.get("database_to_lower"))) {
      return name.toLowerCase(Locale.ROOT);
    }
    return "false".equalsIgnoreCase(settings.get("database_to_upper"))
        ? name
        : name.toUpperCase(Locale.ROOT);
  }
}
