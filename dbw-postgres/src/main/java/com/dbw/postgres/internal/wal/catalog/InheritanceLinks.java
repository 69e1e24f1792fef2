package com.dbw.postgres.internal.wal.catalog;

import static com.dbw.postgres.internal.wal.catalog.RelationFiles.add;

import com.dbw.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Which tables have inherited from which, at any time in the WAL. Partitions do not count here,
 * since their rows are shown under the partitioned table's name anyway.
 */
final class InheritanceLinks {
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

  Map<TableName, List<TableName>> ancestorsByName(boolean formerToo) {
    Map<Long, Set<Long>> parents = formerToo ? parentsEver : parentsLast;
    Map<TableName, List<TableName>> byName = new HashMap<>();
    for (long oid : parents.keySet()) {
      for (TableName name : names.getOrDefault(oid, Set.of())) {
        byName.computeIfAbsent(name, any -> new ArrayList<>()).addAll(ancestors(oid, parents));
      }
    }
    return byName;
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
