package com.dbw.postgres.internal.wal.catalog;

import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.TableDefinition.Part;
import com.dbw.TableName;
import java.util.List;
import java.util.stream.Collectors;

/** Describes a table by what mining follows of the catalog: names, types and the primary key. */
final class TableDefinitions {
  private TableDefinitions() {}

  static TableDefinition of(
      HistoricCatalog catalog, ColumnDecoders decoders, CatalogRow relation, long lsn) {
    String id = Long.toString(relation.id());
    TableName name = catalog.name(relation, lsn);
    CatalogRow root = catalog.root(relation, lsn);
    TableName partitionOf = root.id() == relation.id() ? null : catalog.name(root, lsn);
    if (catalog.hasUnreadChange(relation.id(), lsn)) {
      return new TableDefinition(id, name, partitionOf, null, null, null);
    }
    List<CatalogRow> attributes =
        catalog.attributes(relation.id(), lsn).stream()
            .filter(each -> !each.is("attisdropped") && !catalog.isOnlyKnownFromAfter(each))
            .toList();
    List<ColumnDefinition> columns =
        attributes.stream()
            .map(
                each ->
                    new ColumnDefinition(
                        (int) each.number("attnum"),
                        each.text("attname"),
                        decoders.typeName(each),
                        null,
                        null))
            .toList();
    CatalogRow index = catalog.at(SystemCatalog.PG_INDEX, relation.id(), 0, lsn);
    List<Part> constraints = List.of();
    if (index != null && !catalog.isOnlyKnownFromAfter(index)) {
      String key =
          TupleDescriptor.key(index, attributes).stream()
              .map(position -> columns.get(position).name())
              .collect(Collectors.joining(", ", "(", ")"));
      constraints = List.of(new Part(index.text("indkey"), "PRIMARY KEY", key, false));
    }
    return new TableDefinition(
        id, name, partitionOf, columns, partitionOf == null ? constraints : null, null);
  }
}
