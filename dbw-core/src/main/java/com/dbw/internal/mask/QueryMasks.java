package com.dbw.internal.mask;

import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.internal.mask.ColumnLineage.Origin;
import com.dbw.internal.mask.ColumnLineage.ResultColumn;
import com.dbw.internal.mask.KnownColumns.NearMiss;
import com.dbw.spi.QuerySupport.Definition;
import com.dbw.spi.QuerySupport.Field;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Decides which columns of one query's result are masked. One thread at a time. */
public final class QueryMasks {
  private final Query query;
  private final ColumnList masks;
  private final Set<String> words;
  private List<ResultColumn> result = List.of();
  private List<Definition> definitions = List.of();

  /** Looks up what some words name, as {@link com.dbw.spi.QuerySupport.Reader} does. */
  @FunctionalInterface
  public interface Catalog {
    List<Definition> definitions(Set<String> words) throws SQLException;
  }

  /**
   * What the masks mean for a result.
   *
   * @param masked the names of its columns that are to be hidden
   * @param reachable its columns, under each name by which a mask can reach them
   * @param warnings a sentence for each column that is masked only by a likely typo
   */
  public record Decision(Set<String> masked, KnownColumns reachable, List<String> warnings) {}

  public QueryMasks(Query query, ColumnList masks) {
    this.query = query;
    this.masks = masks;
    this.words = new HashSet<>(new SqlText(query.sql()).names());
  }

  /**
   * Reads the definitions of the tables, views and functions that the query uses. After the first
   * time that takes one lookup. Returns whether they or the result's columns have changed, and
   * {@link #decide} must be asked again.
   */
  public boolean refresh(List<Field> fields, Catalog catalog) throws SQLException {
    List<Definition> found;
    int known;
    do {
      known = words.size();
      found = catalog.definitions(words);
      if (!found.equals(definitions)) {
        found.forEach(definition -> words.addAll(ColumnLineage.wordsOf(definition)));
      }
    } while (words.size() > known);
    List<ResultColumn> columns =
        fields.stream()
            .map(
                each ->
                    new ResultColumn(each.column().name(), new Origin(each.table(), each.origin())))
            .toList();
    boolean changed = !found.equals(definitions) || !columns.equals(result);
    definitions = found;
    result = columns;
    return changed;
  }

  /**
   * Traces the result's columns, and masks each one that may be made from a masked column.
   *
   * @param history has the former names of tables and columns
   * @param database gives all columns of the database. It is asked only about a doubtful mask
   */
  public Decision decide(LayoutHistory history, Supplier<KnownColumns> database) {
    Map<String, Set<Origin>> origins = new ColumnLineage(definitions).of(query, result);
    Set<Origin> all = origins.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    Map<TableName, List<String>> reachable = new HashMap<>();
    all.stream()
        .filter(origin -> !origin.table().isEmpty())
        .forEach(origin -> add(reachable, origin.table(), origin.column()));
    Set<Origin> hidden = new HashSet<>(Set.of(Origin.UNKNOWN));
    for (String mask : ColumnRules.underAllNames(masks, history).entries()) {
      List<Origin> matched = all.stream().filter(matcher(mask)).toList();
      if (!matched.isEmpty()) {
        hidden.addAll(matched);
        int dot = mask.lastIndexOf('.');
        add(reachable, mask.substring(0, Math.max(0, dot)), mask.substring(dot + 1));
      }
    }
    List<NearMiss> misses = new ArrayList<>(new KnownColumns(reachable).nearMisses(masks));
    if (!misses.isEmpty()) {
      KnownColumns existing = database.get();
      misses.removeIf(miss -> existing.has(miss.mask()));
      misses.forEach(miss -> hidden.add(new Origin(miss.table().name(), miss.column())));
    }
    return new Decision(
        origins.entrySet().stream()
            .filter(column -> column.getValue().stream().anyMatch(hidden::contains))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet()),
        new KnownColumns(reachable),
        misses.stream().map(NearMiss::warning).sorted().toList());
  }

  private static void add(Map<TableName, List<String>> columns, String table, String column) {
    columns.computeIfAbsent(new TableName(null, table), any -> new ArrayList<>()).add(column);
  }

  /**
   * Not every origin's table is known, so {@code users.password} masks every {@code password}. Only
   * {@code users.*} goes by the table.
   */
  private static Predicate<Origin> matcher(String mask) {
    List<String> parts = List.of(mask.split("\\.", -1));
    int kept = mask.endsWith(".*") ? 2 : 1;
    String end = String.join(".", parts.subList(parts.size() - kept, parts.size()));
    BiPredicate<TableName, String> matcher =
        ColumnList.of(mask, end.isEmpty() ? mask : end).matcher();
    return origin -> matcher.test(new TableName(null, origin.table()), origin.column());
  }
}
