package com.dbw.watch;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.CaptureMode;
import com.dbw.config.ChecksumCache;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.config.Retention;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.connect.Connector;
import com.dbw.connect.ManagedLink;
import com.dbw.connect.PlainJdbc;
import com.dbw.feed.Feed;
import com.dbw.feed.Follower;
import com.dbw.feed.Lens;
import com.dbw.feed.View;
import com.dbw.query.QueryWatch;
import com.dbw.replay.ScriptOutput;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The databases of one command, from connecting to the inputs of its feed. Each is watched by
 * triggers, which keep a history, or by {@link Follower}s, which do not.
 */
public final class Session implements AutoCloseable {
  private final Options options;
  private final int size;
  private final List<WatchedDatabase> databases = new ArrayList<>();
  private final Followers followers = new Followers();
  private final List<ManagedLink> links = new ArrayList<>();
  private final Set<WatchedDatabase> down = new HashSet<>();
  private final List<Outage> outages = new ArrayList<>();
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

  private record Outage(Database database, DatabaseException error) {}

  /**
   * Connects. One of several databases may be down.
   *
   * @throws DatabaseException if all are, or if one refuses
   */
  public Session(List<Target> targets, Options options) {
    this.options = options;
    this.size = targets.size();
    // A mask holds for all: two configs may lead to one database.
    ColumnList masks = targets.stream().map(Target::mask).reduce(ColumnList.NONE, ColumnList::and);
    List<Connector> connectors = PlainJdbc.forTargets(targets);
    try {
      for (int i = 0; i < targets.size(); i++) {
        connect(targets.get(i), connectors.get(i), options.view().and(ColumnList.NONE, masks));
      }
      if (outages.size() == size) {
        requireAll();
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void connect(Target target, Connector connector, View view) {
    Target narrowed = target.file() == null ? target.withTables(options.only()) : target;
    WatchedDatabase triggers =
        target.watchesTables() && target.capture() == CaptureMode.TRIGGER
            ? new WatchedDatabase(narrowed, connector, view, false, options.messages())
            : null;
    ManagedLink link = triggers != null ? triggers.link() : new ManagedLink(connector);
    links.add(link);
    boolean isDown = false;
    try {
      link.logIn(options.passwords());
    } catch (DatabaseException e) {
      if (e.reason() != Reason.UNAVAILABLE) {
        throw e;
      }
      isDown = outages.add(new Outage(link.database(), e));
    }
    if (triggers != null) {
      databases.add(triggers);
      if (isDown) {
        down.add(triggers);
      }
    } else if (target.watchesTables()) {
      followers.add(new LogicalWatch(narrowed, link, view, options.messages()), isDown);
    }
    addQueries(target, link, view, isDown);
  }

  private void addQueries(Target target, ManagedLink link, View view, boolean isDown) {
    // A slow query must not hold up the tables' changes.
    ManagedLink own = target.watchesTables() ? new ManagedLink(link.connector()) : link;
    links.add(own);
    boolean alone = size == 1 && !target.watchesTables() && target.queries().size() == 1;
    for (Query query : target.queries()) {
      followers.add(new QueryWatch(query, target, own, view, alone, options.messages()), isDown);
    }
  }

  /** Returns the databases under trigger capture that could be reached. */
  public List<WatchedDatabase> databases() {
    return databases.stream().filter(database -> !down.contains(database)).toList();
  }

  /** Returns the watches without history whose databases could be reached. */
  public List<Follower> followers() {
    return followers.up();
  }

  /** Returns the watches of queries. */
  public List<QueryWatch> queries() {
    return followers.of(QueryWatch.class);
  }

  /** Returns the number of databases, those that are down included. */
  public int size() {
    return size;
  }

  /** Tells whether every operation gets a number by which it can be shown again. */
  public boolean keepsHistory() {
    return followers.all().isEmpty();
  }

  /** Tells whether {@link #close} has objects in a database to put back, which may take a while. */
  public boolean tidiesUp() {
    return !followers.logical().isEmpty();
  }

  /** Makes a start that would leave objects behind give up soon. May be called from any thread. */
  public void cancelStart() {
    followers.logical().forEach(LogicalWatch::cancelStart);
  }

  /**
   * Throws, with the remedy, unless every database is under trigger capture.
   *
   * @param reason why it must be, such as "-D needs a history"
   */
  public void requireTriggers(String reason) {
    followers.requireTriggers(reason);
  }

  /** Returns the databases in which trigger capture has been started. */
  public List<WatchedDatabase> started() {
    return databases.stream().filter(WatchedDatabase::isStarted).toList();
  }

  /**
   * Returns undo and redo for the session's database.
   *
   * @throws UsageException if it has several
   */
  public Undoing undoing() {
    requireOneDatabase();
    requireTriggers("Undo must know who wrote");
    return new Undoing(databases.get(0), tables(databases.get(0)));
  }

  /** Returns what the redo and undo formats need. Unlike {@link #undoing}, it needs no history. */
  public ScriptOutput.Source scriptSource() {
    requireOneDatabase();
    if (followers.logical().isEmpty()) {
      requireTriggers("A script needs tables");
      return undoing().scriptSource();
    }
    LogicalWatch watch = followers.logical().get(0);
    return watch.scriptSource(tables(watch));
  }

  private void requireOneDatabase() {
    if (size > 1) {
      throw new UsageException(
          "Undo and redo are all or nothing, so they take one database at a time. Give one target.");
    }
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
    if (!outages.isEmpty()) {
      throw outages.get(0).error;
    }
  }

  /** Checks the tables and the selection against every database. Changes nothing. */
  public void inspect(Selection selection) {
    if (!(selection instanceof Selection.Nothing)) {
      requireTriggers("A selection needs a history");
    }
    if (options.view().filter().namesWriter()) {
      requireTriggers("A filter by user, application or tag must know who wrote");
    }
    List<TableName> followed =
        followers().stream().flatMap(follower -> follower.inspect().stream()).toList();
    List<TableName> names = inspectAll(followed, true);
    try {
      checkShown(names);
    } catch (UsageException e) {
      checkShown(inspectAll(followed, false)); // the cache knows the watched tables only
    }
    if (selection instanceof Selection.SinceMark since) {
      for (WatchedDatabase database : databases()) {
        Selector.mark(since.name(), database.isInstalled() ? database.log().marks() : Map.of());
      }
    }
  }

  private List<TableName> inspectAll(List<TableName> followed, boolean mayRecall) {
    List<TableName> names = new ArrayList<>(followed);
    for (WatchedDatabase database : databases()) {
      Path file = database.target().file();
      boolean cached = file == null || options.cache().has(file, database.wish().checksum());
      names.addAll(database.inspect(mayRecall && cached));
    }
    return names;
  }

  private void checkShown(List<TableName> names) {
    if (outages.isEmpty()) {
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
      if (databases.stream().anyMatch(database -> database.covers(table))
          || followers().stream().anyMatch(follower -> follower.covers(table))) {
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
    followers().forEach(follower -> follower.start(waitForAll));
  }

  /** Returns inputs that show a selection and end. */
  public List<Feed.Input> history(Selection selection) {
    return inputs(selection, false);
  }

  /** Returns inputs that show a selection, and then the changes as they happen. */
  public List<Feed.Input> live(Selection selection) {
    List<Feed.Input> inputs = new ArrayList<>(inputs(selection, true));
    for (Outage outage : outages) {
      String message = outage.error.getMessage() + " dbw keeps trying.";
      options.messages().accept(Notice.now(outage.database, Notice.Kind.STATUS, null, message));
    }
    for (WatchedDatabase database : down) {
      inputs.add(
          new Feed.Input(
              new LiveSource(database, null, null, trimming(database)),
              new Lens(database.view(), tables(database))));
    }
    for (Follower follower : followers.all()) {
      inputs.add(new Feed.Input(follower.source(), new Lens(follower.view(), tables(follower))));
    }
    return inputs;
  }

  Predicate<Table> tables(Follower follower) {
    return followers.tables(follower, name -> shown.test(name));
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
    List<Window> windows = up.isEmpty() ? List.of() : Selector.resolve(selection, selectors);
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
    followers.close();
    databases.forEach(WatchedDatabase::close);
    links.forEach(ManagedLink::close);
  }
}
