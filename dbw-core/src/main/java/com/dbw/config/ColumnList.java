package com.dbw.config;

import com.dbw.TableName;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Columns to ignore or to mask: {@code column}, {@code table.column} or {@code
 * schema.table.column}, with globs. Case never counts, so that a mask errs towards hiding.
 */
public record ColumnList(List<String> entries) {
  public static final ColumnList NONE = new ColumnList(List.of());

  public ColumnList {
    entries = List.copyOf(entries);
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Returns the entries of both lists. */
  public ColumnList and(ColumnList other) {
    return new ColumnList(Stream.concat(entries.stream(), other.entries.stream()).toList());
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
