package com.dbw.internal.provision;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.internal.mask.Columns;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.text.Words;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Listing;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Survey;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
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

/** Compares what a watch asks for with what the database has. Changes nothing. */
public final class Evaluation {

  private final WatchSpec wish;
  private final Survey survey;
  private final List<TableName> names;
  private final Predicate<TableName> matcher;
  private final Map<String, TableFacts> wanted = new LinkedHashMap<>();
  private final List<TableFacts> skipped = new ArrayList<>();

  /** The tables with the kept ids stay wanted under any name. */
  Evaluation(WatchSpec wish, Survey survey, Set<String> kept) {
    this.wish = wish;
    this.survey = survey;
    this.names = survey.tables().stream().map(TableFacts::name).toList();
    this.matcher = wish.tables().matcher(names, wish.schema());
    for (TableFacts table : survey.tables()) {
      if (table.nature() == Nature.TABLE
          && (kept.contains(table.id()) || matcher.test(table.name()))) {
        if (isOutOfReach(table)) {
          skipped.add(table);
        } else {
          wanted.put(table.id(), table);
        }
      }
    }
  }

  static Listing listing(TableFacts table) {
    return new Listing(table.id(), table.name(), table.partitions());
  }

  private static boolean isOutOfReach(TableFacts table) {
    return table.nature() != Nature.TABLE
        || (table.obstacle() != null && table.triggers() != Triggers.WORKING);
  }

  /** Throws if a table that the list names cannot be watched, or if none can. */
  public void checkReach() {
    List<TableFacts> unreachable =
        survey.tables().stream().filter(Evaluation::isOutOfReach).toList();
    for (TableList.Entry entry : wish.tables().named()) {
      Predicate<TableName> named = entry.matcher(names, wish.schema());
      for (TableFacts table : unreachable) {
        if (named.test(table.name()) && matcher.test(table.name())) {
          String message = "%s: %s %s.".formatted(entry.origin(), table.name(), table.obstacle());
          throw table.nature() == Nature.TABLE
              ? new DbwException(message)
              : new UsageException(message);
        }
      }
    }
    if (wanted.isEmpty() && !skipped.isEmpty()) {
      TableFacts first = skipped.get(0);
      throw new DbwException(
          "No table can be watched: %s %s.".formatted(first.name(), first.obstacle()));
    }
  }

  /** Returns the wanted tables whose rows are not being captured. */
  public List<TableName> uncaptured(Installation installation) {
    List<TableName> tables =
        wanted.values().stream()
            .filter(table -> table.triggers() != Triggers.WORKING)
            .map(TableFacts::name)
            .toList();
    if (tables.isEmpty() || survey.state() != State.SOUND) {
      return tables;
    }
    // A new partition leaves its table's triggers incomplete, though every row is seen.
    Set<TableName> captured = installation.coverage(Instant.MAX).since().keySet();
    return tables.stream().filter(name -> !captured.contains(name)).toList();
  }

  /** Returns the wanted tables with a gap that no watch has found yet, and so is not stored. */
  public List<TableName> withUnseenGaps(Collection<TableName> uncaptured) {
    Set<TableName> bare = Set.copyOf(uncaptured);
    List<Listing> listings = survey.register().values().stream().flatMap(List::stream).toList();
    Map<String, List<Listing>> byId = listings.stream().collect(Collectors.groupingBy(Listing::id));
    Set<TableName> listedNames = listings.stream().map(Listing::name).collect(Collectors.toSet());
    List<TableName> tables = new ArrayList<>();
    for (TableFacts table : wanted.values()) {
      List<Listing> own = byId.getOrDefault(table.id(), List.of());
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

  /** Returns the tables that are there, and that the watch does not or cannot take. */
  Set<TableName> passedOver() {
    return survey.tables().stream()
        .filter(table -> !wanted.containsKey(table.id()))
        .map(TableFacts::name)
        .collect(Collectors.toSet());
  }

  public Survey survey() {
    return survey;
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
    return survey.state() != State.SOUND;
  }

  public boolean needsRegistering() {
    return survey.register().keySet().stream().noneMatch(this::isThisWatch);
  }

  /** Returns this watch's entries in the register. */
  List<Listing> listed() {
    return survey.register().entrySet().stream()
        .filter(entry -> isThisWatch(entry.getKey()))
        .flatMap(entry -> entry.getValue().stream())
        .toList();
  }

  private boolean isThisWatch(Watch watch) {
    return watch.id().equals(wish.watch().id());
  }

  List<TableFacts> toAttach() {
    Set<Listing> listed = new HashSet<>(listed());
    return wanted.values().stream()
        .filter(table -> table.triggers() != Triggers.WORKING || !listed.contains(listing(table)))
        .toList();
  }

  /** Returns the entries of tables that are gone and, if asked, of those that left the list. */
  List<Listing> toRelease(boolean unwantedToo) {
    Set<String> existing = survey.tables().stream().map(TableFacts::id).collect(Collectors.toSet());
    return listed().stream()
        .filter(entry -> !wanted.containsKey(entry.id()))
        .filter(entry -> unwantedToo || !existing.contains(entry.id()))
        .toList();
  }

  /** Returns what the user should hear at each start. */
  List<String> remarks(LayoutHistory layouts) {
    List<String> remarks = new ArrayList<>();
    Map<String, List<TableName>> byObstacle = new LinkedHashMap<>();
    for (TableFacts table : skipped) {
      byObstacle
          .computeIfAbsent(String.valueOf(table.obstacle()), obstacle -> new ArrayList<>())
          .add(table.name());
    }
    byObstacle.forEach(
        (obstacle, tables) ->
            remarks.add(
                "Skipping %s: %s %s."
                    .formatted(
                        Words.abridged(tables), tables.size() == 1 ? "it" : "each", obstacle)));
    Columns columns = layouts.columns(wanted::containsKey);
    for (String entry : wish.columns().entries()) {
      if (columns.lack(entry)) {
        remarks.add(
            "No watched table has a column '%s'.%s".formatted(entry, columns.suggestion(entry)));
      }
    }
    return remarks;
  }
}
