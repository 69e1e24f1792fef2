package com.dbw.postgres.internal.wal;

import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.catalog.SchemaChangeFinder;
import com.dbw.postgres.internal.wal.catalog.TupleDescriptor;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalReader;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.log.WalSegments;
import com.dbw.spi.AuditSource;
import com.dbw.spi.LogTables;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleConsumer;

/** Mining's second pass over the WAL, which gives out the transactions that the first selected. */
final class WalSource implements AuditSource, TransactionDecoder.Scope {
  private static final int BATCH_RECORDS = 100_000;

  private final WalSegments segments;
  private final long database;
  private final SelectedCommits commits;
  private final WalCoverage coverage;
  private final RelationFiles relations;
  private final WalReader reader;
  private final Map<Long, HeapDecoder.Use> uses;
  private final Set<Long> filesWithPages;
  private final ProgressReporter progressReporter;
  private final Iterator<WalSpan> spans;
  private final SchemaChangeFinder schemaChanges;
  private final EventBatcher events = new EventBatcher();
  private final MiningNotices notices;
  private final TransactionDecoder decoder;
  private WalSpan span;
  private boolean hasEnded;
  private long lastFile = -1;
  private HeapDecoder.Use lastUse = HeapDecoder.Use.NONE;
  private boolean lastNeedsPages;

  /** The transaction of CREATE DATABASE, whose new files come with no change to pg_class. */
  private int createDatabaseXid;

  WalSource(
      WalSegments segments,
      long database,
      SelectedCommits commits,
      WalCoverage coverage,
      RelationFiles relations,
      Set<Long> filesWithPages,
      LogTables choice,
      DoubleConsumer progress) {
    this.segments = segments;
    this.database = database;
    this.commits = commits;
    this.coverage = coverage;
    this.relations = relations;
    this.filesWithPages = filesWithPages;
    this.reader = new WalReader(segments, false);
    this.uses = relations.uses(choice);
    this.schemaChanges = relations.schemaChanges(commits.database(), choice);
    this.notices = new MiningNotices(coverage, relations, events);
    this.decoder = new TransactionDecoder(database, this, events);
    this.spans = coverage.spans().iterator();
    this.span = spans.next();
    this.progressReporter = new ProgressReporter(span.start(), commits.lastCommit(), progress);
    reader.seek(span.start());
    notices.addNoticesUpTo(span.start());
    notices.reportUnlogged(relations.names().unlogged(choice));
  }

  @Override
  public synchronized Batch poll(Duration wait) {
    for (int steps = 0; !hasEnded && steps < BATCH_RECORDS && !events.isFull(); steps++) {
      if (decoder.isMidTransaction()) {
        decoder.step();
      } else {
        read();
      }
    }
    return new Batch(
        events.take(),
        hasEnded ? State.ENDED : decoder.isMidTransaction() ? State.MID_TRANSACTION : State.MORE,
        reader.position());
  }

  synchronized void close() {
    hasEnded = true;
    decoder.close();
  }

  @Override
  public HeapDecoder.Use use(long file) {
    lookUp(file);
    return lastUse;
  }

  @Override
  public boolean needsPages(long file) {
    lookUp(file);
    return lastNeedsPages;
  }

  @Override
  public boolean mayShow(int xid) {
    return commits.contains(xid);
  }

  @Override
  public void skipped(WalRecord record, long file) {
    if (!uses.containsKey(file) && !RelationFiles.isSystemFile(file) && mayShow(record.xid())) {
      unknownFile(file);
    }
  }

  @Override
  public boolean hasReadAll() {
    return coverage.hasReadAll();
  }

  @Override
  public void lateStart(Transaction transaction) {
    notices.reportLateStart(transaction, span);
  }

  @Override
  public void unknownFile(long file) {
    notices.reportUnknownFile(file);
  }

  @Override
  public void doubtful(TupleDescriptor descriptor, boolean fits) {
    notices.reportDoubtful(descriptor, fits);
  }

  private void lookUp(long file) {
    if (file != lastFile) {
      lastFile = file;
      lastUse = uses.getOrDefault(file, HeapDecoder.Use.NONE);
      lastNeedsPages = lastUse == HeapDecoder.Use.TOAST || filesWithPages.contains(file);
    }
  }

  private void read() {
    if (reader.position() > commits.lastCommit()) {
      notices.addNoticesUpTo(Long.MAX_VALUE);
      hasEnded = true;
    } else if (reader.position() >= span.end()) {
      span = spans.next();
      decoder.forgetPages();
      reader.seek(span.start());
      notices.addNoticesUpTo(span.start() - 1);
    } else {
      WalRecord record = reader.next();
      if (record == null) {
        throw new DbwException(
            "The WAL changed while it was read. %s"
                .formatted(WalGap.of(segments, reader.stop(), -1).message()));
      }
      try {
        apply(record);
      } catch (UndecodableException e) {
        decoder.forgetPages();
        coverage.markBadRecord();
        WalReader.Stop stop = new WalReader.Stop(record.lsn(), WalReader.Cause.DAMAGED);
        notices.reportGap(
            Notice.Cause.UNREADABLE, WalGap.of(segments, stop, reader.position()).message());
      }
      progressReporter.reached(record.lsn());
    }
  }

  private void apply(WalRecord record) {
    if (CommitRecord.matches(record)) {
      CommitRecord commit = CommitRecord.of(record);
      if (mayShow(commit.xid())) {
        decoder.commit(
            new TransactionDecoder.Commit(
                commit,
                commits.transaction(commit),
                span.holdsStartOf(commit.xid()),
                relations,
                schemaChanges));
      }
    } else if (record.isDatabaseOperation(database)) {
      createDatabaseXid = record.xid();
    } else {
      checkNewFile(record);
      decoder.read(record);
    }
  }

  /** A new file for which no change to pg_class can be read may be that of a TRUNCATE. */
  private void checkNewFile(WalRecord record) {
    long created = record.createdFile(database);
    if (created != 0
        && mayShow(record.xid())
        && record.xid() != createDatabaseXid
        && relations.creator(created) == 0) {
      HeapDecoder.Use use = uses.get(created);
      if (use == null ? relations.hasUnreadChange(record.lsn()) : use == HeapDecoder.Use.ROWS) {
        notices.reportUnexplainedFile(commits.id(record.xid()), created, record.lsn());
      }
    }
  }
}
