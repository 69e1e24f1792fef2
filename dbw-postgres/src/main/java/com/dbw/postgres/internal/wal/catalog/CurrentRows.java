package com.dbw.postgres.internal.wal.catalog;

import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** The rows of the system catalogs, kept up to date by applying edits to a snapshot's. */
final class CurrentRows {
  private final CatalogSnapshot snapshot;
  private final Map<Long, CatalogRow> byKey = new HashMap<>();
  private final Map<Long, Long> ownersByFile = new HashMap<>();

  /** All rows of pg_inherits, by their values. A table may have several, under one key. */
  private final Map<List<String>, CatalogRow> links = new HashMap<>();

  CurrentRows(CatalogSnapshot snapshot) {
    this.snapshot = snapshot;
    snapshot.facts().forEach(this::add);
  }

  Map<Long, CatalogRow> byKey() {
    return byKey;
  }

  /** Returns the OID of the relation that has each file. */
  Map<Long, Long> ownersByFile() {
    return ownersByFile;
  }

  /** Returns all rows of pg_class and pg_inherits. */
  List<CatalogRow> relationsAndLinks() {
    return Stream.concat(
            byKey.values().stream().filter(row -> row.table() == SystemCatalog.PG_CLASS),
            links.values().stream())
        .toList();
  }

  /** Returns the rows of pg_class for those of some relations that exist. */
  List<CatalogRow> relations(Set<Long> oids) {
    return oids.stream()
        .map(oid -> byKey.get(SystemCatalog.PG_CLASS.key(oid, 0)))
        .filter(Objects::nonNull)
        .toList();
  }

  void apply(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    if (before != null) {
      remove(before);
    }
    if (after != null) {
      add(after);
    }
    if (before != null && after != null && after.table() == SystemCatalog.PG_ENUM) {
      String label = before.text("enumlabel");
      byKey.replaceAll(
          (key, row) ->
              mayHoldLabel(row, label) ? row.with("attmissingval", CatalogRow.UNREAD) : row);
    }
  }

  private void add(CatalogRow row) {
    byKey.put(row.key(), row);
    if (row.table() == SystemCatalog.PG_CLASS) {
      ownersByFile.put(snapshot.file(row), row.id());
    } else if (row.table() == SystemCatalog.PG_INHERITS) {
      links.put(row.values(), row);
    }
  }

  private void remove(CatalogRow row) {
    byKey.remove(row.key());
    if (row.table() == SystemCatalog.PG_CLASS) {
      ownersByFile.remove(snapshot.file(row), row.id()); // a rewrite may have handed it on already
    } else if (row.table() == SystemCatalog.PG_INHERITS) {
      links.remove(row.values());
    }
  }

  /** The snapshot has a column's default as text, in which a label may also be quoted. */
  private static boolean mayHoldLabel(CatalogRow row, String label) {
    if (row.table() != SystemCatalog.PG_ATTRIBUTE
        || row.number("atttypid") < RelationFiles.FIRST_USER_OID) {
      return false;
    }
    String text = row.text("attmissingval");
    return text.startsWith("{") && (text.contains(label) || text.contains("\\"));
  }
}
