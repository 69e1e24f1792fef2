package com.dbw.internal.names;

import com.dbw.TableName;
import com.dbw.config.TableList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which tables inherit from which. As in SQL, a table's name also stands for those that inherit
 * from it.
 *
 * @param ancestors of each table that has some, at every level
 */
public record TableInheritance(Map<TableName, List<TableName>> ancestors) {
  public static final TableInheritance NONE = new TableInheritance(Map.of());

  /** Like {@link TableList#matcher}, where an entry may mean a table by an ancestor's name. */
  public Predicate<TableName> matcher(
      TableList list, Collection<TableName> existing, @Nullable String schema) {
    BiPredicate<Set<TableName>, Set<TableName>> listed = list.familyMatcher(existing, schema);
    return table -> listed.test(Set.of(table), ancestorsOf(Set.of(table)));
  }

  /** Returns the ancestors of the table that has had these names. */
  public Set<TableName> ancestorsOf(Set<TableName> names) {
    return names.stream()
        .flatMap(name -> ancestors.getOrDefault(name, List.of()).stream())
        .collect(Collectors.toSet());
  }
}
