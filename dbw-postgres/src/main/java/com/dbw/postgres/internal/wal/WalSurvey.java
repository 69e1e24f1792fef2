package com.dbw.postgres.internal.wal;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.postgres.internal.wal.catalog.CatalogHistory;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.log.WalSegments;
import com.dbw.spi.AuditSource;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogMining.ColumnNames;
import com.dbw.spi.LogRange;
import com.dbw.spi.LogTables;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** The first reading: which transactions of a range committed, and how the catalog changed. */
final class WalSurvey implements LogMining.Survey {
  private final WalSegments segments;
  private final CatalogSnapshot snapshot;
  private final SelectedCommits commits;
  private final WalCoverage reach;
  private final RelationFiles relations;
  private final Set<TableName> tables;
  private final List<WalSource> sources = new ArrayList<>();

  WalSurvey(
      WalSegments segments, WalDictionary dictionary, LogRange asked, DoubleConsumer progress) {
    this.segments = segments;
    this.snapshot = dictionary.snapshot();
    if (segments.system() != snapshot.system() || segments.major() != snapshot.major()) {
      throw new UsageException(
          ("The dictionary is from another server (PostgreSQL %d, system %d) than the WAL (PostgreSQL %d, system %d)."
                  + " Take it from the server that wrote the WAL, or from a physical copy of that.")
              .formatted(snapshot.major(), snapshot.system(), segments.major(), segments.system()));
    }
    this.commits = new SelectedCommits(dictionary, asked);
    WalScanner walk = new WalScanner(segments, progress);
    CatalogHistory history = new CatalogHistory(snapshot);
    try (HeapDecoder heap = new HeapDecoder(snapshot.database(), history)) {
      walk.run(new Reading(history, heap));
    }
    if (walk.stretches().isEmpty()) {
      throw new DbwException(
          walk.gaps().isEmpty()
              ? "The WAL holds no whole record. Add more segments."
              : walk.gaps().get(0).message());
    }
    NavigableMap<Long, HistoricCatalog> catalogs = new TreeMap<>();
    for (ContiguousWal stretch : walk.stretches()) {
      // A frozen row keeps its writer, which a wraparound may make look like one of the future.
      IntPredicate isUnseen =
          xid -> XidSet.precedes(xid, (int) snapshot.nextXid()) && stretch.mayPrecede(xid);
      catalogs.put(stretch.start(), history.catalog(stretch.start(), stretch.end(), isUnseen));
    }
    this.reach = new WalCoverage(segments, walk, dictionary, commits);
    this.relations = history.relations(catalogs);
    this.tables = relations.names().tables();
  }

  @Override
  public Set<TableName> tables() {
    return tables;
  }

  @Override
  public List<ColumnNames> columns() {
    return relations.names().columns();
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
    return relations.names().complete(relations.withDescendants(choice));
  }

  @Override
  public AuditSource source(LogTables choice, DoubleConsumer progress) {
    WalSource source =
        new WalSource(
            segments,
            snapshot.database(),
            commits,
            reach,
            relations,
            relations.withDescendants(choice),
            progress);
    sources.add(source);
    return source;
  }

  void close() {
    sources.forEach(WalSource::close);
    commits.close();
  }

  private final class Reading implements WalScanner.Visitor {
    private final CatalogHistory history;
    private final HeapDecoder heap;

    Reading(CatalogHistory history, HeapDecoder heap) {
      this.history = history;
      this.heap = heap;
    }

    @Override
    public void commit(long lsn, CommitRecord commit) {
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
