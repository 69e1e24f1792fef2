package com.dbw.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One database and what to watch in it.
 *
 * @param file the config file as the user named it; null for a URL
 * @param historyLimit the bytes of history at which recording stops while no dbw is connected; null
 *     for the default
 */
public record Target(
    @Nullable Path file,
    DatabaseConfig database,
    CaptureMode capture,
    TableList tables,
    ColumnList ignore,
    ColumnList mask,
    @Nullable Retention retention,
    List<Query> queries,
    @Nullable Long historyLimit) {

  public Target {
    queries = List.copyOf(queries);
  }

  /** Makes a target with the default limit of its history. */
  public Target(
      @Nullable Path file,
      DatabaseConfig database,
      CaptureMode capture,
      TableList tables,
      ColumnList ignore,
      ColumnList mask,
      @Nullable Retention retention,
      List<Query> queries) {
    this(file, database, capture, tables, ignore, mask, retention, queries, null);
  }

  /** Makes a target without queries. */
  public Target(
      @Nullable Path file,
      DatabaseConfig database,
      CaptureMode capture,
      TableList tables,
      ColumnList ignore,
      ColumnList mask,
      @Nullable Retention retention) {
    this(file, database, capture, tables, ignore, mask, retention, List.of());
  }

  /** Every table that the role may watch, in all user schemas. */
  public static Target of(DatabaseConfig database) {
    return new Target(
        null, database, CaptureMode.TRIGGER, TableList.ALL, ColumnList.NONE, ColumnList.NONE, null);
  }

  /** Like {@link #of}, for a URL. */
  public static Target ofUrl(String url) {
    return of(DatabaseConfig.ofUrl(url, null, null));
  }

  /** Returns this target with another list of tables. */
  public Target withTables(TableList other) {
    return new Target(
        file, database, capture, other, ignore, mask, retention, queries, historyLimit);
  }

  /**
   * Returns the masks of all targets. Each applies to every target, since two may lead to one
   * database.
   */
  public static ColumnList masksOf(List<Target> targets) {
    return targets.stream().map(Target::mask).reduce(ColumnList.NONE, ColumnList::and);
  }

  /** Returns this target with another way of capture. */
  public Target withCapture(CaptureMode other) {
    return new Target(
        file, database, other, tables, ignore, mask, retention, queries, historyLimit);
  }

  /** Returns this target with other queries. */
  public Target withQueries(List<Query> other) {
    return new Target(
        file, database, capture, tables, ignore, mask, retention, other, historyLimit);
  }

  /**
   * Returns this target without its queries, if it watches tables too. A target with only queries
   * keeps them, since an empty one would mean all tables.
   */
  public Target tablesOnly() {
    return watchesTables() ? withQueries(List.of()) : this;
  }

  /** Tells whether any table is watched. None is if there are queries and no list of tables. */
  public boolean watchesTables() {
    return queries.isEmpty() || !tables.entries().isEmpty();
  }
}
