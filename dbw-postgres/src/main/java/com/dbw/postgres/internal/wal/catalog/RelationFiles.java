package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Database;
import com.dbw.Table;
import com.dbw.TableDefinition;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps the relation files that WAL records name to the tables that had them at the time. TRUNCATE
 * and rewrites such as VACUUM FULL give a table a new file.
 */
public final class RelationFiles {
  /** Lower OIDs and file numbers are the server's own. */
  static final long FIRST_USER_OID = 16_384;

  private final CatalogSnapshot snapshot;
  private final Map<Long, StoredType> types;
  private final NavigableMap<Long, HistoricCatalog> catalogs;
  private final Map<Long, Set<Long>> owners = new HashMap<>();
  private final Map<Long, Long> otherOwners;
  private final Map<Integer, Migration> migrations;
  private final PastNames names;
  private final InheritanceLinks inheritance = new InheritanceLinks();
  private final Map<Long, Set<Long>> toastTables = new HashMap<>();
  private final Map<Long, Integer> creators = new HashMap<>();
  private final Map<Long, Long> truncations = new HashMap<>();
  private final Map<Long, FileOwner> fileOwners = new HashMap<>();
  private final Map<Table, Table> tables = new HashMap<>();

  private record FileOwner(
      long from, long to, @Nullable TupleDescriptor descriptor, boolean isKnown) {}

  /**
   * Takes up some rows of the catalog, and those of the edits.
   *
   * @param otherOwners the OID for each file whose relation is not among the rows. Such a table's
   *     tuples can be decoded, but it has no {@link #names}
   */
  RelationFiles(
      CatalogSnapshot snapshot,
      List<CatalogRow> rows,
      Map<Long, Long> otherOwners,
      List<Edit> edits,
      Map<Integer, Migration> migrations,
      NavigableMap<Long, HistoricCatalog> catalogs) {
    this.snapshot = snapshot;
    this.types = snapshot.typesByOid();
    this.otherOwners = otherOwners;
    this.migrations = migrations;
    this.catalogs = catalogs;
    this.names = new PastNames(oid -> name(oid, Long.MAX_VALUE));
    for (CatalogRow catalogRow : rows) {
      register(catalogRow, catalogs.firstKey());
      register(catalogRow, Long.MAX_VALUE);
    }
    for (Edit edit : edits) {
      register(edit.before(), edit.lsn() - 1);
      register(edit.after(), edit.lsn());
      CatalogRow deleted = edit.after() == null ? edit.before() : null;
      if (deleted != null
          && deleted.table() == SystemCatalog.PG_INHERITS
          && name(deleted.id(), Long.MAX_VALUE).isPresent()) {
        inheritance.endLink(deleted);
      }
      if (PastNames.renamesOthers(edit)) {
        for (long oid : names.oids()) {
          register(catalog(edit.lsn()).relation(oid, edit.lsn()), edit.lsn());
        }
      }
    }

    edits.forEach(this::registerNewFile);
    inheritance.forEachAncestor(names::addRelated);
  }

  public PastNames names() {
    return names;
  }

  /** Implements {@link com.dbw.spi.LogMining.Survey#ancestors}. */
  public Map<TableName, List<TableName>> ancestors(boolean formerToo) {
    return inheritance.ancestorsByName(formerToo);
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

  /** Returns the new files of the tables that a transaction truncated, by position and in order. */
  public Map<Long, Long> truncations(int xid) {
    NavigableMap<Long, Long> own = new TreeMap<>();
    for (Migration.Step step : Objects.requireNonNull(migrations.get(xid)).steps()) {
      Long file = truncations.get(step.edit().lsn());
      if (file != null) {
        own.put(step.edit().lsn(), file);
      }
    }
    return own;
  }

  /** Tells whether a position is among the {@link #truncations}. */
  public boolean isTruncation(long lsn) {
    return truncations.containsKey(lsn);
  }

  /**
   * Returns the transaction or subtransaction that gave a table this file, or 0. Truncating it
   * again before the commit keeps the file.
   */
  public int creator(long file) {
    return creators.getOrDefault(file, 0);
  }

  /** Tells whether the catalog as a whole cannot be followed from a position to the dictionary. */
  public boolean hasUnreadChange(long lsn) {
    return catalog(lsn).hasUnreadChange(HistoricCatalog.UnreadChange.ANY, lsn);
  }

  /** Tells whether a file belonged to a known relation at a position. */
  public boolean isKnown(long file, long lsn) {
    return fileOwner(file, lsn).isKnown;
  }

  /** Returns the table that had a file at a position, unless it is none whose rows are shown. */
  public @Nullable TupleDescriptor descriptor(long file, long lsn) {
    return fileOwner(file, lsn).descriptor;
  }

  /** Returns the file that a relation had at a position, or 0. */
  public long file(long oid, long lsn) {
    CatalogRow relation = catalog(lsn).relation(oid, lsn);
    return relation == null ? 0 : snapshot.file(relation);
  }

  /** Returns a finder for the schema changes of the chosen tables. */
  public SchemaChangeFinder schemaChanges(Database database, LogTables choice) {
    return new SchemaChangeFinder(database, this, migrations, names.chosen(choice));
  }

  /** Returns one of the user's tables as it was at a position, if it was there. */
  Optional<TableDefinition> definition(long oid, long lsn) {
    HistoricCatalog catalog = catalog(lsn);
    ColumnDecoders decoders = new ColumnDecoders(types, catalog, lsn);
    return Optional.ofNullable(catalog.relation(oid, lsn))
        .filter(relation -> isUserTable(relation, lsn))
        .map(relation -> TableDefinitions.of(catalog, decoders, relation, lsn));
  }

  /** Returns the partitioned table of a partition, and any other OID as it is. */
  long rootOf(long oid, long lsn) {
    CatalogRow relation = catalog(lsn).relation(oid, lsn);
    return relation == null ? oid : catalog(lsn).root(relation, lsn).id();
  }

  private FileOwner fileOwner(long file, long lsn) {
    FileOwner fileOwner = fileOwners.get(file);
    if (fileOwner == null || lsn < fileOwner.from || lsn >= fileOwner.to) {
      HistoricCatalog catalog = catalog(lsn);
      CatalogRow owner = owner(file, lsn);
      fileOwner =
          new FileOwner(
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
      fileOwners.put(file, fileOwner);
    }
    return fileOwner;
  }

  private Optional<TableName> name(long oid, long lsn) {
    HistoricCatalog catalog = catalog(lsn);
    return Optional.ofNullable(catalog.relation(oid, lsn))
        .map(relation -> catalog.name(catalog.root(relation, lsn), lsn));
  }

  /**
   * Returns the relation that had a file at a position. A rewrite fills a transient table, and then
   * hands its file to the real one. If that step cannot be read, both seem to have the file, and
   * the transient one is taken, so that the copied rows do not show as inserts.
   */
  private @Nullable CatalogRow owner(long file, long lsn) {
    return Stream.concat(
            owners.getOrDefault(file, Set.of()).stream(), Stream.ofNullable(otherOwners.get(file)))
        .map(oid -> catalog(lsn).relation(oid, lsn))
        .filter(relation -> relation != null && snapshot.file(relation) == file)
        .max(Comparator.comparingLong(relation -> relation.number("relrewrite")))
        .orElse(null);
  }

  private HistoricCatalog catalog(long lsn) {
    return Objects.requireNonNullElse(catalogs.floorEntry(lsn), catalogs.firstEntry()).getValue();
  }

  private boolean isShown(CatalogRow relation, long lsn) {
    return relation.text("relpersistence").equals("p") && isUserTable(relation, lsn);
  }

  /** Leaves out the server's tables, dbw's own, and the transient table of a rewrite. */
  private boolean isUserTable(CatalogRow relation, long lsn) {
    HistoricCatalog catalog = catalog(lsn);
    return relation.id() >= FIRST_USER_OID
        && (relation.text("relkind").equals("r") || relation.text("relkind").equals("p"))
        && relation.number("relrewrite") == 0
        && !isDbwTable(catalog.name(relation, lsn))
        && !snapshot.copies().contains(relation.id())
        && !snapshot.copies().contains(catalog.root(relation, lsn).id())
        && !ResultTable.matches(
            catalog.attributes(relation.id(), lsn).stream()
                .map(each -> each.text("attname"))
                .toList());
  }

  /** A role named dbw may keep its own tables in that schema. */
  private static boolean isDbwTable(TableName table) {
    return "dbw".equals(table.schema()) && table.name().startsWith("dbw_");
  }

  private void register(@Nullable CatalogRow catalogRow, long lsn) {
    if (catalogRow != null && catalogRow.table() == SystemCatalog.PG_INHERITS) {
      inheritance.addLink(catalogRow);
      // The table may have become a partition, and so have got its root's name.
      register(catalog(lsn).relation(catalogRow.id(), lsn), lsn);
    } else if (catalogRow != null && catalogRow.table() == SystemCatalog.PG_ATTRIBUTE) {
      names.addColumn(catalogRow);
    } else if (catalogRow != null && catalogRow.table() == SystemCatalog.PG_CLASS) {
      add(owners, snapshot.file(catalogRow), catalogRow.id());
      add(toastTables, catalogRow.id(), catalogRow.number("reltoastrelid"));
      // CREATE TABLE writes pg_attribute after pg_class, so only the end of the WAL tells whether
      // this is a table that --into made.
      if (isUserTable(catalogRow, lsn) && isUserTable(catalogRow, Long.MAX_VALUE)) {
        HistoricCatalog catalog = catalog(lsn);
        names.addTable(catalogRow, catalog.name(catalog.root(catalogRow, lsn), lsn));
        catalog
            .ancestry(catalogRow, lsn)
            .forEach(each -> names.addRelated(catalogRow.id(), catalog.name(each, lsn)));
        if (catalogRow.text("relkind").equals("r") && !catalogRow.is("relispartition")) {
          inheritance.addName(catalogRow.id(), catalog.name(catalogRow, lsn));
        }
      }
    }
  }

  /** Below wal_level=logical, all that tells of a TRUNCATE is a new file that no rewrite filled. */
  private void registerNewFile(Edit edit) {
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
