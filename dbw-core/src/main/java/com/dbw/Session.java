package com.dbw;

import com.dbw.config.ChecksumCache;
import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.session.ConnectedSources;
import com.dbw.internal.session.NameCheck;
import com.dbw.internal.session.SessionRecording;
import com.dbw.internal.session.SourceFactory;
import com.dbw.internal.source.ChangeCollector;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.SourceOptions.BaselineUse;
import com.dbw.internal.source.TableScope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The sources of one or more targets, from connecting to closing. The {@code dbw} command and
 * {@link Watcher} are built on it.
 *
 * <pre>{@code
 * try (Session session = Session.builder(Target.ofUrl(url)).connect()) {
 *   session.start();
 *   session.follow(new Selection.Nothing(), Duration.ofMillis(500)).run(System.out::println);
 * }
 * }</pre>
 *
 * <p>Every source has the same lifecycle: {@link #plan} checks and changes nothing, {@link #start}
 * begins capture, {@link #read}, {@link #follow} or {@link #record} give the changes, and {@link
 * #close} ends it. A stored history can be read and undone without a start. Until the start has
 * returned, one thread uses a session at a time, apart from {@link #cancelStart} and {@link
 * #close}.
 */
public final class Session implements AutoCloseable {
  private final ConnectedSources sources;
  private final SourceOptions options;
  private volatile @Nullable Selection planned;
  private volatile boolean started;
  private boolean checksNames = true;

  Session(ConnectedSources sources, SourceOptions options) {
    this.sources = sources;
    this.options = options;
  }

  /** Returns a builder for one target. */
  public static Builder builder(Target target) {
    return builder(List.of(target));
  }

  /** Returns a builder for several targets, whose changes are merged by time. */
  public static Builder builder(List<Target> targets) {
    return new Builder(List.copyOf(targets), () -> Connector.forTargets(targets));
  }

  /** Returns a builder that borrows its connections from a data source, one at a time. */
  public static Builder builder(DataSource dataSource) {
    Connector connector = Connector.of(dataSource);
    return new Builder(List.of(Target.ofUrl(connector.endpoint().url())), () -> List.of(connector));
  }

  /** Returns the sources whose databases could be reached. */
  public List<Source> sources() {
    return List.copyOf(sources.reachable());
  }

  /** Returns the triggers of those {@link #sources} that have some. */
  public List<TriggerSetup> triggers() {
    return sources().stream().flatMap(source -> source.triggers().stream()).toList();
  }

  /** Returns each stored history once, though several targets may lead to it. */
  public List<History> histories() {
    return List.copyOf(storedHistories());
  }

  /** Returns each stored history once, to look through. It needs no start. */
  public List<Timeline> timelines() {
    prepare(Selection.all());
    return storedHistories().stream().map(SourceHistory::timeline).toList();
  }

  private List<SourceHistory> storedHistories() {
    return sources.readers().stream()
        .filter(sources::isReachable)
        .flatMap(source -> source.storedHistory().stream())
        .toList();
  }

  /** Returns each target's database, in the order of the targets, reached or not. */
  public List<Database> databases() {
    return sources.targets().stream().map(target -> target.database()).toList();
  }

  /** Returns the number of targets, those that could not be reached included. */
  public int targetCount() {
    return sources.targets().size();
  }

  /** Tells whether every operation has a number by which it can be selected again. */
  public boolean isNumbered() {
    return sources.all().stream().allMatch(source -> source.history().isPresent());
  }

  /** Throws the reason if a database could not be reached. */
  public void requireAllReachable() {
    sources.requireAllReachable();
  }

  /**
   * Throws, with the remedy, unless every target has a history. Only a history knows who wrote.
   *
   * @param reason the start of the message, such as "A copy needs a history"
   */
  public void requireHistory(String reason) {
    for (ChangeSource source : sources.all()) {
      Optional<String> remedy = source.whyNoHistory();
      if (remedy.isPresent()) {
        throw new UsageException(reason + ", and " + remedy.get());
      }
    }
  }

  /** Throws, with the remedy, unless this session's changes can be taken back by {@link Undo}. */
  public void requireUndo() {
    undoableHistory();
  }

  /**
   * Checks the tables, the masks and a selection against every database, and changes nothing. The
   * later steps call it if you have not.
   *
   * @throws UsageException if a name matches nothing, or a source cannot do what is asked
   */
  public void plan(Selection selection) {
    boolean readsHistory = !(selection instanceof Selection.Nothing);
    if (readsHistory) {
      requireHistory("A selection needs a history");
    }
    if (options.view().filter().namesWriter()) {
      requireHistory("A filter by user, application or tag must know who wrote");
    }
    NameCheck check =
        checksNames
            ? new NameCheck(sources, options.scope().list(), options.view().mask())
            : new NameCheck(sources, TableList.ALL, ColumnList.NONE);
    List<TableName> names;
    try {
      names = planSources(true);
      check.run(names, false);
    } catch (UsageException e) {
      // A cached plan knows only the watched tables, so the name may be right after all.
      names = planSources(false);
      check.run(names, readsHistory);
    }
    options.scope().resolve(names);
    for (ChangeSource source : sources.reachable()) {
      source.storedHistory().ifPresent(history -> history.plan(selection));
    }
    planned = selection;
  }

  private List<TableName> planSources(boolean mayUseCache) {
    List<TableName> names = new ArrayList<>();
    sources.reachable().forEach(source -> names.addAll(source.plan(mayUseCache)));
    return names;
  }

  /**
   * Starts capture, and returns once it is active. It waits up to 30 seconds for a locked table.
   */
  public void start() {
    start(true);
  }

  private void start(boolean waitForLocks) {
    if (planned == null) {
      plan(new Selection.Nothing());
    }
    sources.reachable().forEach(ChangeSource::checkRights);
    sources.reachable().forEach(source -> source.start(waitForLocks));
    started = true;
  }

  /** Like {@link #start}, but a locked table is named in a notice, and taken up once it is free. */
  public void startWithoutWaiting() {
    start(false);
  }

  /**
   * Like {@link #startWithoutWaiting}, for a look at the past. It leaves out the databases in which
   * dbw would be {@link TriggerSetup#isTemporary temporary}, where triggers would record nothing.
   */
  public void startWhereKept() {
    if (planned == null) {
      plan(new Selection.Nothing());
    }
    List<ChangeSource> kept =
        sources.reachable().stream()
            .filter(source -> source.triggers().filter(TriggerSetup::isTemporary).isEmpty())
            .toList();
    kept.forEach(ChangeSource::checkRights);
    kept.forEach(source -> source.start(false));
    started = kept.size() == sources.reachable().size();
  }

  /** Makes a start that is under way give up soon. May be called from any thread. */
  public void cancelStart() {
    sources.all().forEach(ChangeSource::cancelStart);
  }

  /**
   * Returns a feed that shows a selection and ends. A source without a history shows what it has
   * seen since the start.
   */
  public Feed read(Selection selection) {
    prepare(selection);
    return new Pipeline(sources.inputs(selection, false), Duration.ZERO);
  }

  /**
   * Like {@link #read}, with each row's changes folded into its first and last state. The selection
   * may be larger than memory. Databases come one after another.
   */
  public Feed readNet(Selection selection) {
    prepare(selection);
    return SourceHistory.selectNet(storedHistories(), selection);
  }

  /**
   * Returns a feed that shows a selection, and then each change as it commits. It starts capture if
   * you have not. A database that could not be reached is watched from when it comes up.
   *
   * @param interval the longest time between two looks at a source
   */
  public Feed follow(Selection selection, Duration interval) {
    if (selection instanceof Selection.Until) {
      throw new UsageException("A selection with an end cannot be followed. Read it.");
    }
    prepare(selection);
    if (!started) {
      start();
    }
    List<Pipeline.Input> inputs = sources.inputs(selection, true);
    sources.outages().forEach(options.notices());
    return new Pipeline(inputs, interval);
  }

  /** Starts recording what is committed from now on. It starts capture if you have not. */
  public Recording record() {
    requireAllReachable();
    if (!started) {
      start();
    }
    return new SessionRecording(sources.readers(), this::undoableHistory);
  }

  /**
   * Prepares to take back the operations of a selection that pass the filters, whoever made them.
   *
   * @throws UndoRefusedException if the selection has a gap, or a part of a transaction is lost
   */
  public Undo undo(Selection selection) {
    SourceHistory history = undoableHistory();
    prepare(selection);
    return history.undo(selection);
  }

  /**
   * Prepares to put the watched tables and their sequences back to a {@link History#mark mark},
   * whoever wrote. The filters of the view do not apply.
   *
   * @throws UndoRefusedException if there is a gap or a schema change since the mark, or a table
   *     was not watched all the time
   */
  public Reset reset(String mark) {
    return reset(mark, false);
  }

  /**
   * Like {@link #reset}, but it crosses schema changes, and leaves the schema as it is. It puts
   * triggers on the tables that are new since the mark, in order to delete their rows.
   */
  public Reset resetRows(String mark) {
    return reset(mark, true);
  }

  private Reset reset(String mark, boolean rowsOnly) {
    SourceHistory history = undoableHistory();
    Selection selection = new Selection.SinceMark(mark);
    return history.reset(
        mark,
        rowsOnly,
        () -> {
          if (!started) {
            plan(selection);
          }
        });
  }

  /** Starts a capture, whose changes are held in memory. It needs one target, with a history. */
  public Capture capture() {
    ChangeCollector collector = collector();
    if (!started) {
      start();
    }
    return new Capture(collector);
  }

  /** Reads a selection into memory. It needs one target, with a history. */
  public Changes changes(Selection selection) {
    ChangeCollector collector = collector();
    prepare(selection);
    return Changes.of(collector, collector.select(selection));
  }

  /**
   * Prepares to take back captured changes, whoever made them.
   *
   * @throws UndoRefusedException if they are of another database, or not all committed
   */
  public Undo undo(Changes changes) {
    return changes.undoThrough(undoableHistory().collector());
  }

  ChangeCollector collector() {
    if (targetCount() > 1) {
      throw new UsageException("Changes are of one database. Give the session one target.");
    }
    return onlyHistory("A capture needs a history").collector();
  }

  /** Returns the outputs that write this session's changes as SQL. They need no history. */
  public Scripts scripts() {
    requireOneTarget();
    return sources.all().stream()
        .flatMap(source -> source.scripts().stream())
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "A script needs tables, and "
                        + sources.all().get(0).whyNoHistory().orElse("")));
  }

  private void prepare(Selection selection) {
    if (!started && !selection.equals(planned)) {
      plan(selection);
    } else if (!(selection instanceof Selection.Nothing)) {
      requireHistory("A selection needs a history");
    }
  }

  private SourceHistory undoableHistory() {
    requireOneTarget();
    SourceHistory history = onlyHistory("Undo must know who wrote");
    history.requireUndo();
    return history;
  }

  private SourceHistory onlyHistory(String reason) {
    requireHistory(reason);
    return sources.all().get(0).storedHistory().orElseThrow();
  }

  private void requireOneTarget() {
    if (targetCount() > 1) {
      throw new UsageException(
          "Undo and redo are all or nothing, so they take one database at a time. Give one target.");
    }
  }

  /**
   * Disconnects. Triggers stay, unless the session is {@link Builder#temporary} or has a {@link
   * Builder#localHistory}.
   */
  @Override
  public void close() {
    sources.close();
  }

  /** The choices for a session. Not thread-safe. */
  public static final class Builder {
    private final List<Target> targets;
    private final Supplier<List<Connector>> connectors;
    private TableList tables = TableList.ALL;
    private View view = View.ALL;
    private ColumnList otherMasks;
    // Not in a field: without a logging back end, getting a logger prints a warning.
    private Consumer<Notice> notices =
        notice -> LoggerFactory.getLogger(Session.class).warn("{}", notice);
    private Function<String, Optional<String>> passwords = place -> Optional.empty();
    private @Nullable ChecksumCache cache;
    private @Nullable BaselineUse baselines;
    private boolean temporary;
    private boolean checksNames = true;
    private boolean awaitsMissingDatabases;
    private @Nullable Path historyFolder;
    private boolean keepsTriggers;

    Builder(List<Target> targets, Supplier<List<Connector>> connectors) {
      if (targets.isEmpty()) {
        throw new UsageException("A session needs a target. Give at least one.");
      }
      this.targets = targets;
      this.connectors = connectors;
      this.otherMasks = Target.masksOf(targets);
    }

    /** Shows only these tables. Of a target that is a URL, it watches only these. */
    public Builder tables(TableList only) {
      tables = only;
      return this;
    }

    /** Sets the filters, and the columns that are ignored or masked beside the targets' own. */
    public Builder view(View shown) {
      view = shown;
      return this;
    }

    /** Also applies the masks of targets that other sessions watch, which may share a database. */
    public Builder masksOf(List<Target> others) {
      otherMasks = otherMasks.and(Target.masksOf(others));
      return this;
    }

    /**
     * Accepts {@link #tables} and masks of the {@link #view} that match nothing here. It is for a
     * session on some of another's targets, since that one has checked them against all.
     */
    public Builder namesAreChecked() {
      checksNames = false;
      return this;
    }

    /** Takes the notices that arise outside a feed. The default is the SLF4J log. */
    public Builder notices(Consumer<Notice> listener) {
      notices = listener;
      return this;
    }

    /** Is asked for the password of a place, if its server wants one and none was given. */
    public Builder passwords(Function<String, Optional<String>> prompt) {
      passwords = prompt;
      return this;
    }

    /** Lets a config that has not changed since its last start skip most of the plan. */
    public Builder cache(ChecksumCache checksums) {
      cache = checksums;
      return this;
    }

    /**
     * Compares each query with its baseline in a folder, and advances that as changes are shown.
     */
    public Builder keepBaselines(Path folder) {
      baselines = new BaselineUse(folder, true);
      return this;
    }

    /** Compares each query with its baseline in a folder, and leaves that as it is. */
    public Builder peekAtBaselines(Path folder) {
      baselines = new BaselineUse(folder, false);
      return this;
    }

    /**
     * Makes {@link Session#close} remove the triggers that only this session needed and, if nothing
     * else has watched the database, all of dbw's objects.
     */
    public Builder temporary() {
      temporary = true;
      return this;
    }

    /**
     * Makes the session treat a URL or a data source as the {@code dbw} command does: {@link
     * Session#close} saves the history in a folder, and removes dbw from the database unless
     * something else keeps it there. Selections and undo find the saved history, with any target.
     * Together with {@link #temporary}, dbw leaves a config's database too.
     *
     * @param folder such as {@link History#defaultFolder}. It is created when needed
     */
    public Builder localHistory(Path folder) {
      historyFolder = folder;
      return this;
    }

    /** Keeps dbw in the database although there is a {@link #localHistory}, as {@code --keep}. */
    public Builder keepTriggers() {
      keepsTriggers = true;
      return this;
    }

    /**
     * Lets {@link #connect} succeed though the server says that a database does not exist. {@link
     * Session#follow} then waits for it, as for one of several that is down.
     */
    public Builder awaitingMissingDatabases() {
      awaitsMissingDatabases = true;
      return this;
    }

    /**
     * Connects, and changes nothing. One of several databases may be down.
     *
     * @throws DbwException if all are, or if one refuses the login
     */
    public Session connect() {
      SourceOptions options =
          new SourceOptions(
              view,
              otherMasks,
              new TableScope(tables),
              notices,
              cache,
              baselines,
              temporary,
              historyFolder,
              keepsTriggers);
      Session session =
          new Session(
              new SourceFactory(options, passwords)
                  .connect(targets, connectors.get(), awaitsMissingDatabases),
              options);
      session.checksNames = checksNames;
      return session;
    }
  }
}
