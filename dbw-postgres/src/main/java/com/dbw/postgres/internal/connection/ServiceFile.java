package com.dbw.postgres.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads pg_service.conf. The driver's own parser gives up on any key that only libpq knows, such as
 * {@code sslcrl} or {@code connect_timeout}.
 */
final class ServiceFile {
  private ServiceFile() {}

  /** Returns a service's parameters from the user's file, else from the system's. */
  static Map<String, String> read(String service, LibpqEnvironment environment) {
    List<Path> files = new ArrayList<>();
    files.add(
        Optional.ofNullable(System.getProperty("org.postgresql.pgservicefile"))
            .or(() -> environment.variable("PGSERVICEFILE"))
            .map(Path::of)
            .orElseGet(environment::serviceFile));
    environment
        .variable("PGSYSCONFDIR")
        .ifPresent(dir -> files.add(Path.of(dir, "pg_service.conf")));
    for (Path file : files) {
      Map<String, String> parameters = Files.exists(file) ? section(service, file) : null;
      if (parameters != null) {
        return parameters;
      }
    }
    throw new UsageException(
        "Service '%s' is not in %s. Check the name (in the URL or PGSERVICE), or set PGSERVICEFILE."
            .formatted(service, files.get(0)));
  }

  /** Of two sections with one name the first counts, and so does the first of two keys. */
  private static @Nullable Map<String, String> section(String service, Path file) {
    List<String> lines = lines(file);
    int header = 0;
    while (header < lines.size() && !lines.get(header).startsWith("[" + service + "]")) {
      header++;
    }
    if (header == lines.size()) {
      return null;
    }
    Map<String, String> parameters = new HashMap<>();
    for (int i = header + 1; i < lines.size() && !lines.get(i).startsWith("["); i++) {
      String line = lines.get(i);
      String[] pair = line.split("=", 2);
      if (pair.length == 2 && pair[0].matches("\\w+") && !pair[0].equals("service")) {
        parameters.putIfAbsent(pair[0], pair[1]);
      } else if (!line.isEmpty() && !line.startsWith("#")) {
        throw new UsageException(
            "%s, line %d: write a parameter as key=value, without spaces.".formatted(file, i + 1));
      }
    }
    return parameters;
  }

  private static List<String> lines(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8).lines().map(String::strip).toList();
    } catch (IOException e) {
      throw new UsageException("Cannot read %s. Check its permissions.".formatted(file), e);
    }
  }
}
