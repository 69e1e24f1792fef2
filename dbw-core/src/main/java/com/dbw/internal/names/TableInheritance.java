package com.dbw.internal.names;

import com.dbw.TableName;
import com.dbw.config.TableList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which tables inherit from which. As in SQL, a table's name also stands for those that inherit
 * from it.
 *
 * @param ancestors of each table that has some, at every level
 */
public record TableInheritance(Map<TableName, List<TableName>> ancestors) {
  public static final TableInheritance NONE = new TableInheritance(Map.of());

  /** Returns these names of one table, and those of its ancestors. */
  public Set<TableName> withAncestors(Set<TableName> names) {
    Set<TableName> all = new HashSet<>(names);
    names.forEach(name -> all.addAll(ancestors.getOrDefault(name, List.of())));
    return all;
  }

  /** Like {@link TableList#matcher}, where an entry may mean a table by an ancestor's name. */
  public Predicate<TableName> matcher(
      TableList list, Collection<TableName> existing, @Nullable String schema) {
    Predicate<Set<TableName>> listed = list.aliasMatcher(existing, schema);
    return list.entries().isEmpty()
        ? table -> listed.test(Set.of(table))
        : table -> listed.test(withAncestors(Set.of(table)));
  }
}
