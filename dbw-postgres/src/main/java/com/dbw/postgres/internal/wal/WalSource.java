package com.dbw.postgres.internal.wal;

import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.catalog.SchemaChangeFinder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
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
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The second pass over the WAL. It keeps track of the chosen tables' pages, buffers their changes,
 * and gives out each transaction at its commit.
 */
final class WalSource implements AuditSource, HeapDecoder.Listener {
  private static final int HELD_BACK = 256;
  private static final int BATCH_RECORDS = 100_000;

  private final WalSegments segments;

  private final SelectedCommits commits;
  private final WalCoverage coverage;

  private final WalReader reader;
  private final Map<Long, HeapDecoder.Use> uses;
  private final ProgressReporter progressReporter;
  private final HeapDecoder heap;
  private final ReorderBuffer reorderBuffer = new ReorderBuffer();
  private final Iterator<WalSpan> spans;
  private final SchemaChangeFinder schemaChanges;
  private final EventBatcher events;
  private final TruncateDetector truncations;
  private WalSpan span;

  /** The transaction that is being given out, and how many of its changes must still wait. */
  private @Nullable Committed committed;

  private int heldBack;
  private @Nullable CommitRecord nextCommit;
  private boolean hasEnded;
  private long lastFile = -1;
  private HeapDecoder.Use lastUse = HeapDecoder.Use.NONE;

  private record Committed(Transaction transaction, ReorderBuffer.Queue changes, boolean isWhole) {}

  WalSource(
      WalSegments segments,
      long database,
      SelectedCommits commits,
      WalCoverage coverage,
      RelationFiles relations,
      LogTables choice,
      DoubleConsumer progress) {
    this.segments = segments;

    this.commits = commits;
    this.coverage = coverage;

    this.reader = new WalReader(segments, false);
    this.uses = relations.uses(choice);
    this.heap = new HeapDecoder(database, this);
    this.schemaChanges = relations.schemaChanges(commits.database(), choice);
    this.events = new EventBatcher(coverage, relations, schemaChanges, heap.toast());
    this.truncations = new TruncateDetector(database, commits, relations, uses, this, events);
    this.spans = coverage.spans().iterator();
    this.span = spans.next();
    this.progressReporter = new ProgressReporter(span.start(), commits.lastCommit(), progress);
    reader.seek(span.start());
    events.addNoticesUpTo(span.start());
    events.reportUnlogged(relations.names().unlogged(choice));
    this.nextCommit = commits.distantCommitAfter(0);
  }

  @Override
  public synchronized Batch poll(Duration wait) {
    for (int steps = 0; !hasEnded && steps < BATCH_RECORDS && !events.isFull(); steps++) {
      if (committed != null && committed.changes.size() > heldBack) {
        ReorderBuffer.Entry next = committed.changes.next();
        events.add(committed.transaction, next.lsn(), next.change(), committed.isWhole, span);
      } else {
        if (committed != null && heldBack == 0) {
          events.addSchemaChanges(committed.transaction, Long.MAX_VALUE, committed.isWhole, span);
          committed = null;
        }
        read();
      }
    }
    return new Batch(
        events.take(),
        hasEnded ? State.ENDED : committed != null ? State.MID_TRANSACTION : State.MORE,
        reader.position());
  }

  synchronized void close() {
    hasEnded = true;
    heap.close();
    reorderBuffer.close();
  }

  @Override
  public HeapDecoder.Use use(long file) {
    if (file != lastFile) {
      lastFile = file;
      lastUse = uses.getOrDefault(file, HeapDecoder.Use.NONE);
    }
    return lastUse;
  }

  @Override
  public void changed(WalRecord record, Change change) {
    int transaction = commits.transactionOf(record.xid());
    if (transaction != 0) {
      ReorderBuffer.Queue changes = reorderBuffer.of(transaction);
      changes.add(record.lsn(), change);
      // The transaction that is known to commit next need not wait for its commit record. Only its
      // newest changes are held back: a DELETE is logged before the page images that hold the
      // row's TOAST chunks, so its values cannot be decoded yet.
      if (nextCommit != null && nextCommit.xid() == transaction && changes.size() > HELD_BACK) {
        begin(nextCommit, changes);
        heldBack = HELD_BACK;
        nextCommit = null;
      }
    }
  }

  @Override
  public void skipped(WalRecord record, long file) {
    if (!uses.containsKey(file)
        && !RelationFiles.isSystemFile(file)
        && commits.transactionOf(record.xid()) != 0) {
      events.reportUnknownFile(file);
    }
  }

  private void read() {
    if (reader.position() > commits.lastCommit()) {
      end();
    } else if (reader.position() >= span.end()) {
      span = spans.next();
      heap.close();
      if (committed != null) {
        committed = new Committed(committed.transaction, committed.changes, false);
      }
      reader.seek(span.start());
      events.addNoticesUpTo(span.start() - 1);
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
        heap.close();
        coverage.markBadRecord();
        events.reportGap(
            Notice.Cause.UNREADABLE,
            WalGap.of(
                    segments,
                    new WalReader.Stop(record.lsn(), WalReader.Cause.DAMAGED),
                    reader.position())
                .message());
      }
      progressReporter.reached(record.lsn());
    }
  }

  private void apply(WalRecord record) {
    if (CommitRecord.matches(record)) {
      CommitRecord commit = CommitRecord.of(record);
      boolean isSelected = commits.transactionOf(commit.xid()) != 0;
      if (isSelected && schemaChanges.isMigration(commit.xid())) {
        var unused = reorderBuffer.of(commit.xid()); // it is given out even without rows
      }
      ReorderBuffer.Queue changes = reorderBuffer.remove(commit.xid());
      if (changes != null) {
        begin(commit, changes);
        heldBack = 0;
      }
      if (isSelected) {
        nextCommit = commits.distantCommitAfter(record.lsn());
      }
    } else {
      heap.read(record);
      truncations.read(record);
    }
  }

  private void begin(CommitRecord commit, ReorderBuffer.Queue changes) {
    schemaChanges.begin(commit.xid());
    committed =
        new Committed(commits.transaction(commit), changes, span.holdsStartOf(commit.xid()));
  }

  private void end() {
    events.addNoticesUpTo(Long.MAX_VALUE);
    hasEnded = true;
  }
}
