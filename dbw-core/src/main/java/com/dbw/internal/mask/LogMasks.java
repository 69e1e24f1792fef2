package com.dbw.internal.mask;

import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import com.dbw.internal.mask.KnownColumns.NearMiss;
import com.dbw.internal.text.Glob;
import com.dbw.spi.LogMining.ColumnNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Decides what is masked and ignored in a mined log. The log tells in advance every name that each
 * column has had, so the answer is a view that lists them all.
 *
 * @param history what the database's triggers have seen, perhaps from before the log starts
 */
public record LogMasks(List<ColumnNames> logged, LayoutHistory history) {

  /** Returns the columns under every name that they have had. */
  public KnownColumns columns() {
    Map<TableName, Set<String>> all = new HashMap<>();
    for (ColumnNames column : logged) {
      for (TableName table : column.tables()) {
        all.computeIfAbsent(table, any -> new HashSet<>()).addAll(column.names());
      }
    }
    return new KnownColumns(all).and(history.columns());
  }

  /** Returns a view that masks and ignores its columns under all their names. */
  public View apply(View view, Consumer<String> warnings) {
    List<NearMiss> misses = columns().nearMisses(view.mask());
    misses.stream().map(NearMiss::warning).distinct().forEach(warnings);
    ColumnList meant =
        view.mask().and(new ColumnList(misses.stream().map(NearMiss::name).toList()));
    ColumnList masks = ColumnRules.underAllNames(meant, history);
    BiPredicate<TableName, String> isMasked = masks.matcher();
    BiPredicate<TableName, String> isIgnored = view.ignore().matcher();
    List<String> masked = new ArrayList<>();
    List<String> ignored = new ArrayList<>();
    Set<String> kept = new HashSet<>();
    for (ColumnNames column : logged) {
      if (has(column, column.tables(), isMasked) || has(column, column.related(), isMasked)) {
        namesFailing(column, isMasked).forEach(masked::add);
      }
      namesFailing(column, isIgnored)
          .forEach(has(column, column.tables(), isIgnored) ? ignored::add : kept::add);
    }
    // A table that is made after its parent's column was renamed has never had the masked name.
    BiPredicate<TableName, String> isRenamed = new ColumnList(List.copyOf(masked)).matcher();
    for (ColumnNames column : masked.isEmpty() ? List.<ColumnNames>of() : logged) {
      if (has(column, column.related(), isRenamed)) {
        namesFailing(column, isMasked.or(isRenamed)).forEach(masked::add);
      }
    }
    // A name that has passed from one column to another must not cost the other its changes.
    ignored.removeIf(name -> kept.contains(name) || Glob.isGlob(name));
    return view.and(new ColumnList(ignored), masks.and(new ColumnList(masked)));
  }

  private static boolean has(
      ColumnNames column, Set<TableName> tables, BiPredicate<TableName, String> test) {
    return tables.stream()
        .anyMatch(table -> column.names().stream().anyMatch(name -> test.test(table, name)));
  }

  private static Stream<String> namesFailing(
      ColumnNames column, BiPredicate<TableName, String> test) {
    return column.tables().stream()
        .flatMap(
            table ->
                column.names().stream()
                    .filter(name -> !test.test(table, name))
                    .map(name -> table + "." + name));
  }
}
