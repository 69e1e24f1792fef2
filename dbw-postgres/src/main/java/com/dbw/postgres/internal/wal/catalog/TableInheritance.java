package com.dbw.postgres.internal.wal.catalog;

import static com.dbw.postgres.internal.wal.catalog.RelationFiles.add;

import com.dbw.TableName;
import com.dbw.spi.LogTables;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Which tables have inherited from which, at any time in the WAL. A table's name covers those that
 * inherit from it, as in SQL. Partitions do not count here, since their rows are shown under the
 * partitioned table's name anyway.
 */
final class TableInheritance {
  private final Map<Long, Set<TableName>> names = new HashMap<>();
  private final Map<Long, Set<Long>> parentsEver = new HashMap<>();

  /** Less the links that ALTER TABLE … NO INHERIT has ended. */
  private final Map<Long, Set<Long>> parentsLast = new HashMap<>();

  /** Notes a name of a table that is neither partitioned nor a partition. */
  void addName(long oid, TableName name) {
    add(names, oid, name);
  }

  /** Notes a row of pg_inherits. */
  void addLink(CatalogRow link) {
    add(parentsEver, link.id(), link.number("inhparent"));
    add(parentsLast, link.id(), link.number("inhparent"));
  }

  /** Notes that a row of pg_inherits was deleted, while its table lived on. */
  void endLink(CatalogRow link) {
    parentsLast.getOrDefault(link.id(), new HashSet<>()).remove(link.number("inhparent"));
  }

  /** Passes on each table's OID with each name of each of its ancestors. */
  void forEachAncestor(BiConsumer<Long, TableName> action) {
    parentsEver
        .keySet()
        .forEach(oid -> ancestors(oid, parentsEver).forEach(name -> action.accept(oid, name)));
  }

  /** Returns a choice in which an entry for a table also means the tables that inherit from it. */
  LogTables widen(LogTables choice) {
    Set<TableName> wanted = descendants(parentsEver, choice.wanted());
    Set<TableName> excluded = descendants(parentsLast, choice.excluded());
    return new LogTables(
        name ->
            (choice.wanted().test(name) || (wanted.contains(name) && !choice.excluded().test(name)))
                && !excluded.contains(name),
        choice.excluded().or(excluded::contains));
  }

  private Set<TableName> descendants(Map<Long, Set<Long>> parents, Predicate<TableName> ancestor) {
    return parents.keySet().stream()
        .filter(oid -> ancestors(oid, parents).stream().anyMatch(ancestor))
        .flatMap(oid -> names.getOrDefault(oid, Set.of()).stream())
        .collect(Collectors.toSet());
  }

  private Set<TableName> ancestors(long oid, Map<Long, Set<Long>> parents) {
    Set<TableName> found = new HashSet<>();
    Set<Long> visited = new HashSet<>();
    Deque<Long> pending = new ArrayDeque<>(parents.getOrDefault(oid, Set.of()));
    while (!pending.isEmpty()) {
      Long parent = pending.remove();
      if (visited.add(parent)) {
        found.addAll(names.getOrDefault(parent, Set.of()));
        pending.addAll(parents.getOrDefault(parent, Set.of()));
      }
    }
    return found;
  }
}
