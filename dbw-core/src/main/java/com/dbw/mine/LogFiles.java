package com.dbw.mine;

import com.dbw.UsageException;
import com.dbw.internal.text.Glob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the files that a user means. */
public final class LogFiles {
  private LogFiles() {}

  /**
   * Returns the named files and those directly in the named folders.
   *
   * @param excluded globs for the names or paths of files to leave out
   */
  public static List<Path> find(List<Path> paths, List<String> excluded) {
    List<Pattern> patterns = excluded.stream().map(Glob::toRegex).map(Pattern::compile).toList();
    List<Path> found =
        paths.stream()
            .flatMap(path -> filesAt(path).stream())
            .filter(file -> patterns.stream().noneMatch(pattern -> matches(pattern, file)))
            .toList();
    if (found.isEmpty()) {
      throw new UsageException(
          "There are no files in %s%s."
              .formatted(
                  String.join(", ", paths.stream().map(Path::toString).toList()),
                  excluded.isEmpty() ? "" : ", apart from those that are excluded"));
    }
    return found;
  }

  private static boolean matches(Pattern pattern, Path file) {
    return pattern.matcher(String.valueOf(file.getFileName())).matches()
        || pattern.matcher(file.toString()).matches();
  }

  private static List<Path> filesAt(Path path) {
    if (Files.isRegularFile(path)) {
      return List.of(path);
    }
    try (Stream<Path> all = Files.list(path)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UsageException(
          "Cannot read %s. Check that it exists, and that this user may read it.".formatted(path),
          e);
    }
  }
}
