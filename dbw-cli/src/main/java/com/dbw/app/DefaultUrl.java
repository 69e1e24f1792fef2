package com.dbw.app;

import com.dbw.UsageException;
import com.dbw.config.EnvFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The database that the environment names, for a command without a target.
 *
 * @param origin where the URL is from, as a message says it
 */
record DefaultUrl(String url, String origin) {
  private static final String VARIABLE = "DATABASE_URL";
  private static final Path ENV_FILE = Path.of(".env");

  /** Those of libpq's variables that say where to connect. The dialect reads all of them. */
  private static final List<String> LIBPQ =
      List.of("PGSERVICE", "PGHOST", "PGHOSTADDR", "PGPORT", "PGDATABASE", "PGUSER");

  DefaultUrl {
    if (!Targets.isUrl(url)) {
      throw new UsageException(
          "%s is not a URL such as postgresql://app@localhost/shop. Correct it, or give a target."
              .formatted(origin));
    }
  }

  static Optional<DefaultUrl> find(Map<String, String> variables) {
    return valueOf(VARIABLE, variables)
        .map(url -> new DefaultUrl(url, VARIABLE))
        .or(() -> fromEnvFile(variables))
        .or(() -> fromLibpq(variables));
  }

  private static Optional<DefaultUrl> fromEnvFile(Map<String, String> variables) {
    if (!Files.exists(ENV_FILE) || Files.isDirectory(ENV_FILE)) { // a Python virtual environment
      return Optional.empty();
    }
    return EnvFile.value(ENV_FILE, VARIABLE, variables)
        .map(url -> new DefaultUrl(url, VARIABLE + " in " + ENV_FILE));
  }

  private static Optional<DefaultUrl> fromLibpq(Map<String, String> variables) {
    List<String> set = LIBPQ.stream().filter(name -> valueOf(name, variables).isPresent()).toList();
    return set.isEmpty()
        ? Optional.empty()
        : Optional.of(new DefaultUrl("postgresql://", String.join(", ", set)));
  }

  private static Optional<String> valueOf(String name, Map<String, String> variables) {
    return Optional.ofNullable(variables.get(name)).map(String::strip).filter(v -> !v.isEmpty());
  }

  @Override
  public String toString() {
    return origin; // the URL may hold a password
  }
}
