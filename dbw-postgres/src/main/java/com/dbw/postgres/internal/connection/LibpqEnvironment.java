package com.dbw.postgres.internal.connection;

import com.dbw.UsageException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The environment as libpq sees it: its variables, and the default places of its files. */
record LibpqEnvironment(Map<String, String> variables) {
  private static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

  /** What Java puts in place of bytes that are no text in the locale's encoding. */
  private static final String UNDECODABLE = "\uFFFD";

  /** Returns a variable that is set and not empty. */
  Optional<String> variable(String name) {
    String value = variables.getOrDefault(name, "");
    if (value.contains(UNDECODABLE)) {
      throw new UsageException(
          "%s is not text in this locale's encoding. Set LC_ALL to a locale that has it, such as C.UTF-8."
              .formatted(name));
    }
    return value.isEmpty() ? Optional.empty() : Optional.of(value);
  }

  /** Returns a file in {@code ~/.postgresql}, such as root.crt. */
  Path tlsFile(String name) {
    return (WINDOWS ? home() : home().resolve(".postgresql")).resolve(name);
  }

  Path serviceFile() {
    return home().resolve(".pg_service.conf");
  }

  private Path home() {
    if (WINDOWS) {
      return Path.of(variable("APPDATA").orElse(""), "postgresql");
    }
    // If Java cannot spell HOME, the dbw command has put another way to it in user.home.
    String home = variables.getOrDefault("HOME", "");
    boolean usable = home.startsWith("/") && !home.contains(UNDECODABLE);
    return Path.of(usable ? home : System.getProperty("user.home"));
  }
}
