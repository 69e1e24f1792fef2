package com.dbw.app;

import com.dbw.Recording;
import com.dbw.Session;
import com.dbw.TableKeys;
import com.dbw.UsageException;
import com.dbw.render.snapshot.Snapshot;
import com.dbw.render.snapshot.SnapshotFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** {@code dbw run --expect}: compares the command's net changes with a snapshot. */
final class RunSnapshot {
  static final Flag EXPECT =
      Flag.of("expect", "FILE", "Fail unless the net changes match this snapshot");
  static final Flag ACCEPT = Flag.of("accept", null, "With --expect, write the snapshot");

  private final Arguments arguments;
  private final Console console;
  private final Path path;
  private final SnapshotFile file;

  private RunSnapshot(Arguments arguments, Console console, Path path) {
    this.arguments = arguments;
    this.console = console;
    this.path = path;
    this.file = SnapshotFile.read(path);
  }

  /** Checks the flags and the file, before the command has any effect. */
  static Optional<RunSnapshot> of(Arguments arguments, Console console, Display display) {
    Optional<String> name = arguments.value(EXPECT);
    if (name.isEmpty() && arguments.has(ACCEPT)) {
      throw new UsageException("--accept goes with --expect FILE.");
    } else if (name.isPresent() && name.get().isBlank()) {
      throw Arguments.bad(EXPECT, name.get(), "the name of a file");
    } else if (name.isPresent() && display.isSql()) {
      throw new UsageException(
          "--expect does not go with --format undo or redo, which read masked and ignored columns too.");
    }
    return name.map(text -> new RunSnapshot(arguments, console, NativeText.path(text)));
  }

  /** Returns the status to exit with: the command's own if it failed. */
  int check(Session session, Recording recording, Instant start, int status) {
    if (status != 0) {
      console.tell("The command failed, so %s was neither compared nor written.".formatted(path));
      return status;
    }
    session.triggers().forEach(RunUndo::requireWritableTablesWatched);
    Snapshot snapshot =
        new Snapshot(
            start,
            (database, table) ->
                session.sources().stream()
                    .filter(source -> source.database().equals(database))
                    .map(source -> source.keys(table))
                    .filter(keys -> !keys.equals(TableKeys.NONE))
                    .findFirst()
                    .orElse(TableKeys.NONE),
            arguments.items(Flag.UNMASK));
    recording.showNet(snapshot);
    String text = snapshot.text(session.targetCount() > 1);
    if (arguments.has(ACCEPT)) {
      console.tell(
          (file.accept(text) ? "Wrote the snapshot %s." : "The snapshot %s is up to date.")
              .formatted(path));
      return Dbw.DONE;
    }
    Optional<String> mismatch = file.verify(text, ACCEPT.toString());
    List<String> lines = mismatch.orElse("The changes match " + path + ".").lines().toList();
    console.tell(lines.get(0));
    lines.stream().skip(1).forEach(console::line);
    return mismatch.isPresent() ? Dbw.FAILED : Dbw.DONE;
  }
}
