package com.dbw.postgres.internal.connection;

import static java.util.Map.entry;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * Fills in libpq's parameters from their variables, and gives them the driver's names. The driver
 * ignores a name that it does not know, and would connect with less protection than was asked for,
 * or to another server.
 */
final class LibpqParameters {
  private static final Map<String, String> VARIABLES =
      Map.ofEntries(
          entry("host", "PGHOST"),
          entry("hostaddr", "PGHOSTADDR"),
          entry("port", "PGPORT"),
          entry("user", "PGUSER"),
          entry("password", "PGPASSWORD"),
          entry("dbname", "PGDATABASE"),
          entry("sslmode", "PGSSLMODE"),
          entry("sslrootcert", "PGSSLROOTCERT"),
          entry("sslcrl", "PGSSLCRL"),
          entry("sslcrldir", "PGSSLCRLDIR"),
          entry("sslcert", "PGSSLCERT"),
          entry("sslkey", "PGSSLKEY"),
          entry("sslcertmode", "PGSSLCERTMODE"),
          entry("sslnegotiation", "PGSSLNEGOTIATION"),
          entry("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
          entry("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION"),
          entry("channel_binding", "PGCHANNELBINDING"),
          entry("requirepeer", "PGREQUIREPEER"),
          entry("require_auth", "PGREQUIREAUTH"),
          entry("gssencmode", "PGGSSENCMODE"),
          entry("krbsrvname", "PGKRBSRVNAME"),
          entry("target_session_attrs", "PGTARGETSESSIONATTRS"),
          entry("connect_timeout", "PGCONNECT_TIMEOUT"));

  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "channel_binding", "channelBinding",
          "require_auth", "requireAuth",
          "gssencmode", "gssEncMode",
          "sslnegotiation", "sslNegotiation",
          "krbsrvname", "kerberosServerName",
          "target_session_attrs", "targetServerType",
          "connect_timeout", "connectTimeout");

  private static final Map<String, String> SERVER_TYPES =
      Map.of(
          "read-write", "primary",
          "read-only", "secondary",
          "standby", "secondary",
          "prefer-standby", "preferSecondary");

  /** The rest of libpq's names. {@link TlsParameters} knows those that start with ssl. */
  private static final Pattern OTHER_NAMES =
      Pattern.compile(
          "service|passfile|options|client_encoding|(fallback_)?application_name|keepalives\\w*"
              + "|tcp_user_timeout|requiressl|gsslib|gssdelegation|load_balance_hosts"
              + "|m(in|ax)_protocol_version|ssl\\w+");

  private LibpqParameters() {}

  static boolean isKnown(String name) {
    return VARIABLES.containsKey(name) || OTHER_NAMES.matcher(name).matches();
  }

  /** Adds the parameters that are still missing and have a variable. */
  static void fillFromVariables(Map<String, String> parameters, LibpqEnvironment environment) {
    VARIABLES.forEach(
        (name, variable) ->
            parameters.computeIfAbsent(
                name, absent -> environment.variable(variable).orElse(null)));
    if (environment.variable("PGREQUIRESSL").orElse("").startsWith("1")) {
      parameters.putIfAbsent("sslmode", "require");
    }
  }

  /** Renames parameters in place. One that was given under the driver's name wins. */
  static void renameForDriver(Map<String, String> parameters) {
    parameters.computeIfPresent(
        "target_session_attrs", (name, value) -> SERVER_TYPES.getOrDefault(value, value));
    DRIVER_NAMES.forEach(
        (name, driverName) -> {
          String value = parameters.remove(name);
          if (value != null) {
            parameters.putIfAbsent(driverName, value);
          }
        });
  }
}
