package com.dbw.test;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.render.snapshot.Snapshot;
import com.dbw.render.snapshot.SnapshotFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares changes with one snapshot file, or makes that accept them. */
final class SnapshotCheck {
  private static final String ACCEPT = "dbw.accept";

  private final Path path;
  private final SnapshotFile file;
  private final List<String> unmasked;
  private final @Nullable TestFacts test;
  private @Nullable Changes lastChanges;
  private String lastText = "";

  SnapshotCheck(Path path, List<String> unmasked, @Nullable TestFacts test) {
    this.path = path;
    this.file = SnapshotFile.read(path);
    this.unmasked = unmasked;
    this.test = test;
  }

  boolean matches(Changes changes) {
    return file.matches(text(changes));
  }

  /** Returns what differs. Nothing does while snapshots are being accepted. */
  Optional<String> verify(Changes changes) {
    String text = text(changes);
    if (!Boolean.getBoolean(ACCEPT)) {
      return file.verify(text, "-D" + ACCEPT + "=true");
    } else if (test != null) {
      test.claim(path, text);
    }
    file.accept(text);
    return Optional.empty();
  }

  private String text(Changes changes) {
    if (!changes.equals(lastChanges)) {
      Instant first =
          changes.operations().stream()
              .map(Operation::at)
              .min(Comparator.naturalOrder())
              .orElseGet(Instant::now);
      Snapshot snapshot =
          new Snapshot(
              test == null ? first : test.start(),
              (database, table) -> changes.keys(table),
              unmasked);
      if (test != null && !changes.isEmpty()) {
        snapshot.setUp(
            test.withSetUp().operations().stream()
                .filter(each -> each.at().isBefore(first))
                .toList());
      }
      changes.net().operations().forEach(snapshot::operation);
      changes.schemaChanges().forEach(snapshot::notice);
      lastText = snapshot.text(false);
      lastChanges = changes;
    }
    return lastText;
  }
}
