package com.dbw.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/**
 * The file {@code dbw.cache}: each config's checksum, and the configs chosen last. It only saves
 * work, so a file that cannot be read counts as empty, and one that cannot be written is let be.
 */
public final class ChecksumCache {
  private static final String CHECKSUM = "checksum.";
  private static final String CHOSEN = "chosen.";

  private final Path file;

  /** Opens the cache of a folder. */
  public ChecksumCache(Path folder) {
    this.file = folder.toAbsolutePath().resolve("dbw.cache");
  }

  /** Returns the one spelling of a config's path. */
  public static String identity(Path config) {
    try {
      return spelling(config.toRealPath());
    } catch (IOException e) {
      return spelling(config.toAbsolutePath().normalize());
    }
  }

  /** Where a name is no text in this locale, only its URI keeps the bytes. */
  private static String spelling(Path path) {
    return path.toString().contains("\uFFFD") ? path.toUri().toString() : path.toString();
  }

  public boolean has(Path config, String checksum) {
    return checksum.equals(load().getProperty(CHECKSUM + identity(config)));
  }

  public void put(Path config, String checksum) {
    update(entries -> entries.setProperty(CHECKSUM + identity(config), checksum));
  }

  public void forget(Path config) {
    update(entries -> entries.remove(CHECKSUM + identity(config)));
  }

  public List<Path> lastChosen() {
    Properties entries = load();
    List<Path> configs = new ArrayList<>();
    for (String path; (path = entries.getProperty(CHOSEN + configs.size())) != null; ) {
      configs.add(path.startsWith("file:") ? Path.of(URI.create(path)) : Path.of(path.strip()));
    }
    return configs;
  }

  public void chose(List<Path> configs) {
    update(
        entries -> {
          entries.keySet().removeIf(key -> key.toString().startsWith(CHOSEN));
          for (int i = 0; i < configs.size(); i++) {
            entries.setProperty(CHOSEN + i, identity(configs.get(i)));
          }
        });
  }

  private Properties load() {
    Properties entries = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      entries.load(in);
    } catch (IOException | IllegalArgumentException e) {
      entries.clear();
    }
    // The original Dbw kept serialised objects under this name.
    entries.keySet().removeIf(key -> !key.toString().matches("(?s)(checksum|chosen)\\..*"));
    return entries;
  }

  private void update(Consumer<Properties> change) {
    Properties entries = load();
    Object before = entries.clone();
    change.accept(entries);
    if (entries.equals(before)) {
      return;
    }
    try {
      Path draft = file.resolveSibling("dbw.cache." + ProcessHandle.current().pid());
      try (OutputStream out = Files.newOutputStream(draft)) {
        entries.store(out, "Written by dbw. Safe to delete.");
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      LoggerFactory.getLogger(ChecksumCache.class).debug("Cannot write {}", file, e);
    }
  }
}
