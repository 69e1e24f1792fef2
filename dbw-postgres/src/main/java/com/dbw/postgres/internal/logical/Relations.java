package com.dbw.postgres.internal.logical;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.cache.BoundedCache;
import com.dbw.postgres.internal.catalog.Catalog;
import com.dbw.postgres.internal.catalog.Relation;
import com.dbw.postgres.internal.catalog.Relation.Attribute;
import com.dbw.postgres.internal.catalog.TypeNames;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.SqlValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Completes pgoutput's description of a table, which has the names as of the change but no primary
 * key, no partition root and, before PostgreSQL 18, no generated columns.
 */
final class Relations {
  private final Sql sql;
  private final TypeNames typeNames = new TypeNames();

  /** By the OID of a table or partition: the table that its rows show under, as last read. */
  private final Map<String, Relation> roots = new ConcurrentHashMap<>();

  private final BoundedCache<Table, Table> instances = new BoundedCache<>();

  /** A column as it is sent. */
  record Field(String name, int type, boolean identifies) {}

  /**
   * How the rows of a table or partition are shown.
   *
   * @param positions where each field goes among the table's columns
   */
  record Layout(
      String id, TableName name, Table table, List<Field> fields, List<Integer> positions) {}

  Relations(Sql sql) {
    this.sql = sql;
  }

  /** Reads a table from the catalog now, since it may be gone when its changes are read. */
  void remember(String id) {
    Catalog catalog = Catalog.readByIds(sql, List.of(id));
    catalog.find(id).ifPresent(relation -> roots.put(id, catalog.root(relation)));
  }

  Layout describe(String id, TableName name, List<Field> fields) {
    Relation earlier = roots.get(id);
    remember(id);
    Relation root = roots.get(id);
    List<Attribute> known = root == null ? List.of() : root.columns();

    Map<String, Integer> types = new LinkedHashMap<>();
    fields.forEach(field -> types.put(field.name, field.type));
    known.stream()
        .filter(column -> !column.generated().isEmpty())
        .forEach(column -> types.putIfAbsent(column.name(), column.typeId()));
    // A migration may have committed since the change. Then the catalog describes other columns.
    Optional<Relation> fitting =
        Stream.of(root, earlier)
            .filter(each -> each != null && Set.copyOf(each.columnNames()).equals(types.keySet()))
            .findFirst();
    // The root's order, from which a partition's own may differ.
    List<String> names = fitting.map(Relation::columnNames).orElse(List.copyOf(types.keySet()));
    List<Column> columns = new ArrayList<>();
    for (String column : names) {
      int type = Objects.requireNonNull(types.get(column));
      int number = fitting.map(each -> each.columns().get(columns.size()).number()).orElse(0);
      String baseType = sql.link().call(connection -> typeNames.baseType(connection, type));
      columns.add(SqlValues.column(column, baseType, number));
    }
    List<Integer> key =
        Stream.of(root, earlier)
            .filter(each -> each != null && names.containsAll(each.key()))
            .findFirst()
            .map(each -> each.key().stream().map(names::indexOf).toList())
            .orElse(List.of());
    Table table =
        root == null || root.id().equals(id)
            ? new Table(id, name, columns, key)
            : new Table(root.id(), root.name(), columns, key);
    return new Layout(
        id,
        name,
        instances.get(table, first -> first),
        fields,
        fields.stream().map(field -> names.indexOf(field.name)).toList());
  }

  /** Returns the OIDs of all partitions that store rows of a partitioned table now. */
  List<String> leaves(String rootId) {
    Catalog catalog = Catalog.readByIds(sql, List.of(rootId));
    Relation root = catalog.find(rootId).orElse(null);
    if (root == null) { // dropped since
      return roots.keySet().stream()
          .filter(id -> Objects.requireNonNull(roots.get(id)).id().equals(rootId))
          .toList();
    }
    return catalog.partitions(root).stream()
        .filter(partition -> partition.kind() != Relation.Kind.PARTITIONED)
        .map(Relation::id)
        .toList();
  }
}
