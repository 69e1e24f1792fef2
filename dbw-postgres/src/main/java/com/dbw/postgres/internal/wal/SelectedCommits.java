package com.dbw.postgres.internal.wal;

import com.dbw.Database;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.spi.LogRange;

/**
 * The transactions of a range that committed, as found by the first pass. The second pass buffers
 * only their changes.
 */
final class SelectedCommits {

  private final Database database;
  private final CatalogSnapshot snapshot;
  private final LogRange range;
  private final XidSet selected = new XidSet();

  private long firstCommit = Long.MAX_VALUE;
  private long lastCommit;

  SelectedCommits(WalDictionary dictionary, LogRange asked) {
    this.database = dictionary.database();
    this.snapshot = dictionary.snapshot();
    this.range =
        new LogRange(asked.from(), asked.to(), withEpoch(asked.fromId()), withEpoch(asked.toId()));
  }

  /** Takes each of the log's commits, in order. */
  void add(long lsn, CommitRecord commit) {
    if (commit.xid() != 0 && isInRange(commit)) {
      selected.add(commit);
      firstCommit = Math.min(firstCommit, lsn);
      lastCommit = lsn;
    }
  }

  Database database() {
    return database;
  }

  /** Returns the range, whose ids have their epoch. */
  LogRange range() {
    return range;
  }

  /** Returns the position of the first commit in the range, or the greatest of all. */
  long firstCommit() {
    return firstCommit;
  }

  /** Returns the position of the last commit in the range, or 0. */
  long lastCommit() {
    return lastCommit;
  }

  /** Tells whether a transaction or subtransaction of the range committed. */
  boolean contains(int xid) {
    return selected.contains(xid);
  }

  /** Returns an id with its epoch. */
  long id(int xid) {
    return XidSet.withEpoch(xid, snapshot.nextXid());
  }

  Transaction transaction(CommitRecord commit) {
    return commit.transaction(database, id(commit.xid()));
  }

  /** A single id may be a subtransaction's: that is the xmin of a row written under a savepoint. */
  private boolean isInRange(CommitRecord commit) {
    if (range.isOneTransaction()) {
      for (int subtransaction : commit.subtransactions()) {
        if (range.contains(id(subtransaction), commit.at())) {
          return true;
        }
      }
    }
    return range.contains(id(commit.xid()), commit.at());
  }

  /**
   * Adds the epoch, the count of wraparounds, to an id that was copied from a row's 32-bit xmin.
   */
  private long withEpoch(long id) {
    return id > 0 && id >> 32 == 0 && snapshot.nextXid() >> 32 > 0
        ? XidSet.withEpoch((int) id, snapshot.nextXid())
        : id;
  }
}
