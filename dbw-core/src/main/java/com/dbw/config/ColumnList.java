package com.dbw.config;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.feed.View;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.text.Glob;
import java.util.BitSet;
import java.util.List;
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
    entries.forEach(ColumnList::check);
  }

  public ColumnList(List<String> entries) {
    this(entries, null);
  }

  /** Returns an entry, unless it is what an empty or unexpanded variable leaves behind. */
  static String check(String entry) {
    if (entry.isBlank()) {
      throw new UsageException(
          "A column to mask or ignore has an empty name. If it comes from a variable, set that.");
    }
    if (entry.contains("${")) {
      throw new UsageException(
          "The column '%s' holds a variable that was not replaced. Write the column's name."
              .formatted(entry));
    }
    return entry;
  }

  /** For a mask: returns the positions of a table's columns that are on the list, or may be. */
  public BitSet positionsIn(Table table) {
    View view = View.ALL.and(NONE, this);
    return (aliases == null ? ColumnRules.ofChecked(view) : ColumnRules.of(view, aliases.history()))
        .masked(table);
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
