package com.dbw.internal.session;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.mask.Columns;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.source.query.QueryWatch;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks the tables and masks that the user named against a session's sources, after these have
 * been inspected. A name that fits any source will do.
 */
record TypedNames(List<WatchedDatabase> databases, Followers followers) {
  /** Returns the tables that are gone but still in a history, given those that are there. */
  List<TableName> dropped(TableList only, List<TableName> present) {
    Set<TableName> there = Set.copyOf(present);
    Set<TableName> dropped = new LinkedHashSet<>();
    for (WatchedDatabase database : databases) {
      for (TableName former : database.learnFormerNames()) {
        if (!there.contains(former)) {
          List<TableName> now =
              database.aliases().namesOf(former).stream().filter(there::contains).toList();
          if (now.isEmpty()) {
            dropped.add(former);
          } else {
            refuseFormerName(only, present, former, now.get(0));
          }
        }
      }
    }
    return new ArrayList<>(dropped);
  }

  private static void refuseFormerName(
      TableList only, List<TableName> present, TableName former, TableName now) {
    for (TableList.Entry entry : only.named()) {
      Predicate<TableName> named = entry.matcher(present, null);
      if (named.test(former) && present.stream().noneMatch(named)) {
        throw new UsageException(
            "%s: %s is now called %s. Use the new name, which also finds its earlier changes."
                .formatted(entry.origin(), former, now));
      }
    }
  }

  /** Throws unless each name in a list is that of a watched table. */
  void checkTables(TableList only, List<TableName> names) {
    only.check(names, null);
    for (TableList.Entry entry : only.named()) {
      List<TableName> found = names.stream().filter(entry.matcher(names, null)).toList();
      if (found.stream().noneMatch(this::isWatched)) {
        throw new UsageException(
            "%s: %s is not watched. Add it to 'tables:' in the config."
                .formatted(entry.origin(), found.get(0)));
      }
    }
  }

  private boolean isWatched(TableName name) {
    return databases.stream().anyMatch(database -> EventFilter.passes(name, database::covers))
        || followers.up().stream().anyMatch(follower -> EventFilter.passes(name, follower::covers));
  }

  /**
   * Throws if a mask names no column: a config's in its own database, or a typed one in any.
   *
   * @param allUp whether every database could be asked
   */
  void checkMasks(ColumnList typed, List<Target> targets, boolean allUp) {
    List<QueryWatch> queries = queries(target -> true);
    if (!typed.isEmpty() || !queries.isEmpty()) {
      Columns columns = columns(target -> true);
      columns.checkMasks(typed);
      columns.requireMasks(allUp ? typed : ColumnList.NONE);
      queries.forEach(query -> query.pointOutUnknown(columns));
    }
    targets.stream().filter(target -> !target.mask().isEmpty()).forEach(this::checkMasks);
  }

  private void checkMasks(Target config) {
    Predicate<Target> own = target -> target.database().equals(config.database());
    Columns columns = columns(own);
    columns.checkMasks(config.mask());
    List<String> lacking = config.mask().entries().stream().filter(columns::lack).toList();
    if (!lacking.isEmpty() && !queries(own).isEmpty()) {
      lacking = lacking.stream().filter(queries(own).get(0).columnsOfDatabase()::lack).toList();
    }
    columns.requireMasks(new ColumnList(lacking));
  }

  private Columns columns(Predicate<Target> of) {
    Stream<Aliases> ofTables =
        Stream.concat(
            databases.stream().filter(each -> of.test(each.target())).map(WatchedDatabase::aliases),
            followers.logical().stream()
                .filter(each -> of.test(each.target()))
                .map(LogicalWatch::aliases));
    return Stream.concat(
            ofTables.map(aliases -> aliases.columns(id -> true)),
            queries(of).stream().map(QueryWatch::columns))
        .reduce(new Columns(Map.of()), Columns::and);
  }

  private List<QueryWatch> queries(Predicate<Target> of) {
    return followers.of(QueryWatch.class).stream()
        .filter(query -> of.test(query.target()) && followers.up().contains(query))
        .toList();
  }
}
