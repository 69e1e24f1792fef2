package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Table;
import com.dbw.TableDefinition;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.postgres.internal.wal.catalog.Migration.Step;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Use;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.spi.Link;
import com.dbw.spi.LogStream;
import com.dbw.spi.LogTables;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The catalog at the position that a live reader has reached: a snapshot, and the edits of each
 * transaction that commits. Only the latest migration's edits are kept apart, for its own rows.
 * Another transaction's rows cannot straddle it, since altering a table locks out its writers.
 *
 * <p>The reader starts before the snapshot, and so meets edits that the snapshot has already. Made
 * again in order, they lead to the same rows.
 */
public final class LiveCatalog implements AutoCloseable {
  /** Gives 0 if a transaction is not visible yet, as is so for a moment after its commit record. */
  private static final String OLDEST_RUNNING =
      "select case when pg_visible_in_snapshot(?::xid8, s) then pg_snapshot_xmin(s)::text::bigint else 0 end from pg_current_snapshot() s";

  /** By its handler, since another name for the heap is logged as the heap is. */
  private static final String NOT_HEAP =
      """
      select c.oid::bigint from pg_catalog.pg_class c join pg_catalog.pg_am a on a.oid = c.relam
      where relkind = 'r' and amhandler <> 'pg_catalog.heap_tableam_handler'::regproc
      """;

  private final Link link;
  private final CatalogDecoder decoder;
  private final HeapDecoder heap;
  private final ToolRelations tools = new ToolRelations();

  /** As they were before the latest migration. */
  private final CurrentRows rows;

  /** The user's tables by OID, as of the last refresh. */
  private final Map<Long, KnownTable> tables = new HashMap<>();

  /** Of the files that do not hold rows of the user's tables. */
  private final Map<Long, Use> uses = new HashMap<>();

  private CatalogSnapshot snapshot;
  private Map<Integer, Migration> latest = Map.of();
  private RelationFiles relations;
  private SchemaChangeFinder schemaChanges;
  private Set<Long> notHeap = Set.of();
  private boolean isStale;
  private boolean mayLackTypes;

  /** The transactions before this one had ended when the types were last read. */
  private long typesReadUpTo;

  /** The relations that were edited since the last refresh, unless any may be affected. */
  private @Nullable Set<Long> edited;

  private Map<TableName, List<TableName>> ancestors = Map.of();

  private long lastFile = -1;
  private Use lastUse = Use.NONE;

  private record KnownTable(Table table, CatalogRow relation) {}

  public LiveCatalog(Link link, CatalogSnapshot snapshot) {
    this.link = link;
    this.snapshot = snapshot;
    this.decoder = new CatalogDecoder(snapshot, row -> false, this::noteFile);
    this.heap = new HeapDecoder(snapshot.database(), decoder);
    this.rows = new CurrentRows(snapshot);
    snapshot.facts().stream()
        .filter(row -> row.table() == SystemCatalog.PG_CLASS)
        .forEach(this::noteFile);
    classifyTables();
    rebuild();
  }

  /** Returns the user's tables. */
  public LogStream.Tables tables() {
    Map<TableName, String> unseen = new HashMap<>();
    names(row -> notHeap.contains(row.id()))
        .forEach(name -> unseen.put(name, "dbw reads the WAL only of the access method heap"));
    names(LiveCatalog::isUnlogged)
        .forEach(name -> unseen.put(name, "the WAL holds no changes of unlogged tables"));
    return new LogStream.Tables(
        tables.values().stream().map(KnownTable::table).toList(),
        unseen,
        names(tools::contains),
        ancestors);
  }

  /**
   * Returns the tables that a transaction has set to logged or unlogged. It must be the latest to
   * have committed, and the catalog refreshed.
   */
  public List<Table> withNewPersistence(int xid) {
    return !latest.containsKey(xid)
        ? List.of()
        : edits().stream()
            .filter(edit -> edit.before() != null && edit.after() != null)
            .filter(edit -> isUnlogged(edit.before()) != isUnlogged(edit.after()))
            .map(edit -> tables.get(Objects.requireNonNull(edit.after()).id()))
            .filter(Objects::nonNull)
            .map(KnownTable::table)
            .distinct()
            .toList();
  }

  private static boolean isUnlogged(@Nullable CatalogRow row) {
    return row != null
        && row.table() == SystemCatalog.PG_CLASS
        && row.text("relpersistence").equals("u")
        && row.text("relkind").equals("r");
  }

  public RelationFiles relations() {
    return relations;
  }

  public SchemaChangeFinder schemaChanges() {
    return schemaChanges;
  }

  /**
   * Says what a file's records are needed for. One that is not known may hold rows: SET TABLESPACE
   * logs a table's pages before it gives the table their file.
   */
  public Use use(long file) {
    if (file != lastFile) {
      lastFile = file;
      lastUse = RelationFiles.isSystemFile(file) ? Use.NONE : uses.getOrDefault(file, Use.ROWS);
    }
    return lastUse;
  }

  /** Follows any record but a commit, or throws {@link UndecodableException}. */
  public void read(WalRecord record) {
    if (CommitRecord.isAbort(record)) {
      var unused = end(CommitRecord.of(record));
    } else if (record.isRunningTransactions()) {
      int oldest = record.oldestRunningXid();
      decoder.removeIf(xid -> xid - oldest < 0);
    } else if (record.isCheckpoint()) {
      heap.trim(record.redo(), Long.MAX_VALUE);
    } else {
      heap.read(record);
    }
  }

  /** Takes a commit, and tells whether all that it did to the catalog could be read. */
  public boolean commit(long lsn, CommitRecord commit) {
    CatalogDecoder.Writes writes = end(commit);
    if (!writes.steps().isEmpty()) {
      edits().forEach(rows::apply);
      latest = Map.of(commit.xid(), new Migration(lsn, commit.at(), writes.steps()));
      isStale = true;
      edits().forEach(this::noteEdit);
    }
    return writes.unread().isEmpty();
  }

  /** Tells whether a migration has committed since the last {@link #refresh}. */
  public boolean isStale() {
    return isStale;
  }

  /**
   * Brings the relations up to a transaction that has just committed. Returns false if it must be
   * called again, since the server does not show that transaction's types yet.
   */
  public boolean refresh(long transaction) {
    if (mayLackTypes && transaction >= typesReadUpTo) {
      long oldestRunning =
          new Sql(link).one(OLDEST_RUNNING, row -> row.getLong(1), Long.toString(transaction));
      if (oldestRunning == 0) {
        return false;
      }
      snapshot = snapshot.withCurrentTypes(link);
      classifyTables();
      typesReadUpTo = oldestRunning;
    }
    rebuild();
    mayLackTypes = false;
    isStale = false;
    return true;
  }

  @Override
  public void close() {
    heap.close();
  }

  /** Asks the server for what the edits do not tell. */
  private void classifyTables() {
    tools.read(link);
    notHeap = Set.copyOf(new Sql(link).list(NOT_HEAP, row -> row.getLong(1)));
  }

  /** Looks only at the edited relations, so that a migration costs no more in a large catalog. */
  private void rebuild() {
    List<Edit> edits = edits();
    HistoricCatalog catalog = HistoricCatalog.of(snapshot, rows.byKey(), edits);
    Set<Long> oids = edited;
    List<CatalogRow> known = oids == null ? rows.relationsAndLinks() : rows.relations(oids);
    relations =
        new RelationFiles(
            snapshot,
            known,
            rows.ownersByFile(),
            edits,
            latest,
            new TreeMap<>(Map.of(0L, catalog)));
    schemaChanges = relations.schemaChanges(link.database(), LogTables.ALL);
    if (oids == null) {
      tables.clear();
      ancestors = relations.ancestors(true);
    } else {
      tables.keySet().removeAll(oids);
    }
    for (long oid : relations.names().oids()) {
      CatalogRow relation = catalog.relation(oid, Long.MAX_VALUE);
      TableDefinition definition = relations.definition(oid, Long.MAX_VALUE).orElse(null);
      if (relation != null && definition != null) {
        tables.put(oid, new KnownTable(definition.table(), relation));
      }
    }
    edited = new HashSet<>();
  }

  private List<Edit> edits() {
    return latest.values().stream()
        .flatMap(migration -> migration.steps().stream())
        .map(Step::edit)
        .toList();
  }

  private Set<TableName> names(Predicate<CatalogRow> test) {
    return tables.values().stream()
        .filter(each -> test.test(each.relation))
        .map(each -> each.table.name())
        .collect(Collectors.toSet());
  }

  private void noteEdit(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    CatalogRow row = Objects.requireNonNull(after != null ? after : before);
    if (row.table() == SystemCatalog.PG_INHERITS || PastNames.renamesOthers(edit)) {
      edited = null;
    } else if (edited != null) {
      edited.add(row.id());
    }
    // A new table's columns count too, since it may be one that a copy fills, or a tool's.
    mayLackTypes |=
        after != null
            && after.table() == SystemCatalog.PG_ATTRIBUTE
            && (before == null || before.number("atttypid") != after.number("atttypid"));
  }

  private CatalogDecoder.Writes end(CommitRecord end) {
    if (end.dropped().length > 0) {
      LongStream.of(end.droppedIn(snapshot.database())).forEach(uses::remove);
      lastFile = -1;
    }
    return decoder.remove(end);
  }

  /** Takes a row of pg_class, which is written before the first tuple in the file that it names. */
  private void noteFile(CatalogRow relation) {
    long original = relation.number("relrewrite");
    // The main catalogs have their files in a map, where a new one is numbered as its relation.
    boolean isMapped = relation.number("relfilenode") == 0;
    long file =
        isMapped ? WalRecord.file(snapshot.tablespace(), relation.id()) : snapshot.file(relation);
    if (original != 0 && original < RelationFiles.FIRST_USER_OID) { // VACUUM FULL of a catalog
      decoder.follow(original, file);
      uses.put(file, Use.NONE);
    } else if (relation.text("relkind").equals("t")) {
      uses.put(file, Use.TOAST);
    } else if (relation.id() < RelationFiles.FIRST_USER_OID) {
      uses.put(file, Use.NONE);
    }
    lastFile = -1;
  }
}
