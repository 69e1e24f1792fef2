package com.dbw.postgres.internal.wal.catalog;

import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.UnreadChange;
import com.dbw.postgres.internal.wal.catalog.Migration.Step;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.WalRecord;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Collects the committed changes to the system catalogs, which the WAL holds like those of any
 * table. With them, {@link HistoricCatalog} winds a dictionary back or forward.
 */
public final class CatalogHistory {
  private final CatalogSnapshot snapshot;

  private final Map<Long, CatalogRow> saved;
  private final CatalogDecoder decoder;
  private final Map<Integer, Migration> migrations = new LinkedHashMap<>();

  private final List<Edit> edits = new ArrayList<>();
  private final List<UnreadChange> unreadChanges = new ArrayList<>();
  private final Map<SystemCatalog, UnreadChange> rewrites = new EnumMap<>(SystemCatalog.class);

  public CatalogHistory(CatalogSnapshot snapshot) {
    this.snapshot = snapshot;
    this.saved = snapshot.rowsByKey();
    this.decoder = new CatalogDecoder(snapshot, this::isSaved, relation -> {});
  }

  /** Returns what takes the changed tuples. */
  public HeapDecoder.Listener decoder() {
    return decoder;
  }

  /**
   * Notes a record that gives a catalog a new file, or moves the database. Changes to the catalog
   * in its earlier file were not followed, since that file's number is not known.
   */
  public void read(WalRecord record) {
    if (record.manager() == WalRecord.STORAGE) {
      long file = record.createdFile(snapshot.database());
      SystemCatalog catalog = decoder.catalogIn(file);
      if (catalog != null && !RelationFiles.isSystemFile(file)) {
        UnreadChange rewrite = new UnreadChange(record.lsn(), UnreadChange.ANY);
        unreadChanges.add(rewrite);
        rewrites.put(catalog, rewrite);
      }
    } else if (record.isDatabaseOperation(snapshot.database())) {
      unreadChanges.add(new UnreadChange(record.lsn(), UnreadChange.ANY));
    }
  }

  /** Keeps the catalog changes of a transaction that has committed. */
  public void committed(long lsn, CommitRecord commit) {
    if (commit.dropped().length > 0) {
      LongStream.of(commit.droppedIn(snapshot.database())).forEach(file -> dropped(lsn, file));
    }
    CatalogDecoder.Writes writes = decoder.remove(commit);
    for (UnreadChange unread : writes.unread()) {
      unreadChanges.add(unread);
      IntStream.of(commit.altered())
          .distinct()
          .forEach(
              oid ->
                  unreadChanges.add(new UnreadChange(unread.lsn(), Integer.toUnsignedLong(oid))));
    }
    if (!writes.steps().isEmpty()) {
      writes.steps().stream().map(Step::edit).filter(decoder::isNeeded).forEach(edits::add);
      migrations.put(commit.xid(), new Migration(lsn, commit.at(), writes.steps()));
    }
  }

  /**
   * Returns the catalog of a span of the log.
   *
   * @param mayBeLater tells whether a transaction may have changed the catalog after the span
   */
  public HistoricCatalog catalog(long start, long end, IntPredicate mayBeLater) {
    long from = Math.min(start, snapshot.position());
    List<Edit> own =
        edits.stream()
            .filter(edit -> edit.lsn() >= from && edit.lsn() < Math.max(end, snapshot.position()))
            .toList();
    return new HistoricCatalog(snapshot, saved, start, end, own, unreadChanges, mayBeLater);
  }

  /** Returns the relations, given each span's catalog by its start. */
  public RelationFiles relations(NavigableMap<Long, HistoricCatalog> catalogs) {
    return new RelationFiles(snapshot, snapshot.facts(), Map.of(), edits, migrations, catalogs);
  }

  /**
   * Tells whether this is the version of a row that the dictionary has. An edit that wrote it is
   * kept even if it changed no column of interest: it shows that the row's xmin hides no later
   * change.
   */
  private boolean isSaved(CatalogRow catalogRow) {
    CatalogRow last = saved.get(catalogRow.key());
    return last != null && last.writer() == catalogRow.writer();
  }

  /**
   * Notes that a catalog's file was dropped. If that was its original file, and the next one is the
   * dictionary's, both were followed and no change is missing.
   */
  private void dropped(long lsn, long file) {
    SystemCatalog catalog = decoder.catalogIn(file);
    if (catalog != null
        && !(RelationFiles.isSystemFile(file) && unreadChanges.remove(rewrites.get(catalog)))) {
      unreadChanges.add(new UnreadChange(lsn, UnreadChange.ANY));
    }
  }
}
