package com.dbw.postgres.internal.wal;

import com.dbw.Database;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.heap.SpillingMap;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.spi.LogRange;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The transactions of a range that committed, as found by the first pass. The second pass buffers
 * only their changes.
 */
final class SelectedCommits implements AutoCloseable {
  private static final long DISTANT = 1 << 20;

  private final Database database;
  private final CatalogSnapshot snapshot;
  private final LogRange range;
  private final XidSet selected = new XidSet();
  private final SpillingMap parents = new SpillingMap();
  private final Map<Long, CommitRecord> distantCommits = new HashMap<>();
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
      for (int subtransaction : commit.subtransactions()) {
        parents.put(0, subtransaction, commit.xid());
      }
      if (lsn - lastCommit > DISTANT) {
        distantCommits.put(lastCommit, commit.withoutLists());
      }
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

  /**
   * Returns the selected commit that follows the one at a position (0 for the first), if more than
   * a megabyte of WAL lies between them. Such a transaction may be large, and since it is known to
   * commit next, its changes can go out as they are read.
   */
  @Nullable CommitRecord distantCommitAfter(long lsn) {
    return distantCommits.get(lsn);
  }

  /** Returns the transaction of the range to which a record's id belongs, or 0. */
  int transactionOf(int xid) {
    if (!selected.contains(xid)) {
      return 0;
    }
    int parent = (int) parents.get(0, xid);
    return parent != 0 ? parent : xid;
  }

  /** Returns an id with its epoch. */
  long id(int xid) {
    return XidSet.withEpoch(xid, snapshot.nextXid());
  }

  Transaction transaction(CommitRecord commit) {
    return new Transaction(
        database, Long.toString(id(commit.xid())), commit.at(), null, null, null, null, null);
  }

  @Override
  public void close() {
    parents.close();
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
