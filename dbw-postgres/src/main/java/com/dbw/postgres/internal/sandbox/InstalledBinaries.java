package com.dbw.postgres.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the server that is installed on this machine. */
final class InstalledBinaries {
  static final int OLDEST_MAJOR = 13;

  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

  private InstalledBinaries() {}

  /** Returns the bin folder of the first usable server on the PATH, else in the usual places. */
  static Optional<Path> find() {
    return Stream.concat(onPath().stream(), inUsualPlaces().stream())
        .filter(InstalledBinaries::holdsServer)
        .findFirst();
  }

  /** Client packages may bring initdb and pg_ctl, so the server itself is asked for its version. */
  static boolean holdsServer(Path bin) {
    return Stream.of("postgres", "initdb", "pg_ctl")
            .allMatch(name -> Files.isExecutable(Programs.file(bin, name)))
        && major(bin) >= OLDEST_MAJOR;
  }

  private static int major(Path bin) {
    try {
      Process process =
          new ProcessBuilder(Programs.file(bin, "postgres").toString(), "--version")
              .redirectErrorStream(true)
              .start();
      Matcher version = VERSION.matcher(new String(process.getInputStream().readAllBytes(), UTF_8));
      return version.find() ? Integer.parseInt(version.group(1)) : 0;
    } catch (IOException cannotRun) {
      return 0;
    }
  }

  private static List<Path> onPath() {
    List<Path> folders = new ArrayList<>();
    for (String entry : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
      try {
        Path folder = Path.of(entry);
        if (folder.isAbsolute()) {
          // A folder of links may lack psql and the other tools that stand beside the server.
          folders.add(Programs.file(folder, "postgres").toRealPath().resolveSibling(""));
        }
      } catch (InvalidPathException | IOException e) {
        // No server here, or no valid path: Windows allows quotes in the PATH.
      }
    }
    return folders;
  }

  private static List<Path> inUsualPlaces() {
    String programFiles = System.getenv().getOrDefault("ProgramFiles", "C:\\Program Files");
    if (Programs.WINDOWS) {
      return versions(Path.of(programFiles, "PostgreSQL"), "*");
    }
    return Stream.of(
            versions(Path.of("/usr/lib/postgresql"), "*"),
            versions(Path.of("/usr"), "pgsql-*"),
            versions(Path.of("/usr/local"), "pgsql"),
            versions(Path.of("/opt/homebrew/opt"), "postgresql*"),
            versions(Path.of("/usr/local/opt"), "postgresql*"),
            versions(Path.of("/Applications/Postgres.app/Contents/Versions"), "*"),
            versions(Path.of("/Library/PostgreSQL"), "*"))
        .flatMap(List::stream)
        .toList();
  }

  /** Returns the bin folders of the installations in a folder, the newest supported one first. */
  private static List<Path> versions(Path parent, String glob) {
    List<Path> folders = new ArrayList<>();
    try (DirectoryStream<Path> installations = Files.newDirectoryStream(parent, glob)) {
      installations.forEach(installation -> folders.add(installation.resolve("bin")));
    } catch (IOException absent) {
      return List.of();
    }
    folders.sort(Comparator.reverseOrder());
    return folders;
  }
}
