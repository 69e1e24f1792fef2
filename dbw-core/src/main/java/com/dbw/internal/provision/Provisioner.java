package com.dbw.internal.provision;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Listing;
import com.dbw.spi.Installation.Memo;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Survey;
import com.dbw.spi.Installation.TableFacts;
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
  private final WatchSpec wish;
  private final boolean masks;
  private final TableChangeTracker tracker;
  private final Set<String> everWatched = ConcurrentHashMap.newKeySet();
  private final LayoutHistory layouts = new LayoutHistory();
  private final List<Notice> notices = new ArrayList<>();
  private final Map<String, DatabaseException> blocked = new LinkedHashMap<>();
  private volatile Predicate<TableName> matcher;
  private volatile Predicate<TableName> awaited = name -> false;
  private List<String> remarks = List.of();
  private List<TableName> unrepaired = List.of();

  /** The fingerprint at which nothing was left to do, or null. */
  private @Nullable String settled;

  private boolean running;
  private boolean followsLapses;
  private boolean stopped;

  /** Only a watch that masks asks the database for its tables' {@link Installation#kin kin}. */
  public Provisioner(Installation installation, Database database, WatchSpec wish, boolean masks) {
    this.installation = installation;
    this.wish = wish;
    this.masks = masks;
    this.tracker = new TableChangeTracker(database, installation::storeGap);
    this.matcher = wish.tables().matcher(List.of(), wish.schema());
  }

  public WatchSpec wish() {
    return wish;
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
  public boolean awaits(TableName table) {
    return awaited.test(table);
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

  /** Returns and forgets the notices of the evaluations so far. */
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

  /** Skips the evaluation, if the last one was of this wish and the database is as it left it. */
  public boolean recall() {
    Optional<Memo> memo =
        installation.recall(wish.watch()).filter(found -> found.checksum().equals(wish.checksum()));
    memo.ifPresent(
        found -> {
          List<TableName> names = found.tables().stream().map(Listing::name).toList();
          matcher = wish.tables().matcher(names, wish.schema());
          List<Listing> own =
              found.tables().stream().filter(table -> matcher.test(table.name())).toList();
          tracker.startFrom(own, true);
          for (Listing table : own) {
            everWatched.add(table.id());
            layouts.add(new Table(table.id(), table.name(), List.of(), List.of()));
          }
          addRelatedTables();
          remarks = found.remarks();
          settled = found.fingerprint();
        });
    return memo.isPresent();
  }

  /** Makes the next start evaluate. */
  public void forget() {
    if (wish.watch().pid() == null) {
      installation.remember(wish.watch(), NO_FINGERPRINT, wish.checksum(), remarks);
    }
  }

  /** Looks at the database and changes nothing. */
  public Evaluation evaluate() {
    return new Evaluation(wish, installation.survey(), running ? tracker.ids() : Set.of());
  }

  /** Adopts an evaluation's view of the tables, for a command that only reads the history. */
  public void adopt(Evaluation evaluation) {
    matcher = evaluation.matcher();
    awaited = Predicate.not(evaluation.passedOver()::contains);
    everWatched.addAll(evaluation.wanted().keySet());
    for (TableFacts table : evaluation.survey().tables()) {
      layouts.add(new Table(table.id(), table.name(), table.columns(), List.of()));
    }
    notePartitions(evaluation.survey());
    addRelatedTables();
    remarks = evaluation.remarks(layouts);
  }

  private void addRelatedTables() {
    if (masks) {
      layouts.addRelated(installation.kin());
    }
  }

  /** The rows of a detached partition have shown under its root's name. */
  private void notePartitions(Survey survey) {
    Map<String, TableFacts> tables = new HashMap<>();
    survey.tables().forEach(table -> tables.put(table.id(), table));
    for (List<Listing> listings : survey.register().values()) {
      for (Listing root : listings) {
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
  public void watchForLapses() {
    if (!followsLapses) {
      noteLapses();
      followsLapses = true;
    }
  }

  private void noteLapses() {
    notices.addAll(tracker.newLapses(installation.coverage(tracker.latestCaptureStart())));
  }

  /** From here on, nothing is created: a reader may still be on its last round. */
  public void stop() {
    stopped = true;
  }

  String fingerprint() {
    try {
      return installation.fingerprint(wish.watch());
    } catch (DatabaseException e) {
      if (e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
      return NO_FINGERPRINT;
    }
  }

  boolean isSettled(String fingerprint) {
    return fingerprint.equals(settled);
  }

  /**
   * Does what is needed, as far as locks allow, and evaluates again until nothing is left to do.
   *
   * <p>The fingerprint is taken before that last evaluation. Were it taken after, a table created
   * between the two would be part of it without having triggers, and no later look would notice.
   *
   * @param first an evaluation just made, or null
   * @param removing whether tables that left the list lose their triggers
   */
  public void apply(@Nullable Evaluation first, boolean removing) {
    settled = null;
    Evaluation evaluation = first;
    String fingerprint = null;
    for (int round = 0; round < MOST_ROUNDS && !stopped; round++) {
      if (evaluation == null) {
        fingerprint = fingerprint();
        evaluation = evaluate();
      }
      boolean acted = true;
      try {
        acted = act(evaluation, removing);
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
        settle(evaluation, fingerprint);
        return;
      }
      evaluation = null;
    }
  }

  private boolean act(Evaluation evaluation, boolean removing) {
    boolean absent = evaluation.survey().state() == State.ABSENT;
    if (absent && running && evaluation.wanted().isEmpty()) {
      // A restore into an empty database would fail if dbw's schema were there before it.
      throw new DatabaseException(
          Reason.UNAVAILABLE, "dbw's objects are gone, and so are the watched tables.", null);
    }
    boolean acted = evaluation.needsInstalling() || evaluation.needsRegistering();
    if (evaluation.needsInstalling()) {
      installation.install();
    }
    if (acted) {
      installation.register(wish.watch());
    }
    tracker.startFrom(
        evaluation.listed(), wish.watch().pid() == null && !evaluation.needsRegistering());
    blocked.clear();
    for (TableFacts table : evaluation.toAttach()) {
      acted = true;
      unlessBlocked(table.id(), () -> installation.attach(wish.watch(), table));
    }
    Set<String> unattached = new HashSet<>(blocked.keySet());
    unrepaired = unattached.isEmpty() ? List.of() : withUnseenGaps(evaluation, unattached);
    Set<String> removed = new HashSet<>();
    for (Listing table : evaluation.toRelease(removing)) {
      acted = true;
      unlessBlocked(
          table.id(),
          () -> {
            if (installation.release(wish.watch(), table)) {
              removed.add(table.id());
            }
          });
    }
    adopt(evaluation);
    tracker.leftTheList(evaluation, removed).ifPresent(notices::add);
    notices.addAll(tracker.update(evaluation, unattached, running));
    if (followsLapses) {
      noteLapses();
    }
    if (!acted) {
      installation.reviewLapses();
    }
    return acted;
  }

  private List<TableName> withUnseenGaps(Evaluation evaluation, Set<String> ids) {
    Set<TableName> gaps =
        Set.copyOf(evaluation.withUnseenGaps(evaluation.uncaptured(installation)));
    return evaluation.wanted().values().stream()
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

  private void settle(Evaluation evaluation, String fingerprint) {
    settled = fingerprint;
    // A later start must still check the list's names, and remove what has left it.
    boolean complete = !wish.removes() || evaluation.toRelease(true).isEmpty();
    if (!running && complete && wish.watch().pid() == null) {
      installation.remember(wish.watch(), fingerprint, wish.checksum(), remarks);
    }
  }
}
