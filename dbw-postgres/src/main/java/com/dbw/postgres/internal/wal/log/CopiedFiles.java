package com.dbw.postgres.internal.wal.log;

import com.dbw.DbwException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;

/** The files of a log on this machine. */
public final class CopiedFiles implements WalFiles {
  private final Map<String, Path> files = new HashMap<>();

  /**
   * An archive and a copy of pg_wal may both have a segment. The file that holds more of it counts,
   * and the later written of two that hold the same.
   */
  public CopiedFiles(List<Path> paths) {
    Comparator<Path> better =
        Comparator.comparingLong(CopiedFiles::writtenUpTo)
            .thenComparingLong(path -> path.toFile().lastModified());
    Map<String, Path> bySegment = new HashMap<>();
    for (Path path : paths) {
      bySegment.merge(
          String.valueOf(path.getFileName()).replaceFirst("\\.partial$", ""),
          path,
          BinaryOperator.maxBy(better));
    }
    bySegment.values().forEach(path -> files.put(String.valueOf(path.getFileName()), path));
  }

  @Override
  public Set<String> names() {
    return files.keySet();
  }

  @Override
  public int read(String name, long offset, byte[] into, int length) {
    Path path = Objects.requireNonNull(files.get(name));
    try (InputStream in = Channels.newInputStream(Files.newByteChannel(path).position(offset))) {
      return in.readNBytes(into, 0, length);
    } catch (NoSuchFileException e) {
      return -1;
    } catch (IOException e) {
      throw unreadable(path, e);
    }
  }

  /** Returns the highest position in the log of which a file holds a byte other than zero. */
  private static long writtenUpTo(Path path) {
    long highest = 0;
    byte[] page = new byte[WalSegments.PAGE];
    try (InputStream in = Files.newInputStream(path)) {
      while (in.readNBytes(page, 0, page.length) == page.length) {
        if (WalSegments.isMagic(Bytes.u16(page, 0))) {
          int used = page.length;
          while (page[used - 1] == 0) {
            used--;
          }
          highest = Math.max(highest, Bytes.i64(page, 8) + used);
        }
      }
    } catch (IOException e) {
      throw unreadable(path, e);
    }
    return highest;
  }

  private static DbwException unreadable(Path path, IOException cause) {
    return new DbwException("Cannot read %s. Check that this user may.".formatted(path), cause);
  }
}
