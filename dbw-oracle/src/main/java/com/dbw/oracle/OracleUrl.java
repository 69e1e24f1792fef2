package com.dbw.oracle;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.Endpoint;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes a connection string apart, so that no password stays in it. */
final class OracleUrl {
  /** An address has no @, so all before the last one is user and password. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?s)(?<driver>jdbc:oracle:\\w+:)(?:(?<user>\"[^\"]+\"|[^/@\"]+)(?:/(?<password>.*?))?)?"
              + "@(?<address>[^@?]+)(?:\\?(?<options>(?:[\\w.$]+=.*)?))?");

  private OracleUrl() {}

  static Endpoint endpoint(DatabaseConfig config) {
    Matcher url = FORM.matcher(Objects.toString(config.connectionString(), "").strip());
    if (!url.matches()) {
      throw new UsageException(
          "Oracle needs a connectionString such as jdbc:oracle:thin:@//localhost:1521/FREEPDB1.");
    }
    Map<String, String> properties = new HashMap<>();
    properties.put("v$session.program", "dbw");
    properties.put("oracle.net.CONNECT_TIMEOUT", "10000");
    properties.put("oracle.jdbc.implicitStatementCacheSize", "40");
    // By region, the login fails with ORA-01882 if the server does not know this machine's zone.
    properties.put("oracle.jdbc.timezoneAsRegion", "false");
    // An image up to this size comes with its row. The default has changed between drivers.
    properties.put("oracle.jdbc.defaultLobPrefetchSize", "8000");
    put(properties, "user", url.group("user"));
    put(properties, "password", unquoted(url.group("password")));
    String options = withoutSecrets(Objects.toString(url.group("options"), ""), properties);
    put(properties, "user", config.user());
    put(properties, "password", config.password());
    String user = properties.get("user");
    if (user == null) {
      throw new UsageException(
          "Oracle needs a user. Give it as 'user:' in the config, or as in"
              + " jdbc:oracle:thin:scott@//localhost:1521/FREEPDB1.");
    }
    String address = url.group("address");
    // A proxy user, as in app[owner], works in the schema in brackets.
    String schema =
        Objects.requireNonNullElse(config.schema(), user.replaceFirst(".*\\[(.*)]$", "$1"));
    return new Endpoint(
        "oracle.jdbc.OracleDriver",
        url.group("driver") + "@" + address + options,
        properties,
        user + "@" + address.replaceFirst("^//", "").replaceAll("\\s+", " "),
        name(address),
        stored(schema));
  }

  private static String withoutSecrets(String options, Map<String, String> properties) {
    StringJoiner kept = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String option : options.split("&", -1)) {
      String[] parts = option.split("=", 2);
      String key = parts[0].toLowerCase(Locale.ROOT);
      if (parts.length == 2 && (key.equals("user") || key.contains("password"))) {
        put(properties, key.matches("user|password") ? key : parts[0], unquoted(parts[1]));
      } else if (!option.isEmpty()) {
        kept.add(option);
      }
    }
    return kept.toString();
  }

  private static void put(Map<String, String> properties, String key, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      properties.put(key, value);
    }
  }

  private static @Nullable String unquoted(@Nullable String text) {
    return text == null ? null : text.replaceFirst("(?s)^\"(.*)\"$", "$1");
  }

  /** Oracle stores a name in upper case, unless it is quoted. */
  private static String stored(String name) {
    return name.startsWith("\"") ? name.replace("\"", "") : name.toUpperCase(Locale.ROOT);
  }

  private static String name(String address) {
    Matcher service =
        Pattern.compile("(?i)\\(\\s*(?:SERVICE_NAME|SID)\\s*=\\s*([^)\\s]+)").matcher(address);
    return service.find() ? service.group(1) : address.replaceFirst("(?s).*[/:]", "");
  }
}
