package com.dbw.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.DbwProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fresh database, and a folder in which to run dbw. */
public abstract class CliTest extends DatabaseTest {
  @TempDir protected Path dir;

  protected Result dbw(String... args) {
    return DbwProcess.run(dir, args);
  }

  /** Starts a watch, and returns once it sees changes. */
  protected DbwProcess watch(String... args) {
    DbwProcess dbw = DbwProcess.start(dir, args);
    dbw.awaitErr("Ctrl-C stops");
    return dbw;
  }

  /** Puts triggers on a target's tables, which stay unless it has {@code --clean}. */
  protected void install(String... target) {
    String[] flags = List.of(target).contains("--clean") ? target : with(target, "--keep");
    dbw(with(flags, "-l", "0", "-o")).succeeded();
  }

  /** Returns the whole history, as JSON lines. */
  protected String history(String... args) {
    return dbw(with(args, "--since", "0", "-o", "--format", "json")).succeeded().out();
  }

  /** Writes a config for a database, with more sections, and returns the file's name. */
  protected String config(String name, TestDatabase database, String rest) throws IOException {
    Files.writeString(
        dir.resolve(name),
        """
        database:
          name: %s
          type: postgresql
          host: %s
          port: %d
          user: %s
          password: %s
        %s
        """
            .formatted(
                database.name(),
                database.server().host(),
                database.port(),
                database.owner(),
                database.password(),
                rest));
    return name;
  }

  /** Checks that dbw failed with one line, which has these words and no password. */
  protected void assertFails(Result result, int status, String... words) {
    assertThat(result.err()).contains(words).doesNotContain(db.password()).hasLineCount(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.status()).isEqualTo(status);
  }

  protected static String[] with(String[] first, String... more) {
    return Stream.concat(Stream.of(first), Stream.of(more)).toArray(String[]::new);
  }
}
