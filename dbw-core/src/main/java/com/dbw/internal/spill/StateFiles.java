package com.dbw.internal.spill;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.UsageException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Where the files are that outlast a run, and how they are named and kept private. */
public final class StateFiles {
  private StateFiles() {}

  /** Returns dbw's folder in this user's state folder. */
  public static Path home(Map<String, String> environment) {
    return Stream.of("XDG_STATE_HOME", "LOCALAPPDATA")
        .map(name -> environment.getOrDefault(name, ""))
        .filter(path -> !path.isEmpty())
        .findFirst()
        .map(StateFiles::folder)
        .orElseGet(() -> Path.of(System.getProperty("user.home"), ".local", "state"))
        .resolve("dbw");
  }

  /** Java decodes bytes that are no text as U+FFFD, and that would name another folder. */
  private static Path folder(String name) {
    if (name.contains("\uFFFD")) {
      throw new UsageException(
          "XDG_STATE_HOME is not text in this locale's encoding. Set LC_ALL to a locale that has it.");
    }
    return Path.of(name);
  }

  /** Any text gives a name that every file system takes, and tells apart by case. */
  public static String fileName(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  /** On Windows, the user's own folder passes its rights on. */
  public static FileAttribute<?>[] ownerOnly(Path place, String rights) {
    return place.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(rights))
        }
        : new FileAttribute<?>[0];
  }
}
