package com.dbw.internal.source.trigger;

import com.dbw.DbwException;
import com.dbw.Notice.Cause;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.local.HistoryStore;
import com.dbw.internal.local.LocalHistory;
import com.dbw.internal.local.LocalHistory.Saved;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.provision.RunWatches;
import com.dbw.internal.provision.TriggerRemoval;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Ends a source's run, and the runs of processes that were killed.
 *
 * <p>The order keeps the history safe: first the triggers go, then the history is saved, and only
 * then the watch is unregistered, with the last of which dbw's objects go. Whatever fails on the
 * way, the next dbw finds the watch, and repeats these steps.
 */
record TemporaryCapture(TriggerSource source, Installation installation, LocalHistory local) {
  private static final String STAYS =
      " dbw stays in the database with its history, until the next dbw command with this URL tidies up.";

  /** Tells whether a config, a mark or {@code --keep} has asked dbw to stay. */
  static boolean hasLastingWatch(Snapshot snapshot) {
    return snapshot.watches().keySet().stream().anyMatch(watch -> watch.pid() == null);
  }

  /**
   * Tells whether dbw has triggers but no list of watches, as after a restore of the schema alone.
   * Nobody knows then who wants them, so they stay.
   */
  static boolean hasUnlistedTriggers(Snapshot snapshot) {
    return snapshot.state() != State.ABSENT
        && snapshot.watches().isEmpty()
        && snapshot.tables().stream().anyMatch(table -> table.triggers() != Triggers.NONE);
  }

  /** Ends the source's own run. A database that is gone or down is no failure of the command. */
  void leave() {
    try {
      RetryPolicy.reconnecting(
          Duration.ZERO,
          message -> {},
          () ->
              source
                  .link()
                  .call(
                      connection -> {
                        source.provisioner().stop();
                        return endRuns(true);
                      }));
    } catch (DatabaseException e) {
      if (e.reason() != Reason.UNAVAILABLE) {
        throw new DbwException(e.getMessage() + STAYS, e);
      }
      tell(e.getMessage() + " Unless the database is gone," + STAYS);
    } catch (DbwException e) {
      throw new DbwException(e.getMessage() + STAYS, e);
    }
  }

  /** Ends the runs of killed processes. The command has done its work, so a failure is a remark. */
  void tidyUp(Snapshot planned) {
    if (planned.state() == State.ABSENT
        || (!planned.watches().isEmpty()
            && planned.watches().keySet().stream().noneMatch(this::hasEnded))) {
      return;
    }
    try {
      endRuns(false);
    } catch (DbwException e) {
      tell("Cannot tidy up after an earlier dbw: " + e.getMessage());
    }
  }

  private boolean endRuns(boolean ownToo) {
    Snapshot snapshot = installation.snapshot();
    if (snapshot.state() == State.ABSENT || (!ownToo && hasUnlistedTriggers(snapshot))) {
      return true;
    }
    Watch own = source.provisioner().spec().watch();
    Map<Watch, List<WatchedTable>> ended = new LinkedHashMap<>();
    if (ownToo && (snapshot.state() != State.SOUND || !snapshot.watches().containsKey(own))) {
      // A test's cleaner has emptied dbw's tables, or dropped some. This lists the triggers again.
      installation.install();
      installation.register(own);
      source.provisioner().listTablesUnder(own, snapshot);
      snapshot = installation.snapshot();
    }
    if (ownToo
        && source.target().file() == null
        && snapshot.watches().containsKey(source.lastingWatch())) {
      // The user has set a mark meanwhile, say, and expects this run's tables to stay watched.
      source.provisioner().listTablesUnder(source.lastingWatch(), snapshot);
    }
    snapshot
        .watches()
        .forEach(
            (watch, tables) -> {
              if (!(ownToo && watch.equals(own)) && hasEnded(watch)) {
                ended.put(watch, tables);
              }
            });
    if (ownToo && snapshot.watches().containsKey(own)) {
      // Last, since a table's last watch ends its capture, and a restored one has outdated ids.
      ended.put(own, snapshot.watches().get(own));
    }
    try {
      end(ended, snapshot);
    } catch (DatabaseException e) {
      // Two commands may tidy up at once. The other one has saved the history, and removed dbw.
      if (ownToo || e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
    }
    return true;
  }

  private void end(Map<Watch, List<WatchedTable>> ended, Snapshot snapshot) {
    TriggerRemoval removal =
        new TriggerRemoval(installation, source.notifier().of(Cause.WAITING_FOR_LOCK));
    boolean stays = hasLastingWatch(snapshot);
    try {
      ended.forEach(removal::release);
    } finally {
      if (!stays) {
        save();
      }
    }
    ended.keySet().forEach(removal::unregister);
    if (snapshot.watches().isEmpty()) {
      // Its dbw was killed before it had registered, or just after it had unregistered.
      removal.unregister(source.provisioner().spec().watch());
    }
    if (!stays && ended.size() == snapshot.watches().size() && isLeftOver()) {
      tell("Schema dbw stays, since other objects depend on it. -p names them.");
    }
    if (stays && source.wasTouched() && source.isTemporary()) {
      tell(
          "The history stays in the database, where dbw was asked to stay. -p removes all that dbw created.");
    }
  }

  /** A dbw that has just installed itself anew has a watch, or is about to have. */
  private boolean isLeftOver() {
    return installation.transfer().orElseThrow().isInstalled()
        && installation.snapshot().watches().isEmpty()
        && !installation.hasCompany();
  }

  private boolean hasEnded(Watch watch) {
    String who = source.provisioner().spec().watch().who();
    return RunWatches.isRun(watch)
        ? RunWatches.hasEnded(watch, who, installation::hasCompany)
        : TriggerRemoval.isAbandoned(watch, who) && !HistoryBaseline.isStored(watch, source);
  }

  private void save() {
    ColumnList masks = source.view().mask().and(new ColumnList(local.masks()));
    Saved saved;
    try {
      saved = local.save(filter(masks), masks.entries());
    } catch (DbwException e) {
      if (e instanceof DatabaseException || local.hasOperationsInDatabase()) {
        throw e;
      }
      return; // no operation is lost, and the next run finds the schema changes
    }
    Range added = saved.added();
    if (added.isEmpty()) {
      return;
    }
    String numbers =
        added.first() == added.last()
            ? "No. " + added.first()
            : "No. %d to %d".formatted(added.first(), added.last());
    tell(
        "Saved %s for %d days in %s."
                .formatted(numbers, HistoryStore.KEPT_FOR.toDays(), local.root())
            + (saved.shift() == 0
                ? ""
                : " The numbers in the database did not follow the saved ones: No. %d was shown as No. %d."
                    .formatted(added.first(), added.first() - saved.shift()))
            + (saved.firstKept() <= added.first()
                ? ""
                : " Only those from No. %d on fit in its limit of 1 GB."
                    .formatted(saved.firstKept())));
  }

  /** Hides what any run of this installation has masked, under every name that it has had. */
  private EventFilter filter(ColumnList masks) {
    View view = View.ALL.withQueries().and(ColumnList.NONE, masks);
    LayoutHistory layouts = source.provisioner().layouts();
    if (!view.mask().isEmpty()) {
      source.provisioner().followHierarchy();
      source.provisioner().adopt(source.provisioner().plan());
      source.capture().log().layouts().forEach(layouts::add);
      layouts.addRelated(source.capture().log().ancestors());
    }
    return new EventFilter(view, ColumnRules.of(view, layouts), table -> true, operation -> true);
  }

  private void tell(String message) {
    source.notifier().tell(Cause.HOUSEKEEPING, message);
  }
}
