package com.dbw.internal.provision;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.names.TableInheritance;
import com.dbw.internal.names.UnnamedTables;
import com.dbw.internal.text.Words;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares what a watch asks for with what the database has. Changes nothing. */
public final class CapturePlan {

  private final WatchSpec spec;
  private final Snapshot snapshot;
  private final TableInheritance inheritance;
  private final List<TableName> names;
  private final Predicate<TableName> matcher;
  private final Map<String, TableFacts> wanted = new LinkedHashMap<>();
  private final List<TableFacts> skipped = new ArrayList<>();

  /** The tables with the kept ids stay wanted under any name. */
  CapturePlan(WatchSpec spec, Snapshot snapshot, TableInheritance inheritance, Set<String> kept) {
    this.spec = spec;
    this.snapshot = snapshot;
    this.inheritance = inheritance;
    this.names = snapshot.tables().stream().map(TableFacts::name).toList();
    Set<TableName> leftAlone = unnamedToolTables();
    this.matcher =
        inheritance
            .matcher(spec.tables(), names, spec.schema())
            .and(name -> !leftAlone.contains(name));
    for (TableFacts table : snapshot.tables()) {
      if (table.nature() != Nature.OTHER
          && (kept.contains(table.id()) || matcher.test(table.name()))) {
        if (isOutOfReach(table)) {
          skipped.add(table);
        } else {
          wanted.put(table.id(), table);
        }
      }
    }
  }

  private Set<TableName> unnamedToolTables() {
    Set<TableName> tools =
        snapshot.tables().stream()
            .filter(table -> table.nature() == Nature.TOOL)
            .map(TableFacts::name)
            .collect(Collectors.toSet());
    return UnnamedTables.of(tools, spec.tables(), names, spec.schema());
  }

  static WatchedTable watchedTable(TableFacts table) {
    return new WatchedTable(table.id(), table.name(), table.partitions());
  }

  private static boolean isOutOfReach(TableFacts table) {
    return switch (table.nature()) {
      case TABLE, TOOL -> table.obstacle() != null && table.triggers() != Triggers.WORKING;
      case UNSUPPORTED, OTHER -> true;
    };
  }

  /** Throws if a table that the list names cannot be watched, or if none can. */
  public void checkReach() {
    refuseNamed(CapturePlan::isOutOfReach);
    for (TableFacts table : skipped) {
      // Only an obstacle that the user can remove is a reason not to wait for new tables.
      if (wanted.isEmpty() && table.nature() != Nature.UNSUPPORTED) {
        throw new DbwException(
            "No table can be watched: %s %s.".formatted(table.name(), table.obstacle()));
      }
    }
  }

  /**
   * Throws if the list names a view, a partition or the like, under whose name nothing is stored.
   * An empty result would pass for "nothing has changed there".
   */
  public void checkStoredUnder(List<TableName> storedNames) {
    refuseNamed(table -> table.nature() == Nature.OTHER && !storedNames.contains(table.name()));
  }

  private void refuseNamed(Predicate<TableFacts> refused) {
    List<TableFacts> unreachable = snapshot.tables().stream().filter(refused).toList();
    for (TableList.Entry entry : spec.tables().named()) {
      Predicate<TableName> named = entry.matcher(names, spec.schema());
      // A view in another schema often has the name of the table behind it.
      boolean namesATable = wanted.values().stream().map(TableFacts::name).anyMatch(named);
      for (TableFacts table : unreachable) {
        if (named.test(table.name())
            && matcher.test(table.name())
            && !(namesATable && table.nature() == Nature.OTHER)) {
          String message = "%s: %s %s.".formatted(entry.origin(), table.name(), table.obstacle());
          throw table.nature() != Nature.OTHER
              ? new DbwException(message)
              : new UsageException(message);
        }
      }
    }
  }

  /**
   * Throws if a list names a table from which one inherits that cannot be watched. A statement on
   * the named table would then be seen, and undone, only in part.
   */
  public void checkHeirs(TableList list, @Nullable String schema) {
    Predicate<TableName> meant = inheritance.matcher(list, names, schema).and(matcher);
    for (TableFacts table : snapshot.tables()) {
      if (isOutOfReach(table) && meant.test(table.name())) {
        Set<TableName> ancestors = new HashSet<>(inheritance.ancestorsOf(Set.of(table.name())));
        skipped.forEach(ancestor -> ancestors.remove(ancestor.name())); // it has its own reason
        for (TableList.Entry entry : list.named()) {
          if (ancestors.stream().anyMatch(entry.matcher(names, schema))) {
            throw new DbwException(
                "%s: '%s' covers %s, which inherits from it and %s. Or leave it out with '~%3$s'."
                    .formatted(entry.origin(), entry.text(), table.name(), table.obstacle()));
          }
        }
      }
    }
  }

  /** Throws if a filter excludes a partition. Its rows show under its root, and so would pass. */
  public void checkExclusions(TableList filter) {
    for (TableList.Entry entry : filter.entries()) {
      for (TableFacts root : entry.excludes() ? wanted.values() : List.<TableFacts>of()) {
        for (String partition : root.partitions().values()) {
          if (partition.equals(entry.text()) || partition.endsWith("." + entry.text())) {
            throw new UsageException(
                "%s: %s is a partition, and shows under %s. Leave that table out, or narrow it with --row."
                    .formatted(entry.origin(), partition, root.name()));
          }
        }
      }
    }
  }

  /** Returns the wanted tables whose rows are not being captured. */
  public List<TableName> uncaptured(Installation installation) {
    List<TableName> tables =
        wanted.values().stream()
            .filter(table -> table.triggers() != Triggers.WORKING)
            .map(TableFacts::name)
            .toList();
    if (tables.isEmpty() || snapshot.state() != State.SOUND) {
      return tables;
    }
    // A new partition leaves its table's triggers incomplete, though every row is seen.
    Set<TableName> captured = installation.coverage(Instant.MAX).since().keySet();
    return tables.stream().filter(name -> !captured.contains(name)).toList();
  }

  /** Returns the wanted tables with a gap that no watch has found yet, and so is not stored. */
  public List<TableName> withUnseenGaps(Collection<TableName> uncaptured) {
    Set<TableName> bare = Set.copyOf(uncaptured);
    List<WatchedTable> watchedTables =
        snapshot.watches().values().stream().flatMap(List::stream).toList();
    Map<String, List<WatchedTable>> byId =
        watchedTables.stream().collect(Collectors.groupingBy(WatchedTable::id));
    Set<TableName> listedNames =
        watchedTables.stream().map(WatchedTable::name).collect(Collectors.toSet());
    List<TableName> tables = new ArrayList<>();
    for (TableFacts table : wanted.values()) {
      List<WatchedTable> own = byId.getOrDefault(table.id(), List.of());
      boolean lostPartitions =
          !own.isEmpty()
              && own.stream()
                  .noneMatch(
                      old -> table.partitions().keySet().containsAll(old.partitions().keySet()));
      boolean listed = !own.isEmpty() || listedNames.contains(table.name());
      if (lostPartitions || (listed && bare.contains(table.name()))) {
        tables.add(table.name());
      }
    }
    return tables;
  }

  /** Returns the tables, without views and partitions, that the watch does not or cannot take. */
  List<TableFacts> unwanted() {
    return snapshot.tables().stream()
        .filter(table -> table.nature() != Nature.OTHER && !wanted.containsKey(table.id()))
        .toList();
  }

  /** Returns the tables that are there, and that the watch does not or cannot take. */
  Set<TableName> passedOver() {
    return snapshot.tables().stream()
        .filter(table -> !wanted.containsKey(table.id()))
        .map(TableFacts::name)
        .collect(Collectors.toSet());
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public List<TableName> names() {
    return names;
  }

  Predicate<TableName> matcher() {
    return matcher;
  }

  Map<String, TableFacts> wanted() {
    return wanted;
  }

  boolean needsInstalling() {
    return snapshot.state() != State.SOUND;
  }

  public boolean needsRegistering() {
    return snapshot.watches().keySet().stream().noneMatch(this::isThisWatch);
  }

  /** Returns this watch's tables, as the database has them stored. */
  List<WatchedTable> listed() {
    return snapshot.watches().entrySet().stream()
        .filter(entry -> isThisWatch(entry.getKey()))
        .flatMap(entry -> entry.getValue().stream())
        .toList();
  }

  private boolean isThisWatch(Watch watch) {
    return watch.id().equals(spec.watch().id());
  }

  List<TableFacts> toAttach() {
    Set<WatchedTable> listed = new HashSet<>(listed());
    return wanted.values().stream()
        .filter(
            table -> table.triggers() != Triggers.WORKING || !listed.contains(watchedTable(table)))
        .toList();
  }

  /**
   * Returns the entries of tables that are gone or can no longer be watched by anyone and, if
   * asked, of those that left the list.
   */
  List<WatchedTable> toRelease(boolean unwantedToo) {
    Set<String> existing =
        snapshot.tables().stream()
            .filter(table -> table.nature() != Nature.UNSUPPORTED)
            .map(TableFacts::id)
            .collect(Collectors.toSet());
    return listed().stream()
        .filter(entry -> !wanted.containsKey(entry.id()))
        .filter(entry -> unwantedToo || !existing.contains(entry.id()))
        .toList();
  }

  /** Tells whether the history may get rows of a tool's table that this watch has not named. */
  boolean hidesCapturedTables() {
    return unwanted().stream()
        .anyMatch(table -> table.nature() == Nature.TOOL && table.triggers() != Triggers.NONE);
  }

  /** Names the tables that are skipped, but for those with these ids. */
  List<String> skipRemarks(Set<String> except) {
    List<String> remarks = new ArrayList<>();
    Map<String, List<TableName>> byObstacle = new LinkedHashMap<>();
    for (TableFacts table : skipped) {
      if (!except.contains(table.id())) {
        byObstacle
            .computeIfAbsent(String.valueOf(table.obstacle()), obstacle -> new ArrayList<>())
            .add(table.name());
      }
    }
    byObstacle.forEach(
        (obstacle, tables) ->
            remarks.add(
                "Skipping %s: %s %s."
                    .formatted(
                        Words.abridged(tables), tables.size() == 1 ? "it" : "each", obstacle)));
    return remarks;
  }

  /** Returns what the user should hear at each start. */
  List<String> remarks(LayoutHistory layouts) {
    List<String> remarks = skipRemarks(Set.of());
    KnownColumns columns = layouts.columns(wanted::containsKey);
    for (String entry : spec.columns().entries()) {
      if (columns.lack(entry)) {
        remarks.add(
            "No watched table has a column '%s'.%s".formatted(entry, columns.suggestion(entry)));
      }
    }
    return remarks;
  }
}
