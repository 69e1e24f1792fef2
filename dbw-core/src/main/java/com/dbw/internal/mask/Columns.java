package com.dbw.internal.mask;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.internal.text.Glob;
import com.dbw.internal.text.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The columns that tables have, against which the names that a user typed are checked. */
public record Columns(Map<TableName, ? extends Collection<String>> byTable) {

  /** Tells whether an entry without wildcards names none of them. */
  public boolean lack(String entry) {
    BiPredicate<TableName, String> named = ColumnList.matcher(entry);
    return !Glob.isGlob(entry)
        && byTable.entrySet().stream()
            .noneMatch(
                table -> table.getValue().stream().anyMatch(c -> named.test(table.getKey(), c)));
  }

  /** Returns the columns of both. */
  public Columns and(Columns other) {
    Map<TableName, Collection<String>> both = new HashMap<>(byTable);
    other.byTable.forEach(
        (table, columns) ->
            both.merge(table, columns, (a, b) -> Stream.concat(a.stream(), b.stream()).toList()));
    return new Columns(both);
  }

  /** Returns a sentence, with a leading space, that offers the nearest column; or nothing. */
  public String suggestion(String typed) {
    return Names.suggestion(
        columnOf(typed), byTable.values().stream().flatMap(Collection::stream).distinct().toList());
  }

  /** A column that is not masked, though a mask that names no column nearly names it. */
  public record NearMiss(String mask, TableName table, String column) {}

  /** Returns the near misses, in any table, since a mask's table may be what is misspelt. */
  public List<NearMiss> nearMisses(ColumnList masks) {
    BiPredicate<TableName, String> masked = masks.matcher();
    List<NearMiss> misses = new ArrayList<>();
    for (String entry : masks.entries().stream().filter(this::lack).toList()) {
      byTable.forEach(
          (table, columns) -> {
            for (String column : columns) {
              if (Names.isNearMiss(columnOf(entry), column) && !masked.test(table, column)) {
                misses.add(new NearMiss(entry, table, column));
              }
            }
          });
    }
    return misses;
  }

  /** Where not all columns are known: throws if a mask names none, but nearly names one. */
  public void checkMasks(ColumnList masks) {
    List<NearMiss> misses = nearMisses(masks);
    if (!misses.isEmpty()) {
      NearMiss miss = misses.get(0);
      String meant = (miss.mask.contains(".") ? miss.table.name() + "." : "") + miss.column;
      throw hidesNothing(miss.mask, Names.suggestion(miss.mask, List.of(meant)));
    }
  }

  /**
   * Throws if a mask names no column, unless there are none yet. Its column may have been renamed
   * unseen, and would then show.
   */
  public void requireMasks(ColumnList masks) {
    checkMasks(masks);
    for (String entry : masks.entries()) {
      if (!byTable.isEmpty() && lack(entry)) {
        throw hidesNothing(entry, suggestion(entry));
      }
    }
  }

  private static String columnOf(String entry) {
    return entry.substring(entry.lastIndexOf('.') + 1);
  }

  private static UsageException hidesNothing(String entry, String suggestion) {
    return new UsageException(
        ("The mask '%s' names no column, so it would hide nothing.%s If the column was renamed,"
                + " give its new name. For one that may not exist, write '%s*'.")
            .formatted(entry, suggestion, entry));
  }
}
