package com.dbw.internal.local;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.internal.spill.StateFiles;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files of one database's local history: an index, which is replaced whole, and the segments
 * that it names, which never change. So a crash leaves the old history or the new one.
 */
final class HistoryFolder {
  static final String INDEX = "index";
  private static final String SEGMENT = ".rows";

  private final HistoryStore store;
  private final Path path;
  private final Database database;
  private volatile @Nullable Parsed parsed;

  @SuppressWarnings("ArrayRecordComponent") // never compared as a record
  private record Parsed(byte[] bytes, Index index) {}

  HistoryFolder(HistoryStore store, Path path, Database database) {
    this.store = store;
    this.path = path;
    this.database = database;
  }

  static boolean isSegment(String name) {
    return name.endsWith(SEGMENT);
  }

  /** Segments of one moment sort by their first number, so that the oldest is deleted first. */
  static String segmentName(long firstNo) {
    return "%019d%s".formatted(firstNo, SEGMENT);
  }

  Path path() {
    return path;
  }

  HistoryStore store() {
    return store;
  }

  Database database() {
    return database;
  }

  /** Returns what is still within the limits. */
  Index read() {
    Path file = path.resolve(INDEX);
    try {
      byte[] bytes = Files.readAllBytes(file);
      Parsed known = parsed;
      if (known == null || !Arrays.equals(known.bytes, bytes)) {
        known = new Parsed(bytes, IndexFormat.read(bytes, database));
        parsed = known;
      }
      Instant oldest = Instant.now().minus(HistoryStore.KEPT_FOR);
      Set<String> segments =
          HistoryStore.children(path.toFile()).stream()
              .filter(each -> each.lastModified() >= oldest.toEpochMilli())
              .map(File::getName)
              .collect(Collectors.toSet());
      return known.index.surviving(oldest, segments);
    } catch (NoSuchFileException e) {
      return Index.EMPTY;
    } catch (IOException e) {
      throw new DbwException(
          "Cannot read the local history %s: %s. Delete that file, or use -p."
              .formatted(file, e.getMessage()),
          e);
    }
  }

  byte[] read(String segment, Block.Bytes place) throws IOException {
    // Not a FileChannel, which the interrupt that stops a feed would turn into a damaged block.
    try (RandomAccessFile file = new RandomAccessFile(path.resolve(segment).toFile(), "r")) {
      byte[] bytes = new byte[place.length()];
      file.seek(place.offset());
      file.readFully(bytes);
      return bytes;
    }
  }

  /** Replaces the index, while no other dbw writes. The change may add segments. */
  Index update(UnaryOperator<Index> change) {
    return store.exclusively(
        () -> {
          Index kept = read();
          try {
            Index changed = change.apply(kept);
            write(changed);
            kept = changed; // the new index names its segments, even if the next step fails
            forceNames();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } finally {
            deleteAllBut(kept);
          }
          return read();
        });
  }

  FileChannel create(String name) throws IOException {
    Files.createDirectories(path, StateFiles.ownerOnly(path, "rwx------"));
    return FileChannel.open(
        path.resolve(name),
        Set.of(CREATE, WRITE, TRUNCATE_EXISTING),
        StateFiles.ownerOnly(path, "rw-------"));
  }

  private void write(Index index) throws IOException {
    String draft = INDEX + ".draft";
    try (FileChannel file = create(draft)) {
      Channels.newOutputStream(file).write(IndexFormat.write(index));
      file.force(true);
    }
    Files.move(path.resolve(draft), path.resolve(INDEX), StandardCopyOption.ATOMIC_MOVE);
  }

  /** The database's copy is dropped next, so the new names must outlast a power cut. */
  private void forceNames() throws IOException {
    if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      try (FileChannel folder = FileChannel.open(path)) {
        folder.force(true);
      }
    }
  }

  /** Also deletes what a dbw has left that was killed while it wrote. */
  private void deleteAllBut(Index index) {
    Set<String> named = index.blocks().stream().map(Block::segment).collect(Collectors.toSet());
    HistoryStore.deleteAll(
        HistoryStore.children(path.toFile()).stream()
            .filter(file -> !file.getName().equals(INDEX) && !named.contains(file.getName()))
            .toList());
  }
}
