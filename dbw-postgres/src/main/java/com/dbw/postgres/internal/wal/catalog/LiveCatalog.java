package com.dbw.postgres.internal.wal.catalog;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * The catalog at the position that a live reader has reached: a snapshot, and the edits of each
 * transaction that commits. Only the latest migration's edits are kept apart, for its own rows.
 * Another transaction's rows cannot straddle it, since altering a table locks out its writers.
 *
 * <p>The reader starts before the snapshot, and so meets edits that the snapshot has already. Made
 * again in order, they lead to the same rows.
 */
public final class LiveCatalog implements AutoCloseable {
  private final Link link;
  private final CatalogDecoder decoder;
  private final HeapDecoder heap;
  private final ToolRelations tools = new ToolRelations();

  /** As they were before the latest migration. */
  private final Map<RowKey, CatalogRow> rows = new LinkedHashMap<>();

  /** Of the files that do not hold rows of the user's tables. */
  private final Map<Long, Use> uses = new HashMap<>();

  private CatalogSnapshot snapshot;
  private Map<Integer, Migration> latest = Map.of();
  private RelationFiles relations;
  private SchemaChangeFinder schemaChanges;
  private boolean isStale;
  private boolean mayLackTypes;
  private long lastFile = -1;
  private Use lastUse = Use.NONE;

  /** A table has a row in pg_inherits for each of its parents. */
  private record RowKey(long key, long parent) {
    static RowKey of(CatalogRow row) {
      return new RowKey(
          row.key(), row.table() == SystemCatalog.PG_INHERITS ? row.number("inhparent") : 0);
    }
  }

  public LiveCatalog(Link link, CatalogSnapshot snapshot) {
    this.link = link;
    this.snapshot = snapshot;
    this.decoder = new CatalogDecoder(snapshot, row -> false, this::noteFile);
    this.heap = new HeapDecoder(snapshot.database(), decoder);
    this.relations = relations(snapshot, Map.of());
    this.schemaChanges = relations.schemaChanges(link.database(), LogTables.ALL);
    tools.read(link);
    for (CatalogRow row : snapshot.facts()) {
      rows.put(RowKey.of(row), row);
      if (row.table() == SystemCatalog.PG_CLASS) {
        noteFile(row);
      }
    }
  }

  public LogStream.Tables tables() {
    return relations.tables(tools::contains);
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
      edits(latest).forEach(this::apply);
      latest = Map.of(commit.xid(), new Migration(lsn, commit.at(), writes.steps()));
      isStale = true;
      mayLackTypes |= edits(latest).stream().anyMatch(LiveCatalog::mayBringType);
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
    if (mayLackTypes) {
      Optional<CatalogSnapshot> newer = snapshot.withTypesAfter(link, transaction);
      if (newer.isEmpty()) {
        return false;
      }
      snapshot = newer.get();
      tools.read(link);
      mayLackTypes = false;
    }
    snapshot = snapshot.with(List.copyOf(rows.values()));
    relations = relations(snapshot, latest);
    schemaChanges = relations.schemaChanges(link.database(), LogTables.ALL);
    isStale = false;
    return true;
  }

  @Override
  public void close() {
    heap.close();
  }

  private static RelationFiles relations(
      CatalogSnapshot snapshot, Map<Integer, Migration> migrations) {
    List<Edit> edits = edits(migrations);
    return new RelationFiles(
        snapshot,
        edits,
        migrations,
        new TreeMap<>(Map.of(0L, HistoricCatalog.of(snapshot, edits))));
  }

  private static List<Edit> edits(Map<Integer, Migration> migrations) {
    return migrations.values().stream()
        .flatMap(migration -> migration.steps().stream())
        .map(Step::edit)
        .toList();
  }

  /** A new table's columns count too, since it may be one that a copy fills, or a tool's. */
  private static boolean mayBringType(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    return after != null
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

  private void apply(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    if (before != null) {
      rows.remove(RowKey.of(before));
    }
    if (after != null) {
      rows.put(RowKey.of(after), after);
    }
    if (before != null && after != null && after.table() == SystemCatalog.PG_ENUM) {
      rows.replaceAll(
          (key, row) ->
              mayHoldLabel(row, before.text("enumlabel"))
                  ? row.with("attmissingval", CatalogRow.UNREAD)
                  : row);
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
