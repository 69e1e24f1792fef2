package com.dbw.internal.source.trigger;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.provision.CapturePlan;
import com.dbw.internal.text.Words;
import com.dbw.spi.Installation;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a watch that have no working triggers now. A start would repair them and store a
 * gap. A command that only reads the history must work that gap out for itself.
 *
 * @param lostCapture those that were captured before, so that changes may be missing
 * @param watchedBefore whether this watch has ever been started in the database
 */
record UncapturedTables(
    Database database, List<TableName> all, List<TableName> lostCapture, boolean watchedBefore) {

  static UncapturedTables of(
      Database database, CapturePlan plan, Installation installation, Predicate<Table> shown) {
    Predicate<TableName> meant = name -> EventFilter.passes(name, shown);
    List<TableName> all = plan.uncaptured(installation).stream().filter(meant).toList();
    return new UncapturedTables(
        database,
        all,
        plan.withUnseenGaps(all).stream().filter(meant).toList(),
        !plan.needsRegistering());
  }

  /** Returns a gap if they bear on a selection, or else a remark if there are any. */
  Optional<Notice> notice(Selection selection) {
    if (selection.reachesNow() && !lostCapture.isEmpty()) {
      return Optional.of(gap(database, null, lostCapture));
    } else if (all.isEmpty()) {
      return Optional.empty();
    }
    String fact = "Changes to %s are not being captured".formatted(Words.abridged(all));
    if (selection instanceof Selection.LastTransaction && watchedBefore) {
      String doubt = fact + ", so the last stored transaction may not be the last one.";
      return Optional.of(Notice.now(database, Cause.TRIGGERS_OFF, null, doubt));
    }
    return Optional.of(Notice.now(database, Cause.NOT_APPLIED, null, fact + "."));
  }

  static Notice gap(Database database, @Nullable TableName about, List<TableName> tables) {
    String message =
        Words.abridged(tables) + " lost a partition or its triggers, or was made anew.";
    return Notice.now(database, Cause.TRIGGERS_OFF, about, message);
  }
}
