package com.dbw.internal.mask;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.names.TableNameHistory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The layouts that the tables of one database have had. It only grows. Thread-safe. */
public final class LayoutHistory {
  private final TableNameHistory tableNames = new TableNameHistory();
  private final Map<String, Set<TableLayout>> byTableId = new ConcurrentHashMap<>();
  private final Map<TableName, Set<TableName>> related = new ConcurrentHashMap<>();

  /** Records a layout that a table has, or has had. */
  public void add(Table table) {
    add(TableLayout.of(table));
  }

  void add(TableLayout layout) {
    tableNames.add(layout.id(), layout.name());
    byTableId.computeIfAbsent(layout.id(), any -> ConcurrentHashMap.newKeySet()).add(layout);
  }

  /** Records, for some tables, those whose masks hold for them too: parents and partitions. */
  public void addRelated(Map<TableName, List<TableName>> more) {
    more.forEach(
        (table, others) ->
            related.computeIfAbsent(table, any -> ConcurrentHashMap.newKeySet()).addAll(others));
  }

  /** Returns the names of the tables in these layouts. */
  public TableNameHistory tableNames() {
    return tableNames;
  }

  /** Returns the columns of all tables, under every name that they have had. */
  public KnownColumns columns() {
    return columns(id -> true);
  }

  /** Like {@link #columns()}, for the tables whose ids pass a test. */
  public KnownColumns columns(Predicate<String> tableIds) {
    Map<TableName, Set<String>> columns = new HashMap<>();
    for (TableLayout layout : all()) {
      if (tableIds.test(layout.id())) {
        columns.computeIfAbsent(layout.name(), any -> new HashSet<>()).addAll(layout.columns());
      }
    }
    return new KnownColumns(columns);
  }

  List<TableLayout> all() {
    return byTableId.values().stream().flatMap(Set::stream).toList();
  }

  Set<TableLayout> withId(String tableId) {
    return byTableId.getOrDefault(tableId, Set.of());
  }

  /** Returns all layouts of a table. A rename keeps a table's id, and a restore keeps its name. */
  Set<TableLayout> ofSameTable(TableLayout layout) {
    Set<TableLayout> found = new HashSet<>();
    Deque<TableLayout> pending = new ArrayDeque<>(List.of(layout));
    while (!pending.isEmpty()) {
      TableLayout next = pending.remove();
      if (found.add(next)) {
        for (String id : tableNames.idsOf(next.name())) {
          withId(id).stream()
              .filter(other -> other.name().equals(next.name()))
              .forEach(pending::add);
        }
        withId(next.id()).stream().filter(other -> !isIdReused(next, other)).forEach(pending::add);
      }
    }
    return found;
  }

  /** Returns the layouts of the other tables whose masks hold for a table. */
  List<TableLayout> ofRelatedTables(TableLayout layout) {
    return maskNames(ofSameTable(layout)).stream()
        .flatMap(name -> tableNames.idsOf(name).stream())
        .distinct()
        .filter(id -> !id.equals(layout.id()))
        .flatMap(id -> withId(id).stream())
        .toList();
  }

  /** Returns the names by which a mask can mean a table: its own, and those of related tables. */
  Set<TableName> maskNames(Set<TableLayout> ofOneTable) {
    Set<TableName> names = new HashSet<>();
    for (TableLayout layout : ofOneTable) {
      names.add(layout.name());
      for (TableName other : related.getOrDefault(layout.name(), Set.of())) {
        names.addAll(tableNames.namesOf(other));
      }
    }
    return names;
  }

  /**
   * A restore can give {@code orders} the id that {@code users} had, which looks like a rename. It
   * is none if both names have had two ids, and the tables share less than half of their columns.
   */
  private boolean isIdReused(TableLayout one, TableLayout other) {
    long shared = one.columns().stream().filter(other.columns()::contains).count();
    return !one.name().equals(other.name())
        && tableNames.idsOf(one.name()).size() > 1
        && tableNames.idsOf(other.name()).size() > 1
        && shared * 2 < Math.min(one.columns().size(), other.columns().size());
  }
}
