package com.dbw.internal.session;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.CaptureMode;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.config.ChecksumCache;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.PlainJdbc;
import com.dbw.internal.history.SelectionResolver;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.Follower;
import com.dbw.internal.source.query.QueryWatch;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.internal.undo.ScriptOutput;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The databases of one command, from connecting to the inputs of its feed. Each is watched by
 * triggers, which keep a history, or by {@link Follower}s, which do not.
 */
public final class Session implements AutoCloseable {
  private final Options options;
  private final List<Target> targets;
  private final List<WatchedDatabase> databases = new ArrayList<>();
  private final Followers followers = new Followers();
  private final List<ManagedLink> links = new ArrayList<>();
  private final Set<WatchedDatabase> down = new HashSet<>();
  private final List<Outage> outages = new ArrayList<>();
  private final Scope scope = new Scope();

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
    this(targets, options, Target.masksOf(targets));
  }

  /** Connects to some of a run's targets, given the {@link Target#masksOf masks of all}. */
  public Session(List<Target> targets, Options options, ColumnList masks) {
    this.options = options;
    this.targets = List.copyOf(targets);
    List<Connector> connectors = PlainJdbc.forTargets(targets);
    try {
      for (int i = 0; i < targets.size(); i++) {
        connect(targets.get(i), connectors.get(i), options.view().and(ColumnList.NONE, masks));
      }
      followers.requireOwnDatabases(databases);
      if (outages.size() == targets.size()) {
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
    boolean alone = targets.size() == 1 && !target.watchesTables() && target.queries().size() == 1;
    for (Query query : target.queries()) {
      followers.add(new QueryWatch(query, target, own, view, alone, options.messages()), isDown);
    }
  }

  /** Returns the databases under trigger capture that could be reached. */
  public List<WatchedDatabase> databases() {
    return databases.stream().filter(database -> !down.contains(database)).toList();
  }

  /** After {@link #inspect}: returns those of the {@link #databases} that dbw is not in yet. */
  public List<WatchedDatabase> fresh() {
    return databases().stream().filter(database -> !database.isInstalled()).toList();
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
    return targets.size();
  }

  /** Tells whether every operation gets a number by which it can be shown again. */
  public boolean keepsHistory() {
    return followers.all().isEmpty();
  }

  /** Tells whether {@link #close} has objects in a database to put back, which may take a while. */
  public boolean tidiesUp() {
    return !followers.logical().isEmpty();
  }

  /** Makes a start that is under way give up soon. May be called from any thread. */
  public void cancelStart() {
    databases.forEach(WatchedDatabase::cancelStart);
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

  /** Returns the databases that may have been given triggers, even by a start that failed. */
  public List<WatchedDatabase> begun() {
    return databases.stream().filter(WatchedDatabase::hasBegun).toList();
  }

  /**
   * Returns undo and redo for the session's database.
   *
   * @throws UsageException if it has several
   */
  public HistoryUndo undoing() {
    requireOneDatabase();
    requireTriggers("Undo must know who wrote");
    return new HistoryUndo(databases.get(0), scope.tables(databases.get(0)));
  }

  /** Returns what the redo and undo formats need. Unlike {@link #undoing}, it needs no history. */
  public ScriptOutput.Source scriptSource() {
    requireOneDatabase();
    if (followers.logical().isEmpty()) {
      requireTriggers("A script needs tables");
      return undoing().scriptSource();
    }
    LogicalWatch watch = followers.logical().get(0);
    return watch.scriptSource(scope.tables(watch));
  }

  private void requireOneDatabase() {
    if (targets.size() > 1) {
      throw new UsageException(
          "Undo and redo are all or nothing, so they take one database at a time. Give one target.");
    }
  }

  /**
   * Like {@link #inspect}, for a command that reads the history and starts nothing.
   *
   * @return the gaps that are not stored yet, and remarks for when the command has succeeded
   */
  public List<Notice> inspectHistory(Selection selection) {
    inspect(selection);
    List<Notice> remarks = new ArrayList<>();
    for (WatchedDatabase database : databases()) {
      if (!database.isInstalled()) {
        throw new DbwException(
            database.database().name()
                + " has no history, since dbw has not been watching it."
                + " 'dbw wal' may find the changes in the database's own log.");
      }
      database.checkCaptured(selection, scope.tables(database)).ifPresent(remarks::add);
      database.remark();
    }
    return remarks;
  }

  /** Throws if a database could not be reached. */
  public void requireAll() {
    if (!outages.isEmpty()) {
      throw outages.get(0).error;
    }
  }

  /** Checks the tables and the selection against every database. Changes nothing. */
  public void inspect(Selection selection) {
    boolean readsHistory = !(selection instanceof Selection.Nothing);
    if (readsHistory) {
      requireTriggers("A selection needs a history");
    }
    if (options.view().filter().namesWriter()) {
      requireTriggers("A filter by user, application or tag must know who wrote");
    }
    List<TableName> followed = new ArrayList<>();
    for (Follower follower : followers()) {
      followed.addAll(follower.inspect());
    }
    List<TableName> names = inspectAll(followed, true);
    try {
      checkNames(names, false);
    } catch (UsageException e) {
      // The cache knows the watched tables only, and the history those that are gone.
      names = inspectAll(followed, false);
      checkNames(names, readsHistory);
    }
    for (WatchedDatabase database : databases()) {
      // A list has today's names, and a gap the name of its time.
      if (readsHistory
          && !(options.only().entries().isEmpty()
              && database.wish().tables().entries().isEmpty())) {
        database.learnFormerNames();
      }
    }
    scope.narrow(options.only(), names);
    if (selection instanceof Selection.SinceMark since) {
      for (WatchedDatabase database : databases()) {
        SelectionResolver.mark(
            since.name(), database.isInstalled() ? database.log().marks() : Map.of());
      }
    }
  }

  private void checkNames(List<TableName> present, boolean droppedToo) {
    TypedNames typed = new TypedNames(databases(), followers);
    if (outages.isEmpty()) {
      List<TableName> names = new ArrayList<>(present);
      if (droppedToo) {
        names.addAll(typed.dropped(options.only(), present));
      }
      typed.checkTables(options.only(), names);
    }
    typed.checkMasks(options.view().mask(), targets, outages.isEmpty());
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
  public List<Pipeline.Input> history(Selection selection) {
    return Inputs.selected(sites(), scope, selection, false);
  }

  /** Returns inputs that show a selection, and then the changes as they happen. */
  public List<Pipeline.Input> live(Selection selection) {
    databases().forEach(WatchedDatabase::goLive);
    List<Pipeline.Input> inputs = Inputs.selected(sites(), scope, selection, true);
    for (Outage outage : outages) {
      String message = outage.error.getMessage() + " dbw keeps trying.";
      options.messages().accept(Notice.now(outage.database, Notice.Kind.STATUS, null, message));
    }
    Site.ofDown(databases.stream().filter(down::contains).toList())
        .forEach(site -> inputs.add(Inputs.late(site, scope)));
    followers.all().forEach(follower -> inputs.add(Inputs.of(follower, scope)));
    return inputs;
  }

  /** After {@link #start}: returns each history once, though several targets may lead to it. */
  public List<WatchedDatabase> readers() {
    return sites().stream().map(Site::reader).toList();
  }

  List<Site> sites() {
    return Site.ofRunning(databases());
  }

  Scope scope() {
    return scope;
  }

  @Override
  public void close() {
    followers.close();
    databases.forEach(WatchedDatabase::close);
    links.forEach(ManagedLink::close);
  }
}
