package com.dbw.internal.source.trigger;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Scripts;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.TriggerSetup;
import com.dbw.Undo;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.StoredHistory;
import com.dbw.internal.local.HistoryStore;
import com.dbw.internal.local.LocalHistory;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.mask.StoredLayouts;
import com.dbw.internal.names.TableNameHistory;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.provision.CapturePlan;
import com.dbw.internal.provision.LogicalCleanup;
import com.dbw.internal.provision.Provisioner;
import com.dbw.internal.provision.RunWatches;
import com.dbw.internal.provision.TableScanner;
import com.dbw.internal.provision.WatchSpec;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.Notifier;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.SourceRecording;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.ScriptOutputs;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.TriggerCapture;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One target under trigger capture. It keeps the triggers of the target's tables in place. Their
 * changes are read through its {@link SharedHistory}.
 */
public final class TriggerSource implements ChangeSource {
  private static final int MOST_STARTS = 5;

  private final Target target;
  private final SourceOptions options;
  private final View view;
  private final ManagedLink link;
  private final TriggerCapture own;
  private final Installation installation;
  private final Watch lastingWatch;
  private final @Nullable LocalHistory local;

  /** For reading: with the local history, if there is one. */
  private final TriggerCapture capture;

  private final Provisioner provisioner;
  private final TableScanner scanner;
  private final StoredHistory stored;
  private final SharedHistory history;
  private final Notifier notifier;
  private final ColumnRules columnRules;

  /** What the plan found. Null after a cached plan, and once the start has acted on it. */
  private @Nullable CapturePlan plan;

  /** The database as the last plan found it. Null after a cached plan. */
  private @Nullable Snapshot planned;

  private volatile boolean temporary;
  private @Nullable List<TableName> formerNames;
  private volatile boolean touched;
  private volatile boolean cancelled;
  private volatile boolean closed;

  /** Does not use the link yet. */
  public TriggerSource(Target target, ManagedLink link, SourceOptions options) {
    this.view = options.viewOf(target);
    ColumnList named = view.namedColumns().and(options.temporary() ? view.mask() : target.mask());
    WatchSpec spec = WatchSpec.of(target, link.connector().endpoint(), named, options.temporary());
    this.target = target;
    this.options = options;
    this.link = link;
    this.own = link.connector().dialect().triggers(link);
    Path folder = options.historyFolder();
    this.installation = own.installation();
    this.lastingWatch = spec.watch();
    this.local =
        folder == null
            ? null
            : installation
                .transfer()
                .map(
                    transfer ->
                        new LocalHistory(
                            new HistoryStore(folder),
                            link,
                            own,
                            transfer,
                            spec.watch().who(),
                            this::isTemporary))
                .orElse(null);
    this.capture = local == null ? own : local.joined();
    this.provisioner =
        new Provisioner(installation, link.database(), spec, options.namesTables(target));
    this.columnRules = ColumnRules.of(view, provisioner.layouts());
    this.scanner = new TableScanner(link.database(), provisioner);
    this.stored = storedAs(view);
    this.history = new SharedHistory(this);
    this.notifier = new Notifier(link.database(), options.notices());
    local()
        .ifPresent(
            each -> provisioner.beforeRegistering(() -> each.beginRun(view.mask().entries())));
  }

  @Override
  public Database database() {
    return link.database();
  }

  @Override
  public String subject() {
    int count = tables().size();
    return Words.count(count, "table") + (count == 0 ? " so far; new ones are picked up" : "");
  }

  @Override
  public List<TableName> tables() {
    return provisioner.tables();
  }

  @Override
  public TableKeys keys(TableName table) {
    return link.connector().dialect().keys(link, table);
  }

  @Override
  public List<TableName> plan(boolean mayUseCache) {
    formerNames = null;
    plan = mayUseCache && isCached() && provisioner.recall() ? null : provisioner.plan();
    if (plan != null) {
      plan = chooseWatch(plan);
      planned = plan.snapshot();
    }
    if (plan != null && (target.file() != null || options.temporary())) {
      spec().tables().check(plan.names(), spec().schema());
    }
    if (!view.mask().isEmpty() || !spec().columns().isEmpty()) {
      formerNames();
    }
    if (plan == null
        && !options.scope().list().entries().isEmpty()
        && !provisioner.remarks().isEmpty()) {
      return plan(false); // the cached plan has skipped a table, which the session's list may need
    } else if (plan == null) {
      return tables();
    }
    plan.checkHeirs(spec().tables(), spec().schema());
    plan.checkHeirs(options.scope().list(), null);
    plan.checkExclusions(options.scope().list());
    provisioner.adopt(plan);
    return plan.names();
  }

  /**
   * A run that is to leave has a watch of its own, unless its user has kept the triggers before.
   */
  private CapturePlan chooseWatch(CapturePlan found) {
    if (temporary || touched || !options.leaves(target) || !found.needsRegistering()) {
      return found;
    }
    // Twice, since the last dbw may have left between the reading of triggers and of watches.
    if (TemporaryCapture.hasUnlistedTriggers(found.snapshot())
        && TemporaryCapture.hasUnlistedTriggers(installation.snapshot())) {
      return found;
    }
    temporary = true;
    if (local == null) {
      return found;
    }
    local.requireReadable();
    return provisioner.continueAs(RunWatches.insteadOf(spec().watch()), found);
  }

  /** A URL has no entry in the cache, and a temporary watch no earlier run. */
  private boolean isCached() {
    Path file = target.file();
    return !options.temporary()
        && (file == null
            || (options.cache() != null && options.cache().has(file, spec().checksum())));
  }

  /** Returns the names that tables have had in the history. It asks once for each plan. */
  List<TableName> formerNames() {
    if (formerNames == null) {
      List<Table> past = hasHistory() ? StoredLayouts.read(capture.log()) : List.of();
      past.forEach(provisioner.layouts()::add);
      if (!past.isEmpty() && !view.mask().isEmpty()) {
        provisioner.layouts().addRelated(StoredLayouts.ancestors(capture.log()));
      }
      formerNames = past.stream().map(Table::watchedName).toList();
    }
    return formerNames;
  }

  /** Throws if the list names something that can have no operations. */
  void checkSelectable() {
    if (plan != null) {
      plan.checkStoredUnder(formerNames());
    }
  }

  @Override
  public void checkRights() {
    if (plan != null) {
      plan.checkReach();
    }
  }

  @Override
  public void start(boolean waitForLocks) {
    touched = true;
    for (int attempt = 1; plan != null; attempt++) {
      try {
        link.run(connection -> provision(waitForLocks));
      } catch (DatabaseException e) {
        // Until this watch is registered, another one that leaves may remove dbw's objects.
        if (e.reason() != Reason.NOT_INSTALLED || attempt == MOST_STARTS) {
          throw e;
        }
        plan(false);
      }
    }
    provisioner.markRunning();
    if (target.file() != null && options.cache() != null) {
      options.cache().put(target.file(), spec().checksum());
    }
    if (view.withQuery() && !link.connector().dialect().seesStatements()) {
      notifier.tell(
          Cause.NOT_APPLIED,
          "This kind of database (%s) gives no statement text.".formatted(database().type()));
    } else if (view.withQuery() && !view.showsQuery()) {
      notifier.tell(
          Cause.NOT_APPLIED,
          "No statement is shown while columns are masked: it could hold their values.");
    }
    tellSkipped();
  }

  private void provision(boolean waitForLocks) {
    boolean sound = Objects.requireNonNull(plan).snapshot().state() == State.SOUND;
    boolean hasPast = sound || (!isInstalled() && hasHistory());
    Set<String> oldGaps = hasPast ? stored.gapIds() : Set.of();
    if (hasPast) {
      stored.announceSchemaChanges();
    }
    // With -t, the tables that are not shown may still be on the config's list.
    boolean removing = spec().removes() && options.scope().list().entries().isEmpty();
    try {
      retry(waitForLocks ? RetryPolicy.USUAL : RetryPolicy.BRIEF, () -> applyPlan(removing));
    } catch (DatabaseException e) {
      if (waitForLocks || !provisioner.blocked().contains(e)) {
        throw e;
      }
      scanner.markDue();
    }
    stored.announceGapsBut(oldGaps);
    // A cached start skips this clean-up, so the next start must not be cached while it has work.
    LogicalCleanup cleanup = new LogicalCleanup(link);
    if (cleanup.mayRemain()) {
      provisioner.forget();
      cleanup.sweep(notifier.of(Cause.HOUSEKEEPING));
    }
  }

  private void applyPlan(boolean removing) {
    if (cancelled) {
      throw RetryPolicy.cancelled();
    }
    CapturePlan first = plan;
    plan = null;
    retry(RetryPolicy.USUAL, () -> provisioner.apply(first, removing));
    provisioner.requireUnblocked();
  }

  /** Returns an undo that is recorded even if dbw has left the database. */
  Undo recorded(Undo undo) {
    return local == null ? undo : new RecordedUndo(undo, this, local);
  }

  /** Where dbw stays, an undo creates no trigger. */
  void startForUndo() {
    boolean isNeeded =
        planned != null
            && (!isInstalled() || (temporary && !TemporaryCapture.hasLastingWatch(planned)));
    if (isNeeded && !touched) {
      if (!temporary) { // a config's undo, of what a URL has recorded
        temporary = true;
        plan =
            provisioner.continueAs(
                RunWatches.insteadOf(spec().watch()), Objects.requireNonNull(plan));
      }
      checkRights();
      start(true);
    }
    if (cancelled) {
      throw new DbwException("Stopped. Nothing was undone.");
    }
  }

  /** Plans and starts a database that was down when the session started. */
  void startLate() {
    try {
      plan(false);
      if (target.queries().isEmpty()) { // else a mask may be meant for a query's result
        columns().requireMasks(target.mask());
      }
    } catch (UsageException e) {
      // The reader tries again, since the database's migrations may not have run yet.
      throw new DatabaseException(Reason.OTHER, String.valueOf(e.getMessage()), e);
    }
    start(false);
    provisioner.watchForPauses();
  }

  @Override
  public void cancelStart() {
    cancelled = true;
  }

  /** Takes up the tables that were created until now, and waits for those that are locked. */
  void takeUpNewTables() {
    retry(
        RetryPolicy.USUAL,
        () -> {
          scanner.lookNow();
          provisioner.requireUnblocked();
        });
    provisioner.watchForPauses();
  }

  /** Like {@link #takeUpNewTables} without the wait. Returns what it found and could not do. */
  List<Notice> scanTables() {
    scanner.lookNow();
    List<Notice> notices = new ArrayList<>(scanner.takeNotices());
    for (DatabaseException blocked : provisioner.blocked()) {
      String message = blocked.getMessage() + " Its changes are not seen meanwhile.";
      notices.add(Notice.now(database(), Cause.TABLE_LOCKED, null, message));
    }
    for (TableName table : provisioner.unrepaired()) {
      notices.add(UncapturedTables.gap(database(), table, List.of(table)));
    }
    return notices;
  }

  /**
   * For a history that is read without a start: returns what the start would have found missing.
   *
   * @param read which of the shown tables are read
   */
  Optional<Notice> uncaptured(Selection selection, Predicate<Table> read) {
    if (local != null && !(selection instanceof Selection.Nothing) && local.isHidden()) {
      notifier.tell(
          Cause.NOT_APPLIED,
          "The local history is left out while this installation of dbw lasts, which has numbers of its own.");
    }
    if (plan == null) {
      return Optional.empty();
    } else if (!isInstalled() && local != null && (temporary || hasHistory())) {
      return Optional.empty(); // the time since the last run is a pause
    } else if (!isInstalled()) {
      throw new DbwException(
          database().name()
              + " has no history, since dbw has not been watching it."
              + " 'dbw wal' may find the changes in the database's own log.");
    }
    tellSkipped();
    return UncapturedTables.of(database(), plan, installation, read.and(this::shows))
        .notice(selection);
  }

  private void tellSkipped() {
    provisioner.remarks().forEach(notifier.of(Cause.NOT_APPLIED));
  }

  private void retry(Duration longest, Runnable step) {
    RetryPolicy.retry(longest, notifier.of(Cause.WAITING_FOR_LOCK), step);
  }

  @Override
  public Pipeline.Input read(boolean live) {
    return touched || !live
        ? SourceHistory.select(List.of(history), new Selection.Nothing(), live).get(0)
        : history.fromWhenItComesUp();
  }

  @Override
  public SourceRecording record() {
    return new HistoryRecording(history);
  }

  @Override
  public boolean covers(Table table) {
    return provisioner.covers(table);
  }

  /** Tells whether a table is both watched and shown. */
  boolean shows(Table table) {
    return covers(table) && options.scope().includes(provisioner.namesOf(table));
  }

  /** Tells whether a list of tables, of the config or of the session, leaves some out. */
  boolean isNarrowed() {
    return !options.scope().list().entries().isEmpty() || !spec().tables().entries().isEmpty();
  }

  @Override
  public KnownColumns columns() {
    return provisioner.layouts().columns();
  }

  @Override
  public Optional<SourceHistory> storedHistory() {
    return Optional.of(history);
  }

  @Override
  public Optional<TriggerSetup> triggers() {
    return Optional.of(new InstalledTriggers(this));
  }

  @Override
  public Optional<Scripts> scripts() {
    return Optional.of(new ScriptOutputs(history.undoer(table -> true).scriptSource()));
  }

  @Override
  public boolean cleansUpOnClose() {
    return options.temporary() || (temporary && local != null);
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (local != null && temporary && touched) {
      new TemporaryCapture(this, installation, local).leave();
    } else if (options.temporary() && touched) {
      new InstalledTriggers(this).remove();
    } else if (local != null && planned != null) {
      new TemporaryCapture(this, installation, local).tidyUp(planned);
    }
    local().ifPresent(LocalHistory::sweep);
  }

  boolean hasHistory() {
    return isInstalled() || (local != null && local.exists());
  }

  boolean isTemporary() {
    return temporary;
  }

  Optional<LocalHistory> local() {
    return Optional.ofNullable(local);
  }

  /** Returns what is in the database, without the local history. */
  TriggerCapture own() {
    return own;
  }

  /** Returns the watch that this source has unless it is temporary. */
  Watch lastingWatch() {
    return lastingWatch;
  }

  boolean isInstalled() {
    return plan == null || plan.snapshot().state() != State.ABSENT;
  }

  boolean isClosed() {
    return closed;
  }

  boolean wasTouched() {
    return touched;
  }

  StoredHistory storedAs(View seen) {
    return new StoredHistory(database(), capture, seen, provisioner::wants);
  }

  public Target target() {
    return target;
  }

  /** Returns the tables that the session shows, of those that the target lists. */
  public TableList scope() {
    return options.scope().list();
  }

  public View view() {
    return view;
  }

  public ManagedLink link() {
    return link;
  }

  public TriggerCapture capture() {
    return capture;
  }

  public ColumnRules columnRules() {
    return columnRules;
  }

  public TableNameHistory tableNames() {
    return provisioner.layouts().tableNames();
  }

  public SharedHistory sharedHistory() {
    return history;
  }

  StoredHistory stored() {
    return stored;
  }

  Provisioner provisioner() {
    return provisioner;
  }

  TableScanner scanner() {
    return scanner;
  }

  Notifier notifier() {
    return notifier;
  }

  private WatchSpec spec() {
    return provisioner.spec();
  }
}
