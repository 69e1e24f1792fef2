package com.dbw.postgres.internal.wal;

import com.dbw.DbwException;
import com.dbw.Notice;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/** The first pass over the WAL: which transactions committed, and how the catalog changed. */
final class WalSurvey implements LogMining.Survey {
  private final WalSegments segments;
  private final CatalogSnapshot snapshot;
  private final SelectedCommits commits;
  private final WalCoverage coverage;
  private final RelationFiles relations;
  private final Set<TableName> tables;
  private final Set<Long> filesWithPages = new HashSet<>();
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
    WalScanner scanner = new WalScanner(segments, progress);
    CatalogHistory history = new CatalogHistory(snapshot);
    try (HeapDecoder heap = new HeapDecoder(snapshot.database(), history.decoder())) {
      scanner.run(new FirstPass(history, heap));
    }
    if (scanner.spans().isEmpty()) {
      throw new DbwException(
          scanner.gaps().isEmpty()
              ? "The WAL holds no whole record. Add more segments."
              : scanner.gaps().get(0).message());
    }
    NavigableMap<Long, HistoricCatalog> catalogs = new TreeMap<>();
    for (WalSpan span : scanner.spans()) {
      // A frozen catalog row keeps its xmin, which after a wraparound can be higher than the
      // dictionary's next id. Such a row is very old, not newer than the span.
      IntPredicate mayBeLater =
          xid -> XidSet.precedes(xid, (int) snapshot.nextXid()) && span.mayCommitLater(xid);
      catalogs.put(span.start(), history.catalog(span.start(), span.end(), mayBeLater));
    }
    this.coverage = new WalCoverage(segments, scanner, dictionary, commits);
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
    return coverage.extent();
  }

  @Override
  public boolean isDamaged() {
    return coverage.isDamaged();
  }

  @Override
  public boolean hasGapWithin() {
    return coverage.hasGapWithin();
  }

  @Override
  public long unattributed() {
    return coverage.unattributed();
  }

  @Override
  public Map<TableName, List<TableName>> ancestors(boolean formerToo) {
    return relations.ancestors(formerToo);
  }

  @Override
  public Predicate<TableName> complete(LogTables choice) {
    return relations.names().complete(choice);
  }

  @Override
  public List<Notice> schemaChanges() {

    return relations
        .schemaChanges(commits.database(), LogTables.ALL)
        .committedFrom(commits.firstCommit());
  }

  @Override
  public AuditSource source(LogTables choice, DoubleConsumer progress) {
    WalSource source =
        new WalSource(
            segments,
            snapshot.database(),
            commits,
            coverage,
            relations,
            filesWithPages,
            choice,
            progress);
    sources.add(source);
    return source;
  }

  void close() {
    sources.forEach(WalSource::close);
  }

  private final class FirstPass implements WalScanner.Visitor {
    private final CatalogHistory history;
    private final HeapDecoder heap;
    private long lastWithPages;

    FirstPass(CatalogHistory history, HeapDecoder heap) {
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
      if (HeapDecoder.changesRows(record, snapshot.database())
          && record.block(0).file() != lastWithPages
          && HeapDecoder.needsPage(record)) {
        lastWithPages = record.block(0).file();
        filesWithPages.add(lastWithPages);
      }
    }

    @Override
    public void gap() {
      heap.close();
    }
  }
}
