package com.dbw.config;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.text.Glob;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Columns to ignore or to mask: {@code column}, {@code table.column} or {@code
 * schema.table.column}, with globs. Case never counts, so that a mask errs towards hiding.
 *
 * @param aliases the other names under which the entries apply; null if renames are not followed
 */
public record ColumnList(List<String> entries, @Nullable Aliases aliases) {
  public static final ColumnList NONE = new ColumnList(List.of());

  public ColumnList {
    entries = List.copyOf(entries);
  }

  public ColumnList(List<String> entries) {
    this(entries, null);
  }

  /** For a mask: returns the positions of a table's columns that are on the list, or may be. */
  public BitSet positionsIn(Table table) {
    BitSet positions = positionsUnder(Set.of(table.name()), table);
    if (aliases != null && !isEmpty()) {
      positions.or(aliases.positions(table, matcher()));
    }
    return positions;
  }

  /**
   * Like {@link #positionsIn}, without guesses: ignoring a wrong column would lose its changes. So
   * it follows a table's rename, but not a column's, which looks just like drops and additions.
   */
  public BitSet surePositionsIn(Table table) {
    Set<TableName> names = new HashSet<>(Set.of(table.name()));
    if (aliases != null && !isEmpty()) {
      aliases.note(Aliases.Naming.of(table));
      names.addAll(aliases.namesOf(table));
    }
    return positionsUnder(names, table);
  }

  private BitSet positionsUnder(Set<TableName> names, Table table) {
    BiPredicate<TableName, String> listed = matcher();
    BitSet positions = new BitSet();
    for (int i = 0; i < table.columns().size(); i++) {
      for (TableName name : names) {
        if (listed.test(name, table.columns().get(i).name())) {
          positions.set(i);
        }
      }
    }
    return positions;
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Returns the entries of both lists. */
  public ColumnList and(ColumnList other) {
    return new ColumnList(
        Stream.concat(entries.stream(), other.entries.stream()).distinct().toList(), aliases);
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
