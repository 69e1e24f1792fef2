package com.dbw.internal.source.query;

import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.internal.mask.Columns;
import com.dbw.internal.source.query.Lineage.Origin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What masks, which are written for tables, mean for the columns of a query's result. */
record Masks(ColumnList list) {
  /** Returns the names of the columns to hide, given the origins of each. */
  Set<String> hiddenAmong(Map<String, Set<Origin>> origins) {
    Predicate<Origin> masked =
        list.entries().stream().map(Masks::matcher).reduce(Origin.UNKNOWN::equals, Predicate::or);
    return origins.entrySet().stream()
        .filter(column -> column.getValue().stream().anyMatch(masked))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** Returns a result's columns, under each name by which a mask reaches one. */
  Columns columnsOf(Map<String, Set<Origin>> origins) {
    Set<Origin> all = origins.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    Map<TableName, List<String>> names = new HashMap<>();
    for (Origin origin : all) {
      if (!origin.table().isEmpty()) {
        add(names, origin.table(), origin.column());
      }
    }
    for (String entry : list.entries()) {
      int dot = entry.lastIndexOf('.');
      if (all.stream().anyMatch(matcher(entry))) {
        add(names, entry.substring(0, Math.max(0, dot)), entry.substring(dot + 1));
      }
    }
    return new Columns(names);
  }

  private static void add(Map<TableName, List<String>> names, String table, String column) {
    names.computeIfAbsent(new TableName(null, table), name -> new ArrayList<>()).add(column);
  }

  /**
   * Not every origin's table is known, so {@code users.password} masks every {@code password}. Only
   * {@code users.*} goes by the table.
   */
  private static Predicate<Origin> matcher(String entry) {
    List<String> parts = List.of(entry.split("\\.", -1));
    int kept = entry.endsWith(".*") ? 2 : 1;
    String end = String.join(".", parts.subList(parts.size() - kept, parts.size()));
    BiPredicate<TableName, String> matcher = ColumnList.matcher(entry).or(ColumnList.matcher(end));
    return origin -> matcher.test(new TableName(null, origin.table()), origin.column());
  }
}
