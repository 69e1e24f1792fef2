package com.dbw.postgres.wal;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.internal.mask.Columns;
import com.dbw.postgres.wal.catalog.CatalogHistory;
import com.dbw.postgres.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.wal.catalog.PastCatalog;
import com.dbw.postgres.wal.catalog.RelationFiles;
import com.dbw.postgres.wal.heap.Heap;
import com.dbw.postgres.wal.log.Commit;
import com.dbw.postgres.wal.log.Segments;
import com.dbw.postgres.wal.log.WalRecord;
import com.dbw.spi.AuditSource;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogRange;
import com.dbw.spi.LogTables;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** The first reading: which transactions of a range committed, and how the catalog changed. */
final class WalSurvey implements LogMining.Survey {
  private final Segments segments;
  private final CatalogSnapshot snapshot;
  private final RangeCommits commits;
  private final WalReach reach;
  private final RelationFiles relations;
  private final Set<TableName> tables;
  private final List<WalSource> sources = new ArrayList<>();

  WalSurvey(Segments segments, WalDictionary dictionary, LogRange asked, DoubleConsumer progress) {
    this.segments = segments;
    this.snapshot = dictionary.snapshot();
    if (segments.system() != snapshot.system() || segments.major() != snapshot.major()) {
      throw new UsageException(
          ("The dictionary is from another server (PostgreSQL %d, system %d) than the WAL (PostgreSQL %d, system %d)."
                  + " Take it from the server that wrote the WAL, or from a physical copy of that.")
              .formatted(snapshot.major(), snapshot.system(), segments.major(), segments.system()));
    }
    this.commits = new RangeCommits(dictionary, asked);
    Walk walk = new Walk(segments, progress);
    CatalogHistory history = new CatalogHistory(snapshot);
    try (Heap heap = new Heap(snapshot.database(), history)) {
      walk.run(new Reading(history, heap));
    }
    if (walk.stretches().isEmpty()) {
      throw new DbwException(
          walk.gaps().isEmpty()
              ? "The WAL holds no whole record. Add more segments."
              : walk.gaps().get(0).message());
    }
    NavigableMap<Long, PastCatalog> catalogs = new TreeMap<>();
    for (WalStretch stretch : walk.stretches()) {
      // A frozen row keeps its writer, which a wraparound may make look like one of the future.
      IntPredicate isUnseen =
          xid -> Xids.precedes(xid, (int) snapshot.nextXid()) && stretch.mayPrecede(xid);
      catalogs.put(stretch.start(), history.catalog(stretch.start(), stretch.end(), isUnseen));
    }
    this.reach = new WalReach(segments, walk, dictionary, commits);
    this.relations = history.relations(catalogs);
    this.tables = relations.names().tables();
  }

  @Override
  public Set<TableName> tables() {
    return tables;
  }

  @Override
  public List<String> otherNames(BiPredicate<TableName, String> test) {
    return relations.names().otherNames(test);
  }

  @Override
  public Columns columns() {
    return new Columns(relations.names().columns());
  }

  @Override
  public String extent() {
    return reach.extent();
  }

  @Override
  public boolean isDamaged() {
    return reach.isDamaged();
  }

  @Override
  public boolean hasGapWithin() {
    return reach.hasGapWithin();
  }

  @Override
  public long unattributed() {
    return reach.unattributed();
  }

  @Override
  public Predicate<TableName> complete(LogTables choice) {
    return relations.names().complete(choice);
  }

  @Override
  public AuditSource source(LogTables choice, DoubleConsumer progress) {
    WalSource source =
        new WalSource(segments, snapshot.database(), commits, reach, relations, choice, progress);
    sources.add(source);
    return source;
  }

  void close() {
    sources.forEach(WalSource::close);
    commits.close();
  }

  private final class Reading implements Walk.Visitor {
    private final CatalogHistory history;
    private final Heap heap;

    Reading(CatalogHistory history, Heap heap) {
      this.history = history;
      this.heap = heap;
    }

    @Override
    public void commit(long lsn, Commit commit) {
      history.committed(lsn, commit);
      commits.add(lsn, commit);
    }

    @Override
    public void other(WalRecord record) {
      history.read(record);
      heap.read(record);
    }

    @Override
    public void gap() {
      heap.close();
    }
  }
}
