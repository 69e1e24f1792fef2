package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.WalRecord;
import java.time.Instant;

/** A part of the WAL without a gap, and what its records tell of times and transactions. */
final class WalSpan {

  private static final int NEW_SETTINGS = 0x60;
  private static final int MINIMAL = 0;

  private final long start;
  private final XidSet committed = new XidSet();
  private long end;
  private Instant earliest = Instant.MAX;
  private Instant latest = Instant.MIN;
  private int lowestXid;

  /** Transactions from this one on are known to have begun inside the span; 0 if none is. */
  private int firstWholeXid;

  private long nextXid;
  private long minimalUntil;

  WalSpan(long start) {
    this.start = start;
    this.end = start;
  }

  /**
   * Takes times and transaction ids from checkpoints and from the lists of running transactions.
   */
  void read(WalRecord record) {
    if (record.xid() != 0 && (lowestXid == 0 || XidSet.precedes(record.xid(), lowestXid))) {
      lowestXid = record.xid();
    }
    if (record.isRunningTransactions()) {
      lowerFirstWholeXid(record.mainInt(12));
    } else if (record.isCheckpoint()) {
      nextXid = record.mainLong(24);
      // A checkpoint's time and next id are those of its redo point, which may precede the span.
      if (record.redo() >= start) {
        lowerFirstWholeXid((int) nextXid);
        noteTime(Instant.ofEpochSecond(record.mainLong(64) & 0xFFFFFFFFFFL));
      }
    } else if (record.manager() == WalRecord.XLOG && record.info() == NEW_SETTINGS) {
      minimalUntil =
          record.mainInt(20) == MINIMAL ? Long.MAX_VALUE : Math.min(minimalUntil, record.lsn());
    }
  }

  void add(CommitRecord commit) {
    committed.add(commit);
    noteTime(commit.at());
  }

  void extendTo(long position) {
    end = position;
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  /** Returns the first time that it tells of, or the greatest of all. */
  Instant earliest() {
    return earliest;
  }

  /** Returns the last time that it tells of, or the least of all. */
  Instant latest() {
    return latest;
  }

  /** Returns the next transaction id at its last checkpoint, with the epoch; or 0. */
  long nextXid() {
    return nextXid;
  }

  /** Returns the position up to which it is known to have had wal_level=minimal; or 0. */
  long minimalUntil() {
    return minimalUntil;
  }

  boolean hasCommitted(int xid) {
    return committed.contains(xid);
  }

  /** Tells whether a transaction is known not to have written anything before the span. */
  boolean holdsStartOf(int xid) {
    return firstWholeXid != 0 && !XidSet.precedes(xid, firstWholeXid);
  }

  /** Tells whether a transaction is older than all that the span tells of. */
  boolean startsAfter(int xid) {
    return !holdsStartOf(xid) && (lowestXid == 0 || XidSet.precedes(xid, lowestXid));
  }

  /** Tells whether a transaction that has committed by now may have done so after the span. */
  boolean mayCommitLater(int xid) {
    return (firstWholeXid != 0 ? holdsStartOf(xid) : !startsAfter(xid)) && !hasCommitted(xid);
  }

  private void lowerFirstWholeXid(int xid) {
    firstWholeXid = firstWholeXid == 0 || XidSet.precedes(xid, firstWholeXid) ? xid : firstWholeXid;
  }

  private void noteTime(Instant time) {
    earliest = time.isBefore(earliest) ? time : earliest;
    latest = time.isAfter(latest) ? time : latest;
  }
}
