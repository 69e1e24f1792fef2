package com.dbw.config;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.internal.text.Glob;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Columns to ignore or to mask: {@code column}, {@code table.column} or {@code
 * schema.table.column}, with {@code *} and {@code ?} as wildcards. Case never counts.
 */
public record ColumnList(List<String> entries) {
  public static final ColumnList NONE = new ColumnList(List.of());

  /**
   * Makes a list.
   *
   * @throws UsageException if an entry is what an empty or unexpanded variable leaves behind
   */
  public ColumnList {
    entries = List.copyOf(entries);
    for (String entry : entries) {
      if (entry.isBlank()) {
        throw new UsageException(
            "A column to mask or ignore has an empty name. Remove the extra comma, or set the"
                + " variable that it comes from.");
      }
      if (entry.contains("${")) {
        throw new UsageException(
            "The column '%s' holds a variable that was not replaced. Write the column's name."
                .formatted(entry));
      }
    }
  }

  /** Makes a list with one column in each argument. */
  public static ColumnList of(String... entries) {
    return new ColumnList(List.of(entries));
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Returns the entries of both lists. */
  public ColumnList and(ColumnList other) {
    return new ColumnList(
        Stream.concat(entries.stream(), other.entries.stream()).distinct().toList());
  }

  /** Returns a test of whether an entry names a table's column as it is called now. */
  public BiPredicate<TableName, String> matcher() {
    List<BiPredicate<TableName, String>> each = entries.stream().map(ColumnList::matcher).toList();
    return (table, column) -> each.stream().anyMatch(entry -> entry.test(table, column));
  }

  private static BiPredicate<TableName, String> matcher(String entry) {
    Pattern pattern = Glob.compile(Glob.toRegex(entry), true);
    boolean qualified = entry.contains(".");
    return (table, column) ->
        pattern.matcher(column).matches()
            || (qualified
                && (pattern.matcher(table.name() + "." + column).matches()
                    || pattern.matcher(table + "." + column).matches()));
  }
}
