package com.dbw.internal.session;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Status;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.StoredHistory;
import com.dbw.internal.history.Stretch;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.mask.Aliases.Naming;
import com.dbw.internal.mask.FormerNames;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.provision.Evaluation;
import com.dbw.internal.provision.LogicalCleanup;
import com.dbw.internal.provision.Provisioner;
import com.dbw.internal.provision.TableScanner;
import com.dbw.internal.provision.TriggerRemoval;
import com.dbw.internal.provision.WatchSpec;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.State;
import com.dbw.spi.TriggerCapture;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One database under trigger capture, as one watch sees it. */
public final class WatchedDatabase implements AutoCloseable {

  private final Target target;
  private final View view;
  private final ManagedLink link;
  private final Installation installation;
  private final AuditLog log;
  private final Provisioner provisioning;
  private final TableScanner upkeep;
  private final StoredHistory history;
  private final Consumer<Notice> messages;
  private @Nullable Evaluation evaluation;
  private @Nullable List<TableName> formerNames;
  private volatile boolean begun;
  private volatile boolean started;
  private volatile boolean cancelled;

  /**
   * Does not connect yet.
   *
   * @param isTransient whether the watch ends with this process
   * @param messages takes what dbw has to say outside a feed
   */
  public WatchedDatabase(
      Target target,
      Connector connector,
      View view,
      boolean isTransient,
      Consumer<Notice> messages) {
    this.target = target;
    View own = view.and(target.ignore(), target.mask());
    this.messages = messages;
    this.link = new ManagedLink(connector);
    TriggerCapture capture = connector.dialect().triggers(link);
    this.installation = capture.installation();
    this.log = capture.log();
    WatchSpec wish =
        WatchSpec.of(
            target,
            connector.endpoint(),
            own.namedColumns().and(isTransient ? own.mask() : target.mask()),
            isTransient);
    this.provisioning = new Provisioner(installation, database(), wish, !own.mask().isEmpty());
    this.view = own.following(provisioning.aliases());
    this.upkeep = new TableScanner(database(), provisioning);
    this.history = new StoredHistory(database(), capture, this.view, provisioning::awaits);
  }

  public Database database() {
    return link.database();
  }

  public Target target() {
    return target;
  }

  public View view() {
    return view;
  }

  public ManagedLink link() {
    return link;
  }

  public AuditLog log() {
    return log;
  }

  /** After {@link #start}: returns the same text for watches that lead to one database. */
  public String identity() {
    return log.advance().lineage() + "/" + log.instance().orElseGet(link.connector()::address);
  }

  public StoredHistory history() {
    return history;
  }

  public Installation installation() {
    return installation;
  }

  TableScanner upkeep() {
    return upkeep;
  }

  WatchSpec wish() {
    return provisioning.wish();
  }

  /** Tells whether a table's operations belong to this watch. */
  public boolean covers(Table table) {
    return provisioning.covers(table);
  }

  /** Tells whether triggers stay after a watch, unless the user says otherwise. */
  public boolean keepsTriggers() {
    return link.connector().dialect().keepsTriggers();
  }

  boolean hasBegun() {
    return begun;
  }

  void cancelStart() {
    cancelled = true;
  }

  /** Tells whether {@link #start} has succeeded. */
  public boolean isStarted() {
    return started;
  }

  /** Returns the tables that are watched. */
  public List<TableName> tables() {
    return provisioning.tables();
  }

  /**
   * Finds out what {@link #start} has to do, and changes nothing.
   *
   * @param mayRecall whether the last evaluation counts, if the database has not changed since
   * @return the names against which a list of tables can be checked
   */
  public List<TableName> inspect(boolean mayRecall) {
    formerNames = null;
    if (mayRecall && provisioning.recall()) {
      if (!view.mask().isEmpty() || !view.ignore().isEmpty()) {
        learnFormerNames();
      }
      return tables();
    }
    Evaluation made = provisioning.evaluate();
    evaluation = made;
    if (target.file() != null || wish().watch().pid() != null) {
      wish().tables().check(made.names(), wish().schema());
    }
    if (!wish().columns().isEmpty() || !view.mask().isEmpty()) {
      learnFormerNames();
    }
    provisioning.adopt(made);
    return made.names();
  }

  /**
   * After {@link #inspect}: notes the history's names of tables and columns, and returns the
   * tables'. It asks the database once for each inspection.
   */
  List<TableName> learnFormerNames() {
    if (formerNames == null) {
      List<Naming> namings = isInstalled() ? FormerNames.read(log) : List.of();
      namings.forEach(aliases()::note);
      formerNames = namings.stream().map(Naming::name).toList();
    }
    return formerNames;
  }

  public Aliases aliases() {
    return provisioning.aliases();
  }

  /** After {@link #inspect}: throws if a named table cannot be watched, or if none can. */
  void checkReach() {
    if (evaluation != null) {
      evaluation.checkReach();
    }
  }

  /** After {@link #inspect}: tells whether dbw's objects are there. */
  public boolean isInstalled() {
    return evaluation == null || evaluation.survey().state() != State.ABSENT;
  }

  /**
   * After {@link #inspect}: creates what is missing. Its notices come first in the next feed.
   *
   * @param removing whether the tables that left a config's list lose their triggers
   * @param waitForAll whether a table that another session holds is waited for, or left for later
   */
  public void start(boolean removing, boolean waitForAll) {
    begun = true;
    if (evaluation != null) {
      Set<String> before = evaluation.survey().state() == State.SOUND ? history.gapIds() : Set.of();
      try {
        RetryPolicy.retry(
            waitForAll ? RetryPolicy.USUAL : RetryPolicy.BRIEF,
            this::tell,
            () -> provision(removing && wish().removes()));
      } catch (DatabaseException e) {
        if (waitForAll || !provisioning.blocked().contains(e)) {
          throw e;
        }
        upkeep.markDue();
      }
      history.announceGapsBut(before);
      sweep();
    }
    provisioning.markRunning();
    started = true;
    if (view.withQuery() && !link.connector().dialect().seesStatements()) {
      tell("This kind of database (%s) gives no statement text.".formatted(database().type()));
    } else if (view.withQuery() && !view.showsQuery()) {
      tell("No statement is shown while columns are masked: it could hold their values.");
    }
    remark();
  }

  /**
   * After {@link #inspect}: tells if changes to some of these tables are missing from the history.
   *
   * @return a gap that the selection reaches and that is not stored yet, or else a remark
   */
  Optional<Notice> checkCaptured(Selection selection, Predicate<Table> shown) {
    if (evaluation == null) {
      return Optional.empty();
    }
    Predicate<TableName> meant = name -> EventFilter.passes(name, shown);
    List<TableName> uncaptured =
        evaluation.uncaptured(installation).stream().filter(meant).toList();
    List<TableName> gaps = evaluation.withUnseenGaps(uncaptured).stream().filter(meant).toList();
    if (selection.reachesNow() && !gaps.isEmpty()) {
      return Optional.of(Notice.now(database(), Notice.Kind.GAP, null, unseenGap(gaps)));
    } else if (uncaptured.isEmpty()) {
      return Optional.empty();
    }
    String fact = "Changes to %s are not being captured".formatted(Words.abridged(uncaptured));
    if (selection instanceof Selection.LastTransaction && !evaluation.needsRegistering()) {
      String doubt = fact + ", so the last stored transaction may not be the last one.";
      return Optional.of(Notice.now(database(), Notice.Kind.GAP, null, doubt));
    }
    return Optional.of(Notice.now(database(), Notice.Kind.STATUS, null, fact + "."));
  }

  private static String unseenGap(List<TableName> tables) {
    return Words.abridged(tables) + " lost a partition or its triggers, or was made anew.";
  }

  /** After {@link #inspect}: says which tables are skipped, and which columns do not exist. */
  void remark() {
    provisioning.remarks().forEach(this::tell);
  }

  private void provision(boolean removing) {
    if (cancelled) {
      throw RetryPolicy.cancelled();
    }
    Evaluation first = evaluation;
    evaluation = null;
    RetryPolicy.retry(RetryPolicy.USUAL, this::tell, () -> provisioning.apply(first, removing));
    provisioning.requireUnblocked();
  }

  /** A cached start skips this, so none may follow while there is anything to come back for. */
  private void sweep() {
    LogicalCleanup leftovers = new LogicalCleanup(link);
    if (leftovers.mayRemain()) {
      provisioning.forget();
      leftovers.sweep(this::tell);
    }
  }

  /** Starts a database that was down when the others started. */
  void startLate() {
    try {
      inspect(false);
      if (target.queries().isEmpty()) { // else a mask may be meant for one of those
        aliases().columns(id -> true).requireMasks(target.mask());
      }
    } catch (UsageException e) {
      // Worth trying again: its migrations may not have run yet.
      throw new DatabaseException(
          DatabaseException.Reason.OTHER, String.valueOf(e.getMessage()), e);
    }
    start(false, false);
    goLive();
  }

  /** After {@link #start}: to be called before changes are awaited. */
  void goLive() {
    provisioning.watchForLapses();
  }

  /** Takes up new tables, waiting for them if need be, and returns this moment's position. */
  public Position now() {
    return link.call(
        connection -> {
          RetryPolicy.retry(
              RetryPolicy.USUAL,
              this::tell,
              () -> {
                upkeep.lookNow();
                provisioning.requireUnblocked();
              });
          goLive();
          upkeep.takeNotices().forEach(messages);
          return history.now(messages);
        });
  }

  /** Returns what has committed between a position and now. */
  public Stretch since(Position start) {
    return link.call(
        connection -> {
          upkeep.lookNow();
          List<Notice> notices = new ArrayList<>(upkeep.takeNotices());
          for (DatabaseException blocked : provisioning.blocked()) {
            String message = blocked.getMessage() + " Its changes are not seen meanwhile.";
            notices.add(Notice.now(database(), Notice.Kind.WATCH, null, message));
          }
          for (TableName table : provisioning.unrepaired()) {
            notices.add(Notice.now(database(), Notice.Kind.GAP, table, unseenGap(List.of(table))));
          }
          return new Stretch(history, start, log.advance(), notices);
        });
  }

  /** Names this moment, and returns the number of the last operation before it. */
  public long mark(String name) {
    long no = now().no();
    log.mark(name, no);
    return no;
  }

  /** Reports what is watched and stored. Changes nothing. */
  public Status status() {
    Evaluation made = provisioning.evaluate();
    return made.survey().state() == State.ABSENT
        ? Status.of(database(), made, null, Map.of())
        : Status.of(database(), made, installation.storage(), log.marks());
  }

  /**
   * Removes the triggers that only this watch needs, and returns how many tables that was. A
   * transient watch also leaves the register, and so do those whose process has died.
   */
  public int clean() {
    return link.call(
        connection -> {
          provisioning.stop();
          // All of a user's runs with a URL are one watch, and each may have other tables.
          boolean shared = target.file() == null && wish().watch().pid() == null;
          return new TriggerRemoval(installation, this::tell)
              .leave(wish().watch(), table -> !shared || provisioning.hasWatched(table.id()));
        });
  }

  /** Removes everything that dbw created, for every watch. */
  public void purge() {
    RetryPolicy.retry(RetryPolicy.FOR_PURGE, this::tell, installation::purge);
  }

  void tell(String message) {
    messages.accept(Notice.now(database(), Notice.Kind.STATUS, null, message));
  }

  @Override
  public void close() {
    link.close();
  }
}
