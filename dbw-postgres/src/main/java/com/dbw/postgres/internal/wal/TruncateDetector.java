package com.dbw.postgres.internal.wal;

import com.dbw.Operation.Kind;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.WalRecord;
import java.util.Map;
import java.util.Objects;

/** Finds the truncates of a range, which below wal_level=logical have no record of their own. */
final class TruncateDetector {
  private final long database;
  private final SelectedCommits commits;
  private final RelationFiles relations;
  private final Map<Long, HeapDecoder.Use> uses;
  private final HeapDecoder.Listener listener;
  private final EventBatcher events;
  private long nextTruncateLsn;

  /** The transaction of CREATE DATABASE, whose new files come with no change to pg_class. */
  private int createDatabaseXid;

  TruncateDetector(
      long database,
      SelectedCommits commits,
      RelationFiles relations,
      Map<Long, HeapDecoder.Use> uses,
      HeapDecoder.Listener listener,
      EventBatcher events) {
    this.database = database;
    this.commits = commits;
    this.relations = relations;
    this.uses = uses;
    this.listener = listener;
    this.events = events;
  }

  /** Follows a record of any kind. */
  void read(WalRecord record) {
    if (record.manager() == WalRecord.STORAGE) {
      readStorage(record);
    } else if (record.isDatabaseOperation(database)) {
      createDatabaseXid = record.xid();
    } else if (record.lsn() >= nextTruncateLsn) {
      Long file = relations.truncations().get(record.lsn());
      if (file != null) {
        report(record, file);
      }
      nextTruncateLsn =
          Objects.requireNonNullElse(
              relations.truncations().higherKey(record.lsn()), Long.MAX_VALUE);
    }
  }

  private void readStorage(WalRecord record) {
    int transaction = commits.transactionOf(record.xid());
    if (transaction == 0 || transaction == createDatabaseXid) {
      return;
    }
    long emptied = record.emptiedFile(database);
    long created = record.createdFile(database);
    // TRUNCATE keeps and empties a file that its own transaction made. Vacuum empties files too,
    // but never in that transaction.
    if (emptied != 0 && commits.transactionOf(relations.creator(emptied)) == transaction) {
      report(record, emptied);
    } else if (created != 0 && relations.creator(created) == 0) {
      HeapDecoder.Use use = uses.get(created);
      if (use == null ? relations.hasUnreadChange(record.lsn()) : use == HeapDecoder.Use.ROWS) {
        events.reportUnexplainedFile(commits.id(transaction), created, record.lsn());
      }
    }
  }

  private void report(WalRecord record, long file) {
    if (uses.get(file) == HeapDecoder.Use.ROWS) {
      listener.changed(record, new Change(Kind.TRUNCATE, file, null, false, null));
    }
  }
}
