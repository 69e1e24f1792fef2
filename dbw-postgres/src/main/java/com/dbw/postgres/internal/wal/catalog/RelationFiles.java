package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot.StoredType;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.store.ResultTable;
import com.dbw.spi.LogTables;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Which table each of the log's files belonged to, and when. */
public final class RelationFiles {
  /** Lower OIDs and file numbers are the server's own. */
  static final long FIRST_USER_OID = 16_384;

  private final CatalogSnapshot snapshot;
  private final Map<Long, StoredType> types;
  private final NavigableMap<Long, HistoricCatalog> catalogs;
  private final Map<Long, Set<Long>> owners = new HashMap<>();
  private final PastNames names;
  private final TableInheritance inheritance = new TableInheritance();
  private final Map<Long, Set<Long>> toastTables = new HashMap<>();
  private final Map<Long, Integer> creators = new HashMap<>();
  private final NavigableMap<Long, Long> truncations = new TreeMap<>();
  private final Map<Long, Cached> shapes = new HashMap<>();
  private final Map<Table, Table> tables = new HashMap<>();

  private record Cached(long from, long to, @Nullable TupleDescriptor shape, boolean isKnown) {}

  RelationFiles(
      CatalogSnapshot snapshot,
      Map<Long, StoredType> types,
      List<Edit> edits,
      NavigableMap<Long, HistoricCatalog> catalogs) {
    this.snapshot = snapshot;
    this.types = types;
    this.catalogs = catalogs;
    this.names = new PastNames(oid -> name(oid, Long.MAX_VALUE));
    for (CatalogRow fact : snapshot.facts()) {
      note(fact, catalogs.firstKey());
      note(fact, Long.MAX_VALUE);
    }
    for (Edit edit : edits) {
      note(edit.before(), edit.lsn() - 1);
      note(edit.after(), edit.lsn());
      CatalogRow deleted = edit.after() == null ? edit.before() : null;
      if (deleted != null
          && deleted.table() == SystemCatalog.PG_INHERITS
          && name(deleted.id(), Long.MAX_VALUE).isPresent()) {
        inheritance.endLink(deleted);
      }
      if (PastNames.renamesOthers(edit)) {
        for (long oid : names.oids()) {
          note(catalog(edit.lsn()).relation(oid, edit.lsn()), edit.lsn());
        }
      }
    }

    edits.forEach(this::noteNewFile);
    inheritance.forEachAncestor(names::addRelated);
  }

  public PastNames names() {
    return names;
  }

  /** Returns a choice in which a table's name also covers the tables that inherit from it. */
  public LogTables withDescendants(LogTables choice) {
    return inheritance.widen(choice);
  }

  /** Returns the use of each file that is known, given which tables are wanted. */
  public Map<Long, HeapDecoder.Use> uses(LogTables choice) {
    Set<Long> rows = names.chosen(choice);
    Set<Long> toasts = new HashSet<>();
    rows.forEach(oid -> toasts.addAll(toastTables.getOrDefault(oid, Set.of())));
    Map<Long, HeapDecoder.Use> uses = new HashMap<>();
    owners.forEach(
        (file, oids) ->
            uses.put(
                file,
                oids.stream().anyMatch(rows::contains)
                    ? HeapDecoder.Use.ROWS
                    : oids.stream().anyMatch(toasts::contains)
                        ? HeapDecoder.Use.TOAST
                        : HeapDecoder.Use.NONE));
    return uses;
  }

  /** Tells whether a file is one of those with which a database starts. */
  public static boolean isSystemFile(long file) {
    return (file & 0xFFFFFFFFL) < FIRST_USER_OID;
  }

  /** Returns the new files of truncated tables, by the position at which each took over. */
  public NavigableMap<Long, Long> truncations() {
    return truncations;
  }

  /**
   * Returns the transaction or subtransaction that gave a table this file, or 0. Truncating it
   * again before the commit keeps the file.
   */
  public int creator(long file) {
    return creators.getOrDefault(file, 0);
  }

  /** Tells whether the catalog as a whole cannot be followed from a position to the dictionary. */
  public boolean isBlurred(long lsn) {
    return catalog(lsn).isBlurred(HistoricCatalog.Blur.ANY, lsn);
  }

  /** Tells whether a file belonged to a known relation at a position. */
  public boolean isKnown(long file, long lsn) {
    return cached(file, lsn).isKnown;
  }

  /** Returns the table that had a file at a position, unless it is none whose rows are shown. */
  public @Nullable TupleDescriptor shape(long file, long lsn) {
    return cached(file, lsn).shape;
  }

  /** Returns the file that a relation had at a position, or 0. */
  public long file(long oid, long lsn) {
    CatalogRow relation = catalog(lsn).relation(oid, lsn);
    return relation == null ? 0 : snapshot.file(relation);
  }

  private Cached cached(long file, long lsn) {
    Cached cached = shapes.get(file);
    if (cached == null || lsn < cached.from || lsn >= cached.to) {
      HistoricCatalog catalog = catalog(lsn);
      CatalogRow owner = owner(file, lsn);
      cached =
          new Cached(
              Math.max(
                  catalog.editAtOrBefore(lsn),
                  Objects.requireNonNullElse(catalogs.floorKey(lsn), 0L)),
              Math.min(
                  catalog.editAfter(lsn),
                  Objects.requireNonNullElse(catalogs.higherKey(lsn), Long.MAX_VALUE)),
              owner != null && isShown(owner, lsn)
                  ? new TupleDescriptor(
                      catalog,
                      new ColumnDecoders(types, catalog, lsn),
                      owner,
                      lsn,
                      table -> tables.computeIfAbsent(table, same -> same))
                  : null,
              owner != null);
      shapes.put(file, cached);
    }
    return cached;
  }

  private Optional<TableName> name(long oid, long lsn) {
    HistoricCatalog catalog = catalog(lsn);
    return Optional.ofNullable(catalog.relation(oid, lsn))
        .map(relation -> catalog.name(catalog.root(relation, lsn), lsn));
  }

  /**
   * If the end of a rewrite cannot be read, the real table seems to have had the file all along.
   */
  private @Nullable CatalogRow owner(long file, long lsn) {
    return owners.getOrDefault(file, Set.of()).stream()
        .map(oid -> catalog(lsn).relation(oid, lsn))
        .filter(relation -> relation != null && snapshot.file(relation) == file)
        .max(Comparator.comparingLong(relation -> relation.number("relrewrite")))
        .orElse(null);
  }

  private HistoricCatalog catalog(long lsn) {
    return Objects.requireNonNullElse(catalogs.floorEntry(lsn), catalogs.firstEntry()).getValue();
  }

  private boolean isShown(CatalogRow relation, long lsn) {
    return relation.text("relpersistence").equals("p") && isUsers(relation, lsn);
  }

  /** A rewrite fills a table of its own, whose file the real one then takes over. */
  private boolean isUsers(CatalogRow relation, long lsn) {
    HistoricCatalog catalog = catalog(lsn);
    return relation.id() >= FIRST_USER_OID
        && (relation.text("relkind").equals("r") || relation.text("relkind").equals("p"))
        && relation.number("relrewrite") == 0
        && !isOwn(catalog.name(relation, lsn))
        && !snapshot.copies().contains(relation.id())
        && !snapshot.copies().contains(catalog.root(relation, lsn).id())
        && !ResultTable.isOne(
            catalog.attributes(relation.id(), lsn).stream()
                .map(each -> each.text("attname"))
                .toList());
  }

  /** A role named dbw may keep its own tables in that schema. */
  private static boolean isOwn(TableName table) {
    return "dbw".equals(table.schema()) && table.name().startsWith("dbw_");
  }

  private void note(@Nullable CatalogRow fact, long lsn) {
    if (fact != null && fact.table() == SystemCatalog.PG_INHERITS) {
      inheritance.addLink(fact);
      // The table may have become a partition, and so have got its root's name.
      note(catalog(lsn).relation(fact.id(), lsn), lsn);
    } else if (fact != null && fact.table() == SystemCatalog.PG_ATTRIBUTE) {
      names.addColumn(fact);
    } else if (fact != null && fact.table() == SystemCatalog.PG_CLASS) {
      add(owners, snapshot.file(fact), fact.id());
      add(toastTables, fact.id(), fact.number("reltoastrelid"));
      // A new table's columns follow its row, so they are looked for later on too.
      if (isUsers(fact, lsn) && isUsers(fact, Long.MAX_VALUE)) {
        HistoricCatalog catalog = catalog(lsn);
        names.addTable(fact, catalog.name(catalog.root(fact, lsn), lsn));
        catalog
            .line(fact, lsn)
            .forEach(each -> names.addRelated(fact.id(), catalog.name(each, lsn)));
        if (fact.text("relkind").equals("r") && !fact.is("relispartition")) {
          inheritance.addName(fact.id(), catalog.name(fact, lsn));
        }
      }
    }
  }

  /** Below wal_level=logical, all that tells of a TRUNCATE is a new file that no rewrite filled. */
  private void noteNewFile(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    if (after == null || after.table() != SystemCatalog.PG_CLASS) {
      return;
    }
    long file = snapshot.file(after);
    if (before == null || snapshot.file(before) != file) {
      creators.put(file, edit.xid());
      if (before != null
          && before.number("reltablespace") == after.number("reltablespace")
          && after.number("relrewrite") == 0
          && owner(file, edit.lsn() - 1) == null) {
        truncations.put(edit.lsn(), file);
      }
    }
  }

  static <T> void add(Map<Long, Set<T>> sets, long key, T item) {
    sets.computeIfAbsent(key, any -> new HashSet<>()).add(item);
  }
}
