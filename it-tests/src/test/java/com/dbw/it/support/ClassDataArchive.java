package com.dbw.it.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The tests start dbw many hundreds of times, and a class-data archive shortens each start. */
final class ClassDataArchive {
  /** The JVM options that use it. It is made when the first test asks for them. */
  static final List<String> OPTIONS = create();

  private ClassDataArchive() {}

  /** Archives the classes of a run that installs dbw, shows a change and takes it back. */
  private static List<String> create() {
    try (TestDatabase db = TestServer.shared().createDatabase()) {
      Path folder = Files.createTempDirectory("dbw-test");
      Path archive = folder.resolve("dbw.jsa");
      folder.toFile().deleteOnExit();
      archive.toFile().deleteOnExit();
      db.execute("create table t (id int primary key)");
      List<String> options =
          List.of("-XX:ArchiveClassesAtExit=" + archive, "-jar", DbwProcess.jar().toString());

      try (DbwProcess dbw =
          DbwProcess.launch(
              folder,
              Map.of(),
              options,
              "run",
              db.url(),
              "--undo",
              "--anyone",
              "--",
              "sh",
              "-c",
              "echo started; cat")) {
        dbw.awaitOut("started");
        db.execute("insert into t values (1)");
        dbw.closeInput();
        dbw.awaitExit();
      }
      return Files.exists(archive)
          ? List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:disable")
          : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
