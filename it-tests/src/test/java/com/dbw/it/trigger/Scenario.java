package com.dbw.it.trigger;

import com.dbw.it.support.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file in {@code scenarios}: SQL under {@code -- setup} and {@code -- action}, some JSON fields
 * of each operation under {@code -- expect}, and {@code -- undo: restores} or {@code refuses}, with
 * any words that the refusal must have. {@code -- needs: 15} sets the oldest server.
 */
record Scenario(
    String name,
    int needs,
    String setup,
    String action,
    List<Map<String, Object>> expected,
    String undo) {

  static List<Scenario> all() throws IOException, URISyntaxException {
    try (Stream<Path> files =
        Files.list(Path.of(Scenario.class.getResource("/scenarios").toURI()))) {
      return files.sorted().map(Scenario::read).toList();
    }
  }

  private static Scenario read(Path file) {
    try {
      String[] parts = Files.readString(file).split("(?m)^-- (setup|action|expect|undo:)", -1);
      Matcher needs = Pattern.compile("-- needs: (\\d+)").matcher(parts[0]);
      return new Scenario(
          file.getFileName().toString(),
          needs.find() ? Integer.parseInt(needs.group(1)) : 0,
          parts[1],
          parts[2],
          Json.lines(parts[3].strip().replaceAll("(?m)^-- ", "")),
          parts[4].strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Roles, publications, a few settings and a superuser's dbw are for superusers only. */
  boolean needsSuperuser() {
    return (setup + action).matches("(?s).*(create role|session_replication_role|dbw\\.).*");
  }

  @Override
  public String toString() {
    return name;
  }
}
