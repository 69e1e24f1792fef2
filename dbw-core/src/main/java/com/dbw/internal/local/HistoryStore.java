package com.dbw.internal.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.dbw.DbwException;
import com.dbw.internal.spill.StateFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The folder with all of a user's local histories, and its limits. It has a folder for each
 * database address, and in that a {@link HistoryFolder} for each database that has had the address.
 *
 * @param mostBytes for the segments of all histories together
 */
public record HistoryStore(Path root, long mostBytes) {
  public static final Duration KEPT_FOR = Duration.ofDays(7);

  /** The names of {@link StateFiles#fileName}. Whatever else is in the root is not dbw's. */
  private static final String OWN_FOLDER = "[0-9a-f-]{36}";

  public HistoryStore(Path root) {
    this(root.toAbsolutePath(), 1L << 30);
  }

  /**
   * Returns the folder of an address. The server's own identifiers would not do: a staging database
   * that was cloned from production shares them.
   */
  Path folderOf(String address) {
    String plain = address.replaceFirst("//(127\\.0\\.0\\.1|\\[::1])(?=[:/])", "//localhost");
    return root.resolve(StateFiles.fileName(plain));
  }

  /** Runs work that writes, while no other dbw does. Readers take no lock. */
  <T> T exclusively(Supplier<T> work) {
    // A file lock belongs to the process, so its threads must take turns by other means.
    synchronized (HistoryStore.class) {
      try {
        Files.createDirectories(root, StateFiles.ownerOnly(root, "rwx------"));
        try (FileChannel file =
                FileChannel.open(
                    root.resolve("lock"),
                    Set.of(CREATE, WRITE),
                    StateFiles.ownerOnly(root, "rw-------"));
            FileLock unused = file.lock()) {
          return work.get();
        }
      } catch (IOException e) {
        throw failed(e);
      } catch (UncheckedIOException e) {
        throw failed(Objects.requireNonNull(e.getCause()));
      }
    }
  }

  /** Deletes every history of an address, also one that cannot be read. */
  void delete(String address) {
    Path folder = folderOf(address);
    if (Files.exists(folder)) {
      exclusively(() -> deleteAll(List.of(folder.toFile())));
    }
  }

  /** Deletes the files that are too old, and the oldest segments beyond the size limit. */
  void sweep() {
    if (!surplus().isEmpty()) {
      exclusively(this::sweepUnderLock);
    }
  }

  boolean sweepUnderLock() {
    return deleteAll(surplus());
  }

  private List<File> surplus() {
    record Segment(File file, long savedAt) {}
    long oldest = Instant.now().minus(KEPT_FOR).toEpochMilli();
    List<File> surplus = new ArrayList<>();
    List<Segment> segments = new ArrayList<>();
    for (File address : ownFolders(root.toFile())) {
      List<File> histories = ownFolders(address);
      List<File> expired = new ArrayList<>();
      for (File history : histories) {
        List<File> files = children(history);
        if (files.stream().allMatch(file -> file.lastModified() < oldest)) {
          expired.add(history);
          continue;
        }
        files.stream()
            .filter(file -> HistoryFolder.isSegment(file.getName()))
            .forEach(file -> segments.add(new Segment(file, file.lastModified())));
      }
      surplus.addAll(expired.size() == histories.size() ? List.of(address) : expired);
    }
    segments.sort(
        Comparator.comparingLong(Segment::savedAt).thenComparing(Segment::file).reversed());
    long bytes = 0;
    for (Segment segment : segments) {
      bytes += segment.file.length();
      if (bytes > mostBytes || segment.savedAt < oldest) {
        surplus.add(segment.file);
      }
    }
    return surplus;
  }

  private static List<File> ownFolders(File parent) {
    return children(parent).stream().filter(each -> each.getName().matches(OWN_FOLDER)).toList();
  }

  /** Empty for a folder that is not there: another dbw may have deleted it just now. */
  static List<File> children(File folder) {
    File[] files = folder.listFiles();
    return files == null ? List.of() : List.of(files);
  }

  static boolean deleteAll(List<File> files) {
    for (File file : files) {
      if (!Files.isSymbolicLink(file.toPath())) {
        deleteAll(children(file));
      }
      try {
        Files.deleteIfExists(file.toPath());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return true;
  }

  private DbwException failed(IOException cause) {
    String reason = cause instanceof FileSystemException ? cause.toString() : cause.getMessage();
    return new DbwException(
        "Cannot write to %s (%s). Check its rights and free space, or set XDG_STATE_HOME."
            .formatted(root, reason),
        cause);
  }
}
