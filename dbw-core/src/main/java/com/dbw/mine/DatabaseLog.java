package com.dbw.mine;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.source.log.LogSource;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogMining.Dictionary;
import com.dbw.spi.LogMining.Log;
import com.dbw.spi.LogMining.Segment;
import com.dbw.spi.LogRange;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A database's log and its dictionary, each from the server or from files. */
public final class DatabaseLog implements AutoCloseable {
  private final Sources sources;
  private final Function<String, Optional<String>> passwords;
  private final List<ManagedLink> links = new ArrayList<>();
  private final LogMining mining;
  private final @Nullable ManagedLink server;
  private @Nullable Log log;

  /**
   * What to read.
   *
   * @param target the server; not needed with both files and a dictionary
   * @param files the log's files; empty for the server's own log
   * @param dictionary a saved dictionary; null for the server's
   */
  public record Sources(@Nullable Target target, List<Path> files, @Nullable Path dictionary) {}

  /**
   * Connects, if there is a target.
   *
   * @param passwords asks the user for the password of a place
   */
  public DatabaseLog(Sources sources, Function<String, Optional<String>> passwords) {
    this.sources = sources;
    this.passwords = passwords;
    Target target = sources.target;
    Connector connector = target == null ? null : Connector.forTargets(List.of(target)).get(0);
    this.mining = miningFor(connector);
    this.server = connector == null ? null : connect(connector);
  }

  /** Describes the log's files. */
  public List<Segment> segments(DoubleConsumer progress) {
    return log().segments(progress);
  }

  /** Saves the server's dictionary in a file that only this user can read. */
  public void saveDictionary(Path file) {
    Dictionary dictionary = mining.dictionary(server());
    try {
      if (Files.exists(file)) {
        requireDictionary(file);
      }
      // A temporary file is private from the start, and a failure leaves the old one whole.
      Path fresh =
          Files.createTempFile(
              Objects.requireNonNull(file.toAbsolutePath().getParent()), "dbw", null);
      try {
        try (OutputStream out = Files.newOutputStream(fresh)) {
          dictionary.save(out);
        }
        Files.move(fresh, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(fresh);
      }
    } catch (IOException e) {
      throw new DbwException(
          "Cannot write %s. Check that its folder exists, has room and may be written to."
              .formatted(file),
          e);
    }
  }

  /**
   * Reads the log once, and returns the changes of a range, ready to be read.
   *
   * @param only the tables that are meant, of those that the target lists
   * @param progress goes from 0 to 1, over this call and the reading that follows
   */
  public LoggedChanges changes(LogRange range, TableList only, View view, DoubleConsumer progress) {
    Log opened = log();
    Path saved = sources.dictionary;
    Dictionary dictionary = saved == null ? mining.dictionary(server()) : mining.dictionary(saved);
    LogSource.Request request = new LogSource.Request(range, only, view, sources.target, server);
    LogSource source = new LogSource(opened, dictionary, request, progress);
    source.plan(false);
    return new LoggedChanges(source, dictionary);
  }

  /** Connects to a database that is to keep the result, until this is closed. */
  public Link destination(String url) {
    Connector connector = Connector.of(Target.ofUrl(url).database());
    if (!connector.dialect().type().equals(mining.type())) {
      throw new UsageException(
          "The result can be kept in a %s database only.".formatted(mining.type()));
    }
    return connect(connector);
  }

  @Override
  public void close() {
    if (log != null) {
      log.close();
    }
    links.forEach(ManagedLink::close);
  }

  private void requireDictionary(Path file) throws IOException {
    try {
      if (Files.size(file) > 0) {
        mining.dictionary(file);
      }
    } catch (UsageException e) {
      throw new UsageException(
          file + " exists and is not a dictionary. Remove it, or name another file.", e);
    }
  }

  private Log log() {
    if (log == null) {
      log = sources.files.isEmpty() ? mining.log(server()) : mining.log(sources.files);
    }
    return log;
  }

  private ManagedLink server() {
    if (server == null) {
      throw new UsageException(
          "Without a database, both the log's files and a dictionary are needed.");
    }
    return server;
  }

  private ManagedLink connect(Connector connector) {
    ManagedLink link = new ManagedLink(connector);
    link.logIn(passwords);
    links.add(link);
    return link;
  }

  private static LogMining miningFor(@Nullable Connector connector) {
    ClassLoader loader =
        connector == null ? DatabaseLog.class.getClassLoader() : connector.loader();
    List<LogMining> all =
        ServiceLoader.load(LogMining.class, loader).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
    List<LogMining> fitting =
        all.stream()
            .filter(each -> connector == null || each.type().equals(connector.dialect().type()))
            .toList();
    if (fitting.size() != 1) {
      throw new UsageException(
          "Name a database of a type whose log dbw can read: %s."
              .formatted(all.stream().map(LogMining::type).collect(Collectors.joining(", "))));
    }
    return fitting.get(0);
  }
}
