package com.dbw.internal.source.query;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.config.Query;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.spill.StateFiles;
import com.dbw.internal.text.Names;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The named baselines of one database and login, in a folder that only this user can read. */
public final class Baselines {
  private static final String SUFFIX = ".baseline";

  private final Path folder;

  /** A baseline without its rows. */
  public record Entry(Query query, long rows, Instant at) {}

  /** Does not connect, and creates nothing yet. */
  public Baselines(Path home, DatabaseConfig database) {
    Connector connector = Connector.forQueries(database);
    this.folder = home.resolve(StateFiles.fileName(connector.endpoint().place()));
  }

  /** Returns where this user's baselines are kept. */
  public static Path home(Map<String, String> environment) {
    return StateFiles.home(environment).resolve("queries");
  }

  /** Returns all, by name. One that cannot be read goes to the consumer, and is left out. */
  public List<Entry> list(Consumer<DbwException> unreadable) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(each -> each.toString().endsWith(SUFFIX)).toList()) {
        try {
          read(file, false).ifPresent(content -> entries.add(content.entry()));
        } catch (DbwException e) {
          unreadable.accept(e);
        }
      }
    } catch (IOException e) {
      throw failed(e);
    }
    entries.sort(Comparator.comparing(entry -> entry.query().name()));
    return entries;
  }

  /**
   * Returns the query that is kept under a name.
   *
   * @throws UsageException if there is none
   */
  public Query query(String name) {
    return read(file(name, SUFFIX), false).orElseThrow(() -> missing(name)).entry().query();
  }

  /**
   * Removes a baseline, also a damaged one.
   *
   * @throws UsageException if there is none
   */
  public void drop(String name) {
    if (!Files.exists(file(name, SUFFIX))) {
      throw missing(name);
    }
    try (Claim claim = new Claim(name)) {
      Files.deleteIfExists(claim.draft);
      Files.deleteIfExists(file(name, SUFFIX));
    } catch (IOException e) {
      throw failed(e);
    }
  }

  UsageException missing(String name) {
    List<String> names = list(e -> {}).stream().map(entry -> entry.query().name()).toList();
    return new UsageException(
        "There is no baseline '%s' for this database and login.%s --sql with --name and -o takes one."
            .formatted(name, Names.suggestion(name, names)));
  }

  /** Returns a query's baseline, if it has one. */
  Optional<Snapshot> load(Query query) {
    Optional<BaselineFile.Content> found = read(file(query.name(), SUFFIX), true);
    if (found.isPresent() && !found.get().entry().query().equals(query)) {
      throw new UsageException(
          "The baseline '%s' is of another SQL text or key. Choose another name, or remove it with --drop."
              .formatted(query.name()));
    }
    return found.map(
        content -> new Snapshot(content.layout(), content.rows(), content.entry().at()));
  }

  private static Optional<BaselineFile.Content> read(Path path, boolean withRows) {
    try (FileChannel file = FileChannel.open(path)) {
      return Optional.of(BaselineFile.read(file, withRows));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new DbwException(
          "Cannot read the baseline %s: %s. Restore the file, or start anew with --drop."
              .formatted(path, e.getMessage()),
          e);
    }
  }

  /** A file lock that lets one process at a time write a baseline. */
  final class Claim implements AutoCloseable {
    private final FileChannel lock;
    private final Path draft;

    Claim(String name) {
      this.draft = file(name, ".draft");
      try {
        Files.createDirectories(folder, StateFiles.ownerOnly(folder, "rwx------"));
        lock =
            FileChannel.open(
                file(name, ".lock"),
                Set.of(CREATE, WRITE),
                StateFiles.ownerOnly(folder, "rw-------"));
        if (lock.tryLock() == null) {
          lock.close();
          throw new DbwException(
              "Another dbw is using the baseline '%s'. End it, or look with --peek."
                  .formatted(name));
        }
      } catch (IOException e) {
        throw failed(e);
      }
    }

    /** Replaces the baseline. A crash leaves the old one or the new one, whole. */
    void save(Query query, Snapshot snapshot) {
      try {
        try (FileChannel file =
            FileChannel.open(
                draft,
                Set.of(CREATE, WRITE, TRUNCATE_EXISTING),
                StateFiles.ownerOnly(folder, "rw-------"))) {
          BaselineFile.write(file, query, snapshot);
          file.force(true);
        }
        Files.move(draft, file(query.name(), SUFFIX), StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        throw failed(e);
      }
    }

    @Override
    public void close() {
      try {
        lock.close();
      } catch (IOException e) {
        throw failed(e);
      }
    }
  }

  private Path file(String name, String suffix) {
    return folder.resolve(StateFiles.fileName(name) + suffix);
  }

  private DbwException failed(IOException cause) {
    return new DbwException(
        "Cannot keep baselines in %s (%s). Check its rights and free space, or set XDG_STATE_HOME."
            .formatted(folder, cause),
        cause);
  }
}
