package com.dbw.postgres.internal.wal;

import com.dbw.Notice;
import com.dbw.Operation.Kind;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.ChangeQueue.Entry;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.catalog.SchemaChangeFinder;
import com.dbw.postgres.internal.wal.catalog.TupleDescriptor;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.WalRecord;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns records into events, for mining and for live capture alike. It keeps track of the tables'
 * pages, holds each transaction's changes, and gives them out after its commit record.
 */
final class TransactionDecoder implements HeapDecoder.Listener, AutoCloseable {
  private final long database;
  private final Scope scope;
  private final EventBatcher events;
  private final HeapDecoder heap;
  private final ReorderBuffer buffer = new ReorderBuffer();
  private @Nullable Committed committed;

  /** What is to be decoded, and who is told of what cannot be. */
  interface Scope {
    HeapDecoder.Use use(long file);

    /** As {@link HeapDecoder.Listener#needsPages}. */
    default boolean needsPages(long file) {
      return true;
    }

    /** Tells whether a transaction or subtransaction may turn out to be shown. */
    default boolean mayShow(int xid) {
      return true;
    }

    /** Tells whether the rows of a table are wanted. */
    default boolean shows(Table table) {
      return true;
    }

    /** Takes a record that changes rows of a file that has no use. */
    default void skipped(WalRecord record, long file) {}

    /** Returns an out-of-line value that the WAL has not held, if there is another way to it. */
    default byte @Nullable [] findToast(long table, long id, int size) {
      return null;
    }

    /** Tells whether every record so far was understood. */
    default boolean hasReadAll() {
      return true;
    }

    /** Is told before each event of a transaction that may have begun before the first record. */
    default void lateStart(Transaction transaction) {}

    /** Is told of a change to a file that belongs to no known table. It is left out. */
    void unknownFile(long file);

    /** Is told of a change that the catalog does not describe, or may not. */
    void doubtful(TupleDescriptor descriptor, boolean fits);
  }

  /**
   * A transaction that is to be shown.
   *
   * @param hasStart whether it is known to have begun after the first record
   */
  record Commit(
      CommitRecord record,
      Transaction transaction,
      boolean hasStart,
      RelationFiles relations,
      SchemaChangeFinder schemaChanges) {}

  private record Committed(Commit commit, ReorderBuffer.Merge changes) {}

  TransactionDecoder(long database, Scope scope, EventBatcher events) {
    this.database = database;
    this.scope = scope;
    this.events = events;
    this.heap = new HeapDecoder(database, this);
  }

  /** Follows any record but a commit, or throws {@link UndecodableException}. */
  void read(WalRecord record) {
    if (CommitRecord.isAbort(record)) {
      skip(CommitRecord.of(record));
    } else if (record.isAssignment()) {
      buffer.assign(record.mainInt(0), CommitRecord.numbers(record, 4, 4));
    } else if (record.isRunningTransactions()) {
      buffer.removeBefore(record.oldestRunningXid());
    } else if (record.manager() == WalRecord.STORAGE) {
      long emptied = record.emptiedFile(database);
      if (emptied != 0 && use(emptied) == HeapDecoder.Use.ROWS) {
        changed(record, truncate(emptied));
      }
    } else {
      heap.read(record);
    }
  }

  /** Drops a transaction that has ended, and is not to be shown. */
  void skip(CommitRecord end) {
    buffer.remove(end).forEach(ChangeQueue::close);
  }

  /** Starts giving out a transaction. No record may be read until {@link #step} has ended it. */
  void commit(Commit commit) {
    int xid = commit.record.xid();
    boolean isMigration = commit.schemaChanges.begin(xid);
    List<ChangeQueue> queues = buffer.remove(commit.record);
    if (isMigration) {
      queues.add(truncates(commit));
    }
    committed = !queues.isEmpty() ? new Committed(commit, new ReorderBuffer.Merge(queues)) : null;
  }

  boolean isMidTransaction() {
    return committed != null;
  }

  /** Gives out the next change of the committed transaction, or ends that. */
  void step() {
    Committed current = Objects.requireNonNull(committed);
    Entry entry = current.changes.poll();
    if (entry == null) {
      addSchemaChanges(current.commit, Long.MAX_VALUE);
      current.changes.close();
      committed = null;
    } else if (current.commit.record.includes(entry.xid())) {
      add(current.commit, entry.lsn(), entry.change());
    }
  }

  /** Drops the pages and values that a checkpoint has made needless. */
  void trim(long redo) {
    heap.trim(redo, buffer.start());
  }

  /** Forgets all pages, as is needed after a gap. */
  void forgetPages() {
    heap.close();
  }

  @Override
  public void close() {
    if (committed != null) {
      committed.changes.close();
      committed = null;
    }
    heap.close();
    buffer.close();
  }

  @Override
  public HeapDecoder.Use use(long file) {
    return scope.use(file);
  }

  @Override
  public boolean needsPages(long file) {
    return scope.needsPages(file);
  }

  @Override
  public void changed(WalRecord record, Change change) {
    if (scope.mayShow(record.xid())) {
      buffer.add(record.lsn(), record.xid(), change);
    }
  }

  @Override
  public void changedToast(WalRecord record) {
    if (scope.mayShow(record.xid())) {
      var unused = buffer.queue(record.lsn(), record.xid());
    }
  }

  @Override
  public void skipped(WalRecord record, long file) {
    scope.skipped(record, file);
  }

  /** Below wal_level=logical, all that tells of a TRUNCATE is a new file in pg_class. */
  private ChangeQueue truncates(Commit commit) {
    int xid = commit.record.xid();
    ChangeQueue queue = new ChangeQueue(0, new ChangeQueue.Room());
    commit
        .relations
        .truncations(xid)
        .forEach(
            (lsn, file) -> {
              if (use(file) == HeapDecoder.Use.ROWS) {
                queue.add(lsn, xid, truncate(file));
              }
            });
    return queue;
  }

  private static Change truncate(long file) {
    return new Change(Kind.TRUNCATE, file, null, false, null);
  }

  private void add(Commit commit, long lsn, Change change) {
    RelationFiles relations = commit.relations;
    // Where TRUNCATE makes no new file, it empties one of its own transaction. Vacuum empties
    // others.
    if (change.kind() == Kind.TRUNCATE
        && !relations.isTruncation(lsn)
        && !commit.record.includes(relations.creator(change.file()))) {
      return;
    }
    TupleDescriptor descriptor = relations.descriptor(change.file(), lsn);
    if (descriptor == null) {
      if (!relations.isKnown(change.file(), lsn)) {
        scope.unknownFile(change.file());
      }
      return;
    } else if (!scope.shows(descriptor.table())) {
      return;
    }
    if (!commit.hasStart) {
      scope.lateStart(commit.transaction);
    }
    addSchemaChanges(commit, lsn);
    if (change.kind() == Kind.TRUNCATE) {
      events.add(commit.transaction, descriptor.truncated());
      return;
    }
    DecodedChange rows =
        new DecodedChange(
            descriptor,
            change,
            commit.hasStart && scope.hasReadAll(),
            (table, id, size) -> {
              byte[] logged = heap.toast().find(relations.file(table, lsn), id, size);
              return logged != null ? logged : scope.findToast(table, id, size);
            });
    if (descriptor.mayBeOutdated() || !rows.fits()) {
      scope.doubtful(descriptor, rows.fits());
    }
    events.add(commit.transaction, change.kind(), descriptor.table(), rows);
  }

  private void addSchemaChanges(Commit commit, long lsn) {
    List<Notice> changes = commit.schemaChanges.takeUpTo(lsn);
    if (!changes.isEmpty()) {
      if (!commit.hasStart) {
        scope.lateStart(commit.transaction);
      }
      changes.forEach(events::add);
    }
  }
}
