package com.dbw.config;

import com.dbw.Table;
import com.dbw.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Columns to ignore or to mask: {@code column}, {@code table.column} or {@code
 * schema.table.column}, with globs. Case never counts, so that a mask errs towards hiding.
 *
 * @param namesById all names that a watch has seen each table under; it grows while the watch runs
 */
public record ColumnList(List<String> entries, Map<String, Set<TableName>> namesById) {
  public static final ColumnList NONE = new ColumnList(List.of());

  public ColumnList {
    entries = List.copyOf(entries);
  }

  public ColumnList(List<String> entries) {
    this(entries, Map.of());
  }

  /** Returns the names by which an entry may mean a table. A rename must not lift a mask. */
  public Set<TableName> namesOf(Table table) {
    Set<TableName> names = new HashSet<>(namesById.getOrDefault(table.id(), Set.of()));
    names.add(table.name());
    return names;
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Returns the entries of both lists. */
  public ColumnList and(ColumnList other) {
    return new ColumnList(
        Stream.concat(entries.stream(), other.entries.stream()).toList(), namesById);
  }

  /** Returns a test of whether a table's column is on the list. */
  public BiPredicate<TableName, String> matcher() {
    BiPredicate<TableName, String> any = (table, column) -> false;
    for (String entry : entries) {
      any = any.or(matcher(entry));
    }
    return any;
  }

  /** Returns a test of whether one entry names a table's column. */
  public static BiPredicate<TableName, String> matcher(String entry) {
    Pattern pattern = Glob.compile(Glob.toRegex(entry), true);
    boolean qualified = entry.contains(".");
    return (table, column) ->
        pattern.matcher(column).matches()
            || (qualified
                && (pattern.matcher(table.name() + "." + column).matches()
                    || pattern.matcher(table + "." + column).matches()));
  }
}
