package com.dbw.internal.names;

import com.dbw.Table;
import com.dbw.TableName;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The names that the tables of one database have had, so that {@code -t member} also finds the
 * changes from when the table was called {@code account}. Ids are those of {@link Table#id()}.
 * Thread-safe.
 */
public final class TableNameHistory {
  private final Map<String, Set<TableName>> namesById = new ConcurrentHashMap<>();
  private final Map<TableName, Set<String>> idsByName = new ConcurrentHashMap<>();

  /** Records that a table has, or has had, a name. */
  public void add(String id, TableName name) {
    idsByName.computeIfAbsent(name, any -> ConcurrentHashMap.newKeySet()).add(id);
    namesById.computeIfAbsent(id, any -> ConcurrentHashMap.newKeySet()).add(name);
  }

  /** Returns a table's name, and those of its other names that no other table has had. */
  public Set<TableName> namesOf(Table table) {
    return table.id().isEmpty()
        ? namesOf(table.name())
        : namesOf(Set.of(table.id()), table.watchedName());
  }

  /** Like {@link #namesOf(Table)}, for all the tables that have had a name. */
  public Set<TableName> namesOf(TableName name) {
    return namesOf(idsOf(name), name);
  }

  private Set<TableName> namesOf(Set<String> ids, TableName own) {
    Set<TableName> names = new HashSet<>(Set.of(own));
    for (String id : ids) {
      for (TableName name : namesById.getOrDefault(id, Set.of())) {
        if (idsOf(name).size() == 1) {
          names.add(name);
        }
      }
    }
    return names;
  }

  /** Returns the ids of the tables that have had a name. */
  public Set<String> idsOf(TableName name) {
    return idsByName.getOrDefault(name, Set.of());
  }
}
