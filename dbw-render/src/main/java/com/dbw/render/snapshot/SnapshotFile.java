package com.dbw.render.snapshot;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.render.TerminalText;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The file that holds an expected {@link Snapshot}. A byte order mark, line ends, blank lines and
 * the white space around a line do not count, since editors and version control change them.
 */
public final class SnapshotFile {
  private static final String TITLE = Snapshot.TITLE + Snapshot.VERSION;

  private final Path path;
  private final Path received;

  /** Null if there is no file. */
  private final @Nullable List<String> expected;

  private SnapshotFile(Path path, @Nullable List<String> expected) {
    this.path = path;
    this.received = path.resolveSibling(path.getFileName() + ".received");
    this.expected = expected;
  }

  /**
   * Reads a file, which need not exist.
   *
   * @throws UsageException if it holds anything but a snapshot that this release can read, so that
   *     a mistyped path is never overwritten
   */
  public static SnapshotFile read(Path path) {
    List<String> lines;
    try {
      lines = lines(Files.readString(path));
    } catch (NoSuchFileException e) {
      return new SnapshotFile(path, null);
    } catch (CharacterCodingException e) {
      throw new UsageException(path + " is not in UTF-8. Save it so, or delete it.", e);
    } catch (IOException e) {
      throw new UsageException("Cannot read the snapshot %s: %s.".formatted(path, reason(e)), e);
    }
    String title = lines.stream().filter(line -> !isConflictMarker(line)).findFirst().orElse(TITLE);
    if (!title.matches(Snapshot.TITLE + "\\d+")) {
      throw new UsageException(
          "%s is not a snapshot, which starts with '%s'. Name another file, or delete this one."
              .formatted(path, TITLE));
    } else if (!title.equals(TITLE)) {
      throw new UsageException(
          "%s is a %s, and this release reads version %d. Upgrade dbw."
              .formatted(path, title, Snapshot.VERSION));
    }
    return new SnapshotFile(path, lines.isEmpty() ? null : lines);
  }

  /** Tells whether the file says the same as a snapshot's text. */
  public boolean matches(String actual) {
    return lines(actual).equals(expected);
  }

  /**
   * Compares the file with a snapshot's text. On a mismatch it leaves that text beside the file,
   * with {@code .received} added to its name; on a match it deletes that.
   *
   * @param howToAccept such as {@code --accept}
   * @return lines for people, which say what differs and how to accept it
   */
  public Optional<String> verify(String actual, String howToAccept) {
    if (matches(actual)) {
      deleteReceived();
      return Optional.empty();
    }
    String remedy = "If the changes are right, run again with " + howToAccept;
    try {
      write(received, actual);
      remedy += ", or rename %s to %s.".formatted(received.getFileName(), path.getFileName());
    } catch (DbwException e) {
      remedy += ". " + e.getMessage(); // in a read-only checkout the difference is still the news
    }
    return Optional.of(difference(lines(actual)) + "\n" + TerminalText.escape(remedy));
  }

  /** Makes the file hold a snapshot's text, and tells whether that has changed it. */
  public boolean accept(String actual) {
    boolean differs = !matches(actual);
    if (differs) {
      write(path, actual);
    }
    deleteReceived();
    return differs;
  }

  private String difference(List<String> actual) {
    String name = TerminalText.escape(path.toString());
    List<String> rows = actual.subList(1, actual.size());
    if (expected == null) {
      return rows.equals(List.of(Snapshot.NO_CHANGES))
          ? "There is no snapshot in %s yet. Nothing was changed.\n".formatted(name)
          : "There is no snapshot in %s yet.\n%s".formatted(name, SnapshotDiff.of(List.of(), rows));
    } else if (expected.stream().anyMatch(SnapshotFile::isConflictMarker)) {
      return "The snapshot %s has an unresolved merge conflict.\n".formatted(name);
    } else if (expected.size() == 1) {
      return "The snapshot %s ends after its first line.\n".formatted(name);
    }
    return "The changes differ from the snapshot %s.\n%s"
        .formatted(name, SnapshotDiff.of(expected.subList(1, expected.size()), rows));
  }

  private void deleteReceived() {
    try {
      Files.deleteIfExists(received);
    } catch (IOException e) {
      // It is only out of date, which is no reason to fail a test that has passed.
    }
  }

  private static void write(Path file, String text) {
    try {
      Path folder = file.getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new DbwException("Cannot write %s: %s.".formatted(file, reason(e)), e);
    }
  }

  private static String reason(IOException error) {
    return error instanceof FileSystemException known
        ? Objects.requireNonNullElse(known.getReason(), "access is denied")
        : String.valueOf(error.getMessage());
  }

  private static boolean isConflictMarker(String line) {
    return line.startsWith("<<<<<<<") || line.startsWith(">>>>>>>") || line.equals("=======");
  }

  private static List<String> lines(String text) {
    return (text.startsWith("\ufeff") ? text.substring(1) : text)
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .toList();
  }
}
