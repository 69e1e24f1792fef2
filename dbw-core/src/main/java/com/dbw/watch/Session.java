package com.dbw.watch;

import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.CaptureMode;
import com.dbw.config.ChecksumCache;
import com.dbw.config.ColumnList;
import com.dbw.config.Retention;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.connect.Connector;
import com.dbw.feed.Feed;
import com.dbw.feed.Lens;
import com.dbw.feed.View;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The databases of one command, from connecting to the inputs of its feed. */
public final class Session implements AutoCloseable {
  private final Options options;
  private final List<WatchedDatabase> databases = new ArrayList<>();
  private final Map<WatchedDatabase, DatabaseException> down = new LinkedHashMap<>();
  private Predicate<TableName> shown = table -> true;

  /**
   * How to open a session.
   *
   * @param only the tables to show; of a URL, the tables to watch
   * @param messages takes what dbw has to say outside a feed
   * @param passwords asks the user for the password of a place
   */
  public record Options(
      TableList only,
      View view,
      ChecksumCache cache,
      Consumer<Notice> messages,
      Function<String, Optional<String>> passwords) {}

  /**
   * Connects. One of several databases may be down.
   *
   * @throws DatabaseException if all are, or if one refuses
   */
  public Session(List<Target> targets, Options options) {
    this.options = options;
    // A mask holds for all: two configs may lead to one database.
    ColumnList masks = targets.stream().map(Target::mask).reduce(ColumnList.NONE, ColumnList::and);
    List<Connector> connectors = Connector.forTargets(targets);
    try {
      for (int i = 0; i < targets.size(); i++) {
        connect(targets.get(i), connectors.get(i), options.view().and(ColumnList.NONE, masks));
      }
      if (down.size() == databases.size()) {
        requireAll();
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void connect(Target target, Connector connector, View view) {
    if (target.capture() != CaptureMode.TRIGGER) {
      throw new UsageException("Logical capture is not in this version of dbw. Use trigger.");
    }
    Target narrowed = target.file() == null ? target.withTables(options.only()) : target;
    WatchedDatabase database =
        new WatchedDatabase(narrowed, connector, view, false, options.messages());
    try {
      database.link().run(connection -> {});
    } catch (DatabaseException e) {
      if (e.reason() == Reason.PASSWORD && !connector.endpoint().hasPassword()) {
        String password =
            options.passwords().apply(connector.endpoint().place()).orElseThrow(() -> e);
        connect(target, connector.withPassword(password), view);
        return;
      } else if (e.reason() != Reason.UNAVAILABLE) {
        throw e;
      }
      down.put(database, e);
    }
    databases.add(database);
  }

  /** Returns the databases that could be reached. */
  public List<WatchedDatabase> databases() {
    return databases.stream().filter(database -> !down.containsKey(database)).toList();
  }

  /** Returns the number of databases, those that are down included. */
  public int size() {
    return databases.size();
  }

  /** Returns the databases in which capture has been started. */
  public List<WatchedDatabase> started() {
    return databases.stream().filter(WatchedDatabase::isStarted).toList();
  }

  /**
   * Returns undo and redo for the session's database.
   *
   * @throws UsageException if it has several
   */
  public Undoing undoing() {
    if (databases.size() > 1) {
      throw new UsageException(
          "Undo and redo are all or nothing, so they take one database at a time. Give one target.");
    }
    return new Undoing(databases.get(0), tables(databases.get(0)));
  }

  /** Like {@link #inspect}, for a command that reads the history and starts nothing. */
  public void inspectHistory(Selection selection) {
    inspect(selection);
    for (WatchedDatabase database : databases()) {
      if (!database.isInstalled()) {
        throw new DbwException(
            database.database().name() + " has no history, since dbw has not been watching it.");
      }
    }
  }

  /** Throws if a database could not be reached. */
  public void requireAll() {
    if (!down.isEmpty()) {
      throw down.values().iterator().next();
    }
  }

  /** Checks the tables and the selection against every database. Changes nothing. */
  public void inspect(Selection selection) {
    List<TableName> names = inspectAll(true);
    try {
      checkShown(names);
    } catch (UsageException e) {
      checkShown(inspectAll(false)); // the cache knows the watched tables only
    }
    if (selection instanceof Selection.SinceMark since) {
      for (WatchedDatabase database : databases()) {
        Selector.mark(since.name(), database.isInstalled() ? database.log().marks() : Map.of());
      }
    }
  }

  private List<TableName> inspectAll(boolean mayRecall) {
    List<TableName> names = new ArrayList<>();
    for (WatchedDatabase database : databases()) {
      Path file = database.target().file();
      boolean cached = file == null || options.cache().has(file, database.wish().checksum());
      names.addAll(database.inspect(mayRecall && cached));
    }
    return names;
  }

  private void checkShown(List<TableName> names) {
    if (down.isEmpty()) {
      options.only().check(names, null);
      for (TableList.Entry entry : options.only().named()) {
        checkWatched(entry, names.stream().filter(entry.matcher(names, null)).toList());
      }
    }
    shown = options.only().matcher(names, null);
  }

  private void checkWatched(TableList.Entry entry, List<TableName> found) {
    for (TableName name : found) {
      Table table = new Table("", name, List.of(), List.of());
      if (databases.stream().anyMatch(database -> database.covers(table))) {
        return;
      }
    }
    throw new UsageException(
        "%s: %s is not watched. Add it to 'tables:' in the config."
            .formatted(entry.origin(), found.get(0)));
  }

  /**
   * After {@link #inspect}: creates what is missing in each database.
   *
   * @param waitForAll whether a table that another session holds is waited for, or left for later
   */
  public void start(boolean waitForAll) {
    databases().forEach(WatchedDatabase::checkReach);
    for (WatchedDatabase database : databases()) {
      database.start(options.only().entries().isEmpty(), waitForAll);
      Path file = database.target().file();
      if (file != null) {
        options.cache().put(file, database.wish().checksum());
      }
    }
  }

  /** Returns inputs that show a selection and end. */
  public List<Feed.Input> history(Selection selection) {
    return inputs(selection, false);
  }

  /** Returns inputs that show a selection, and then the changes as they happen. */
  public List<Feed.Input> live(Selection selection) {
    List<Feed.Input> inputs = new ArrayList<>(inputs(selection, true));
    down.forEach(
        (database, error) -> {
          String message = error.getMessage() + " dbw keeps trying.";
          options
              .messages()
              .accept(Notice.now(database.database(), Notice.Kind.STATUS, null, message));
          inputs.add(
              new Feed.Input(
                  new LiveSource(database, null, null, trimming(database)),
                  new Lens(database.view(), tables(database))));
        });
    return inputs;
  }

  private Predicate<Table> tables(WatchedDatabase database) {
    return table -> database.covers(table) && shown.test(table.watchedName());
  }

  private List<Feed.Input> inputs(Selection selection, boolean live) {
    List<WatchedDatabase> up = databases();
    List<Extent> extents = up.stream().map(database -> database.log().advance()).toList();
    List<Predicate<Table>> tables = tablesWithoutOverlap(extents);
    List<Selector> selectors = new ArrayList<>();
    for (int i = 0; i < up.size(); i++) {
      selectors.add(
          new Selector(up.get(i).log(), extents.get(i), new Lens(up.get(i).view(), tables.get(i))));
    }
    List<Window> windows = Selector.resolve(selection, selectors);
    List<Feed.Input> inputs = new ArrayList<>();
    for (int i = 0; i < up.size(); i++) {
      WatchedDatabase database = up.get(i);
      HistorySource history = windows.get(i).open(database, extents.get(i));
      AuditSource source =
          live ? new LiveSource(database, history, extents.get(i), trimming(database)) : history;
      inputs.add(
          new Feed.Input(
              source,
              new Lens(database.view(), tables.get(i), windows.get(i).cut(extents.get(i)))));
    }
    return inputs;
  }

  /** When two targets lead to one database, the first shows the tables that both watch. */
  List<Predicate<Table>> tablesWithoutOverlap(List<Extent> extents) {
    List<WatchedDatabase> up = databases();
    Map<String, Predicate<Table>> taken = new HashMap<>();
    List<Predicate<Table>> tests = new ArrayList<>();
    for (int i = 0; i < up.size(); i++) {
      Predicate<Table> own = tables(up.get(i));
      Predicate<Table> earlier = taken.get(extents.get(i).lineage());
      tests.add(earlier == null ? own : own.and(earlier.negate()));
      taken.merge(extents.get(i).lineage(), own, Predicate::or);
    }
    return tests;
  }

  private static @Nullable Trimming trimming(WatchedDatabase database) {
    Retention retention = database.target().retention();
    return retention == null ? null : new Trimming(database.log(), retention);
  }

  @Override
  public void close() {
    databases.forEach(WatchedDatabase::close);
  }
}
