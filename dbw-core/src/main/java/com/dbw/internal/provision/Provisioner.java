package com.dbw.internal.provision;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.names.TableInheritance;
import com.dbw.internal.names.TableNames;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.CachedPlan;
import com.dbw.spi.Installation.Hierarchy;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps a database's triggers in step with what one watch asks for. One thread at a time. */
public final class Provisioner {
  /** The fingerprint of a database without dbw. No stored one equals it. */
  private static final String NO_FINGERPRINT = "";

  private static final int MOST_ROUNDS = 5;

  private final Installation installation;
  private volatile WatchSpec spec;
  private Runnable beforeRegistering = () -> {};
  private boolean namesTables;
  private final TableChangeTracker tracker;
  private final Set<String> everWatched = ConcurrentHashMap.newKeySet();
  private final LayoutHistory layouts = new LayoutHistory();
  private final List<Notice> notices = new ArrayList<>();
  private final Map<String, DatabaseException> blocked = new LinkedHashMap<>();
  private final RefusedTables refused = new RefusedTables();
  private volatile Predicate<TableName> matcher;
  private volatile Predicate<TableName> wanted = name -> false;
  private volatile TableInheritance inheritance = TableInheritance.NONE;
  private List<String> remarks = List.of();
  private List<TableName> unrepaired = List.of();

  /** The fingerprint at which nothing was left to do, or null. */
  private @Nullable String settled;

  private boolean running;
  private boolean followsPauses;
  private boolean stopped;

  /**
   * Does not use the installation yet.
   *
   * @param namesTables whether a filter or a mask may name a table beside the spec's list. If
   *     nothing does, a start is spared the query for the tables' hierarchy
   */
  public Provisioner(
      Installation installation, Database database, WatchSpec spec, boolean namesTables) {
    this.installation = installation;
    this.spec = spec;
    this.namesTables = namesTables || !spec.tables().entries().isEmpty();
    this.tracker =
        new TableChangeTracker(database, installation::storeGap, installation::takenUpAsNew);
    this.matcher = spec.tables().matcher(List.of(), spec.schema());
  }

  public WatchSpec spec() {
    return spec;
  }

  /** Goes on as another watch with the same tables. Returns a plan for it, of the same moment. */
  public CapturePlan continueAs(Watch watch, CapturePlan plan) {
    spec = spec.withWatch(watch);
    return new CapturePlan(spec, plan.snapshot(), inheritance, Set.of());
  }

  /** Sets what is done each time when dbw is installed, and this watch is about to register. */
  public void beforeRegistering(Runnable step) {
    beforeRegistering = step;
  }

  /** Enters this run's tables that still have triggers on a watch's list. */
  public void listTablesUnder(Watch watch, Snapshot snapshot) {
    for (TableFacts table : snapshot.tables()) {
      if (table.triggers() != Installation.Triggers.NONE && hasWatched(table.id())) {
        installation.attach(watch, table);
      }
    }
  }

  /** Tells whether this run has watched a table. */
  public boolean hasWatched(String id) {
    return everWatched.contains(id);
  }

  /** Tells whether a table's operations belong to this watch. Safe from any thread. */
  public boolean covers(Table table) {
    return matcher.test(table.watchedName())
        || everWatched.contains(table.id())
        // A notice has only a name, which may be that of a table that was renamed meanwhile.
        || (table.id().isEmpty()
            && layouts.tableNames().idsOf(table.name()).stream().anyMatch(everWatched::contains));
  }

  /** Tells whether a table that has no triggers now is one that this watch would give them. */
  public boolean wants(TableName table) {
    return wanted.test(table);
  }

  /**
   * Returns the names by which a filter can mean a table: its own, past and present, and its
   * ancestors'.
   */
  public TableNames namesOf(Table table) {
    Set<TableName> own = layouts.tableNames().namesOf(table);
    return new TableNames(own, inheritance.ancestorsOf(own));
  }

  public TableInheritance inheritance() {
    return inheritance;
  }

  public LayoutHistory layouts() {
    return layouts;
  }

  public List<TableName> tables() {
    return tracker.names();
  }

  public List<String> remarks() {
    return remarks;
  }

  /** Returns and forgets the notices of the plans so far. */
  List<Notice> takeNotices() {
    List<Notice> taken = List.copyOf(notices);
    notices.clear();
    return taken;
  }

  /** Returns why each table that should be watched is not yet. */
  public List<DatabaseException> blocked() {
    return List.copyOf(blocked.values());
  }

  /** Returns the blocked tables with a gap, which is stored only when they have been repaired. */
  public List<TableName> unrepaired() {
    return unrepaired;
  }

  /** Throws the reason why a table that should be watched is not yet, if there is one. */
  public void requireUnblocked() {
    if (!blocked.isEmpty()) {
      throw blocked().get(0);
    }
  }

  /** Reuses the last plan, if it was made for this spec and the database is as it left it. */
  public boolean recall() {
    Optional<CachedPlan> cached =
        installation.recall(spec.watch()).filter(found -> found.checksum().equals(spec.checksum()));
    cached.ifPresent(
        found -> {
          List<TableName> names = found.tables().stream().map(WatchedTable::name).toList();
          readHierarchy();
          matcher = inheritance.matcher(spec.tables(), names, spec.schema());
          List<WatchedTable> own =
              found.tables().stream().filter(table -> matcher.test(table.name())).toList();
          tracker.startFrom(own, true);
          for (WatchedTable table : own) {
            everWatched.add(table.id());
            layouts.add(new Table(table.id(), table.name(), List.of(), List.of()));
          }
          remarks = found.remarks();
          settled = found.fingerprint();
        });
    return cached.isPresent();
  }

  /** Makes the next start make a new plan. */
  public void forget() {
    if (spec.watch().pid() == null) {
      installation.remember(spec.watch(), NO_FINGERPRINT, spec.checksum(), remarks);
    }
  }

  /** Looks at the database and changes nothing. */
  public CapturePlan plan() {
    Snapshot snapshot = refused.markIn(installation.snapshot());
    readHierarchy();
    return new CapturePlan(spec, snapshot, inheritance, running ? tracker.ids() : Set.of());
  }

  /** Adopts a plan's view of the tables, for a command that only reads the history. */
  public void adopt(CapturePlan plan) {
    matcher = plan.matcher();
    wanted = Predicate.not(plan.passedOver()::contains);
    everWatched.addAll(plan.wanted().keySet());
    for (TableFacts table : plan.snapshot().tables()) {
      layouts.add(new Table(table.id(), table.name(), table.columns(), List.of()));
    }
    notePartitions(plan.snapshot());
    remarks = plan.remarks(layouts);
  }

  /** From here on, {@link #inheritance} is known even if nothing named a table at the start. */
  public void followHierarchy() {
    if (!namesTables) {
      namesTables = true;
      readHierarchy();
    }
  }

  /** Finds out which tables inherit from which, if a mask or a list of tables needs that. */
  public void readHierarchy() {
    if (namesTables) {
      Hierarchy hierarchy = installation.hierarchy();
      inheritance = new TableInheritance(hierarchy.ancestors());
      layouts.addRelated(hierarchy.ancestors());
      layouts.addRelated(hierarchy.partitions());
    }
  }

  /** The rows of a detached partition have shown under its root's name. */
  private void notePartitions(Snapshot snapshot) {
    Map<String, TableFacts> tables = new HashMap<>();
    snapshot.tables().forEach(table -> tables.put(table.id(), table));
    for (List<WatchedTable> watchedTables : snapshot.watches().values()) {
      for (WatchedTable root : watchedTables) {
        for (String id : root.partitions().keySet()) {
          TableFacts table = tables.get(id);
          if (table != null && table.nature() == Nature.TABLE) {
            layouts.add(new Table(id, root.name(), table.columns(), List.of()));
          }
        }
      }
    }
  }

  /** From here on, a table that comes or goes gets a notice, and a renamed one stays watched. */
  public void markRunning() {
    running = true;
  }

  /**
   * From here on, there is a notice when another dbw removes a table's triggers. That costs a
   * query, which a command that only reads the history does without.
   */
  public void watchForPauses() {
    if (!followsPauses) {
      notePauses();
      followsPauses = true;
    }
  }

  private void notePauses() {
    notices.addAll(tracker.newPauses(installation.coverage(tracker.latestCaptureStart())));
  }

  /** From here on, nothing is created: a reader may still be on its last round. */
  public void stop() {
    stopped = true;
  }

  String fingerprint() {
    try {
      return installation.fingerprint(spec.watch());
    } catch (DatabaseException e) {
      if (e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
      return NO_FINGERPRINT;
    }
  }

  /** Does nothing where dbw's objects are missing: the plan that follows installs them. */
  void storeSchemaChanges() {
    try {
      installation.storeSchemaChanges();
    } catch (DatabaseException e) {
      if (e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
    }
  }

  boolean isSettled(String fingerprint) {
    return fingerprint.equals(settled);
  }

  /**
   * Does what is needed, as far as locks allow, and plans again until nothing is left to do.
   *
   * <p>The fingerprint is taken before that last plan. Were it taken after, a table created between
   * the two would be part of it without having triggers, and no later look would notice.
   *
   * @param first a plan just made, or null
   * @param removing whether tables that left the list lose their triggers
   */
  public void apply(@Nullable CapturePlan first, boolean removing) {
    settled = null;
    CapturePlan plan = first;
    String fingerprint = null;
    for (int round = 0; round < MOST_ROUNDS && !stopped; round++) {
      if (plan == null) {
        fingerprint = fingerprint();
        plan = plan();
      }
      boolean acted = true;
      try {
        acted = act(plan, removing);
      } catch (DatabaseException e) {
        // Another watch may have been the last one, and taken dbw's objects with it just now.
        if (e.reason() != Reason.NOT_INSTALLED || round == MOST_ROUNDS - 1) {
          throw e;
        }
      }
      if (!blocked.isEmpty()) {
        return;
      }
      if (!acted && fingerprint != null) {
        settle(plan, fingerprint);
        return;
      }
      plan = null;
    }
  }

  private boolean act(CapturePlan plan, boolean removing) {
    boolean absent = plan.snapshot().state() == State.ABSENT;
    if (absent && running && plan.wanted().isEmpty()) {
      // A restore into an empty database would fail if dbw's schema were there before it.
      throw new DatabaseException(
          Reason.UNAVAILABLE, "dbw's objects are gone, and so are the watched tables.", null);
    }
    boolean acted = plan.needsInstalling() || plan.needsRegistering();
    if (plan.needsInstalling()) {
      installation.install();
    }
    if (acted) {
      beforeRegistering.run();
      installation.register(spec.watch());
    }
    tracker.startFrom(plan.listed(), spec.watch().pid() == null && !plan.needsRegistering());
    boolean hasSchemaChanges = installation.storeSchemaChanges();
    blocked.clear();
    for (TableFacts table : plan.toAttach()) {
      acted = true;
      unlessBlocked(
          table.id(), () -> refused.attempt(table, () -> installation.attach(spec.watch(), table)));
    }
    Set<String> unattached = new HashSet<>(blocked.keySet());
    unrepaired = unattached.isEmpty() ? List.of() : withUnseenGaps(plan, unattached);
    plan.toAttach().stream()
        .map(TableFacts::id)
        .filter(refused.ids()::contains)
        .forEach(unattached::add);
    Set<String> removed = new HashSet<>();
    for (WatchedTable table : plan.toRelease(removing)) {
      acted = true;
      unlessBlocked(
          table.id(),
          () -> {
            if (installation.release(spec.watch(), table)) {
              removed.add(table.id());
            }
          });
    }
    reportSkipped(plan);
    adopt(plan);
    tracker.leftTheList(plan, removed).ifPresent(notices::add);
    notices.addAll(tracker.update(plan, unattached, running, hasSchemaChanges));
    if (followsPauses) {
      notePauses();
    }
    if (!acted) {
      installation.reviewPauses();
      installation.passOver(spec.watch(), plan.unwanted());
    }
    return acted;
  }

  /** Fails a start that lacks a table which it needs. A running watch names each new one. */
  private void reportSkipped(CapturePlan plan) {
    if (running) {
      plan.skipRemarks(tracker.ids()).stream()
          .filter(remark -> !remarks.contains(remark))
          .forEach(remark -> notices.add(tracker.skipping(remark)));
    } else if (!refused.ids().isEmpty()) {
      plan.checkReach();
    }
  }

  private List<TableName> withUnseenGaps(CapturePlan plan, Set<String> ids) {
    Set<TableName> gaps = Set.copyOf(plan.withUnseenGaps(plan.uncaptured(installation)));
    return plan.wanted().values().stream()
        .filter(table -> ids.contains(table.id()) && gaps.contains(table.name()))
        .map(TableFacts::name)
        .toList();
  }

  private void unlessBlocked(String id, Runnable step) {
    try {
      step.run();
    } catch (DatabaseException e) {
      if (e.reason() != Reason.BLOCKED) {
        throw e;
      }
      blocked.put(id, e);
    }
  }

  private void settle(CapturePlan plan, String fingerprint) {
    settled = fingerprint;
    if (!running) {
      installation.limitHistory(spec.watch(), spec.historyLimit());
    }
    // A later start must still check the list's names, and remove what has left it.
    boolean complete = !spec.removes() || plan.toRelease(true).isEmpty();
    // A cached plan knows neither the tools' tables, nor whether a refusal still stands.
    complete &= !plan.hidesCapturedTables() && refused.ids().isEmpty();
    if (!running && complete && spec.watch().pid() == null) {
      installation.remember(spec.watch(), fingerprint, spec.checksum(), remarks);
    }
  }
}
