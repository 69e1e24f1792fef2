package com.dbw;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source knows of a table's definition at one moment. What it does not know is null, and is
 * not compared.
 *
 * @param id as in {@link Table#id()}. A table that is dropped and created again has another
 * @param partitionOf the partitioned table, if this is one of its partitions
 */
public record TableDefinition(
    String id,
    TableName name,
    @Nullable TableName partitionOf,
    @Nullable List<ColumnDefinition> columns,
    @Nullable List<Part> constraints,
    @Nullable List<Part> indexes) {

  public TableDefinition {
    columns = columns == null ? null : List.copyOf(columns);
    constraints = constraints == null ? null : List.copyOf(constraints);
    indexes = indexes == null ? null : List.copyOf(indexes);
  }

  /**
   * A column.
   *
   * @param id as in {@link Column#id()}. Where it is 0, columns are matched by name
   * @param defaultClause where its value comes from if none is given, such as {@code default false}
   *     or {@code generated always as identity}; empty if from nowhere
   */
  public record ColumnDefinition(
      int id,
      String name,
      String type,
      @Nullable Boolean notNull,
      @Nullable String defaultClause) {}

  /**
   * A constraint or an index.
   *
   * @param id stays the same while it means the same, also when it or something that its definition
   *     names is renamed; empty if the source has none. Then parts are matched by name
   * @param definition such as {@code UNIQUE (email)}
   * @param mayHoldValues whether the definition has an expression, as that of a check has
   */
  public record Part(String id, String name, String definition, boolean mayHoldValues) {}

  /** Returns as much of a definition as a changed row's table gives: columns and types. */
  public static TableDefinition of(Table table) {
    List<ColumnDefinition> columns =
        table.columns().stream()
            .map(each -> new ColumnDefinition(each.id(), each.name(), each.type(), null, null))
            .toList();
    return new TableDefinition(table.id(), table.name(), table.partitionOf(), columns, null, null);
  }

  /** Returns the table as filters and masks need it: with names and ids, and without a key. */
  public Table table() {
    List<ColumnDefinition> known = columns == null ? List.of() : columns;
    List<Column> plain =
        known.stream()
            .map(each -> new Column(each.name, each.type, Column.Kind.TEXT, each.id))
            .toList();
    return new Table(id, name, plain, List.of(), partitionOf);
  }
}
