package com.dbw.internal.provision;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.TableName;
import com.dbw.internal.text.Words;
import com.dbw.spi.Coverage;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.WatchedTable;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables that a watch had when it last looked, and the notices for what has changed since. */
final class TableChangeTracker {
  private static final int MOST_SEPARATE_NOTICES = 3;

  private final Database database;
  private final Map<String, WatchedTable> byId = new HashMap<>();

  /** By table id: since when it has been captured without a break, as last seen. */
  private final Map<String, Instant> since = new HashMap<>();

  private final BiPredicate<String, Notice> store;
  private final Supplier<Set<TableName>> takenUpAsNew;
  private volatile List<TableName> names = List.of();
  private boolean started;
  private boolean ranBefore;

  /**
   * Makes a tracker without tables.
   *
   * @param store as {@link com.dbw.spi.Installation#storeGap}. A gap that it keeps reaches the user
   *     through the history, so it is not among the notices returned here
   * @param takenUpAsNew as {@link com.dbw.spi.Installation#takenUpAsNew}. These need no notice
   */
  TableChangeTracker(
      Database database, BiPredicate<String, Notice> store, Supplier<Set<TableName>> takenUpAsNew) {
    this.takenUpAsNew = takenUpAsNew;
    this.store = store;
    this.database = database;
  }

  /** Takes the tables of the watch's last run. Only the first call counts. */
  void startFrom(Collection<WatchedTable> tables, boolean hasRunBefore) {
    if (!started) {
      tables.forEach(table -> byId.put(table.id(), table));
      started = true;
      ranBefore = hasRunBefore;
      updateNames();
    }
  }

  Set<String> ids() {
    return byId.keySet();
  }

  /** Safe from any thread. */
  List<TableName> names() {
    return names;
  }

  private void updateNames() {
    names = byId.values().stream().map(WatchedTable::name).toList();
  }

  /**
   * Takes in the tables that are watched now.
   *
   * @param blocked the ids of the wanted tables that still have no working triggers
   * @param running whether the user was already told which tables are watched
   * @param hasSchemaChanges whether the history tells of renamed and dropped tables
   */
  List<Notice> update(
      CapturePlan plan, Set<String> blocked, boolean running, boolean hasSchemaChanges) {
    Set<TableName> asNew =
        byId.keySet().containsAll(plan.wanted().keySet()) ? Set.of() : takenUpAsNew.get();
    List<Notice> notices = new ArrayList<>();
    Map<String, TableFacts> existing =
        plan.snapshot().tables().stream().collect(Collectors.toMap(TableFacts::id, table -> table));
    List<TableName> added = new ArrayList<>();
    Map<TableName, WatchedTable> gone = new HashMap<>();
    for (WatchedTable old : List.copyOf(byId.values())) {
      if (!plan.wanted().containsKey(old.id())) {
        byId.remove(old.id());
        TableFacts table = existing.get(old.id());
        if (table == null) {
          gone.put(old.name(), old);
        } else if (running) {
          notices.add(
              notice(
                  Cause.TABLE_REMOVED,
                  old.name(),
                  "%s is no longer watched: it %s.",
                  table.obstacle()));
        }
      }
    }
    for (TableFacts table : plan.wanted().values()) {
      WatchedTable replaced = gone.remove(table.name());
      boolean recreated = replaced != null;
      if (blocked.contains(table.id())) {
        if (replaced != null) {
          byId.put(replaced.id(), replaced); // to be reported when its successor has triggers
        }
        continue;
      }
      WatchedTable old = byId.put(table.id(), CapturePlan.watchedTable(table));
      boolean isNews = !asNew.contains(table.name());
      if (old != null) {
        if (!hasSchemaChanges && !old.name().equals(table.name())) {
          notices.add(
              notice(Cause.TABLE_ALTERED, old.name(), "%s is now called %s.", table.name()));
        }
        comparePartitions(old, table, notices);
      } else if (isNews && recreated && (running || table.triggers() == Triggers.NONE)) {
        gap(
            table.id(),
            sinceNow(Cause.TABLE_RECREATED, table.name(), "%s was dropped and created again."),
            notices);
      } else if (isNews && (running || (ranBefore && table.triggers() == Triggers.NONE))) {
        added.add(table.name());
      }
    }
    if (added.size() > MOST_SEPARATE_NOTICES) {
      String message = "Now watching %s. Their".formatted(Words.abridged(added));
      notices.add(Notice.now(database, Cause.TABLE_ADDED, null, message + seenFromNow()));
    } else {
      added.forEach(name -> notices.add(sinceNow(Cause.TABLE_ADDED, name, "Now watching %s.")));
    }
    for (TableName name : hasSchemaChanges ? Set.<TableName>of() : gone.keySet()) {
      notices.add(
          notice(Cause.TABLE_REMOVED, name, "%s was dropped. Its rows do not show as deletes."));
    }
    updateNames();
    return notices;
  }

  /** Returns a time from which {@link #newPauses} needs the coverage. */
  Instant latestCaptureStart() {
    return since.isEmpty() ? Instant.MAX : Collections.max(since.values());
  }

  /** Returns a gap for each table whose triggers were removed and put back since the last call. */
  List<Notice> newPauses(Coverage coverage) {
    List<Notice> notices = new ArrayList<>();
    since.keySet().retainAll(byId.keySet());
    for (WatchedTable table : byId.values()) {
      Instant now = coverage.since().get(table.name());
      Instant before = now == null ? null : since.put(table.id(), now);
      if (before != null
          && !before.equals(now)
          && coverage.pauses().stream()
              .anyMatch(
                  pause -> pause.table().equals(table.name()) && pause.from().isAfter(before))) {
        String message =
            "Another dbw removed the triggers from %s. They are back now. Changes made meanwhile cannot be known.";
        notices.add(notice(Cause.TRIGGERS_OFF, table.name(), message));
      }
    }
    return notices;
  }

  /** Names the tables that are still there, of those whose triggers were just removed. */
  Optional<Notice> leftTheList(CapturePlan plan, Set<String> removed) {
    List<TableName> tables =
        plan.snapshot().tables().stream()
            .filter(table -> removed.contains(table.id()) && table.nature() != Nature.UNSUPPORTED)
            .map(TableFacts::name)
            .toList();
    String message = "Removed the triggers from %s, which the config no longer lists.";
    return tables.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Notice.now(
                database, Cause.HOUSEKEEPING, null, message.formatted(Words.abridged(tables))));
  }

  Notice skipping(String remark) {
    return Notice.now(database, Cause.NOT_APPLIED, null, remark);
  }

  private void comparePartitions(WatchedTable old, TableFacts table, List<Notice> notices) {
    old.partitions()
        .forEach(
            (id, name) -> {
              if (!table.partitions().containsKey(id)) {
                String message =
                    "%s has lost its partition %s, detached or dropped. Those rows do not show as"
                        + " deletes, and later changes to them are not seen as this table's.";
                gap(
                    table.id() + "/" + id,
                    notice(Cause.PARTITION_LOST, table.name(), message, name),
                    notices);
              }
            });
    table
        .partitions()
        .forEach(
            (id, name) -> {
              if (!old.partitions().containsKey(id)) {
                String message =
                    "%s has a new partition %s. Rows that it brought along do not show as inserts,"
                        + " and a TRUNCATE of it alone is seen only from now on.";
                notices.add(notice(Cause.TABLE_ADDED, table.name(), message, name));
              }
            });
  }

  private void gap(String key, Notice gap, List<Notice> notices) {
    if (!store.test(key, gap)) {
      notices.add(gap);
    }
  }

  private Notice sinceNow(Cause cause, TableName table, String message) {
    return notice(cause, table, message + " Its" + seenFromNow());
  }

  private static String seenFromNow() {
    return " changes are seen from %s on; earlier ones cannot be known."
        .formatted(
            LocalTime.now(ZoneId.systemDefault())
                .format(DateTimeFormatter.ofPattern("HH:mm:ss.SSS")));
  }

  private Notice notice(Cause cause, TableName table, String message) {
    return notice(cause, table, message, "");
  }

  private Notice notice(Cause cause, TableName table, String message, @Nullable Object detail) {
    return Notice.now(database, cause, table, message.formatted(table, detail));
  }
}
