package com.dbw.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs PostgreSQL's own programs. A test is skipped where the server comes without them. */
public final class Programs {
  private Programs() {}

  /** How a program ended, with both of its streams. */
  public record Outcome(int status, String output) {
    public Outcome succeeded() {
      if (status != 0) {
        throw new AssertionError(this);
      }
      return this;
    }
  }

  public static Outcome run(TestServer server, String program, String... args) {
    List<String> command = new ArrayList<>(List.of(server.tool(program).toString()));
    command.addAll(List.of(args));
    return run(command);
  }

  /** Runs any program, with empty input. */
  public static Outcome run(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Outcome(process.waitFor(), output);
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs a script as the database's owner, and stops at its first error. */
  public static Outcome psql(TestDatabase db, String script) throws IOException {
    Path file = Files.writeString(Files.createTempFile("dbw-test", ".sql"), script);
    try {
      return run(
          db.server(), "psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-f", file.toString(), db.url());
    } finally {
      Files.delete(file);
    }
  }
}
