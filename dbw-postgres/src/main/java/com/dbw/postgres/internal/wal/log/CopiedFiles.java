package com.dbw.postgres.internal.wal.log;

import com.dbw.DbwException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The files of a log on this machine. */
public final class CopiedFiles implements WalFiles {
  private final Map<String, Path> files = new HashMap<>();

  /** Of two files with one name, such as an archive's and a server's, the later written counts. */
  public CopiedFiles(List<Path> paths) {
    for (Path path : paths) {
      files.merge(
          String.valueOf(path.getFileName()),
          path,
          (one, other) ->
              other.toFile().lastModified() > one.toFile().lastModified() ? other : one);
    }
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
      throw new DbwException("Cannot read %s. Check that this user may.".formatted(path), e);
    }
  }
}
