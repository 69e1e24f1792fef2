package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.WalRecord;
import java.time.Instant;

/** An unbroken run of records. */
final class ContiguousWal {
  private static final int RUNNING_TRANSACTIONS = 0x10;
  private static final int ONLINE_CHECKPOINT = 0x10;
  private static final int NEW_SETTINGS = 0x60;
  private static final int MINIMAL = 0;

  private final long start;
  private final XidSet committed = new XidSet();
  private long end;
  private Instant earliest = Instant.MAX;
  private Instant latest = Instant.MIN;
  private int lowestXid;

  /** Transactions from this one on are known to have begun inside the stretch; 0 if none is. */
  private int horizon;

  private long nextXid;
  private long minimalUntil;

  ContiguousWal(long start) {
    this.start = start;
    this.end = start;
  }

  /** Learns what a record says of time and of running transactions. */
  void learn(WalRecord record) {
    if (record.xid() != 0 && (lowestXid == 0 || XidSet.precedes(record.xid(), lowestXid))) {
      lowestXid = record.xid();
    }
    if (record.manager() == WalRecord.STANDBY && record.info() == RUNNING_TRANSACTIONS) {
      lowerHorizon(record.mainInt(12));
    } else if (record.manager() == WalRecord.XLOG && record.info() <= ONLINE_CHECKPOINT) {
      nextXid = record.mainLong(24);
      // It describes the moment of its redo point, which may lie before the stretch.
      if (record.mainLong(0) >= start) {
        lowerHorizon((int) nextXid);
        note(Instant.ofEpochSecond(record.mainLong(64) & 0xFFFFFFFFFFL));
      }
    } else if (record.manager() == WalRecord.XLOG && record.info() == NEW_SETTINGS) {
      minimalUntil =
          record.mainInt(20) == MINIMAL ? Long.MAX_VALUE : Math.min(minimalUntil, record.lsn());
    }
  }

  void add(CommitRecord commit) {
    committed.add(commit);
    note(commit.at());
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

  /** Tells whether a transaction is known not to have written anything before the stretch. */
  boolean holdsStartOf(int xid) {
    return horizon != 0 && !XidSet.precedes(xid, horizon);
  }

  /** Tells whether a transaction is older than all that the stretch tells of. */
  boolean follows(int xid) {
    return !holdsStartOf(xid) && (lowestXid == 0 || XidSet.precedes(xid, lowestXid));
  }

  /** Tells whether a transaction that has committed by now may have done so after the stretch. */
  boolean mayPrecede(int xid) {
    return (horizon != 0 ? holdsStartOf(xid) : !follows(xid)) && !hasCommitted(xid);
  }

  private void lowerHorizon(int xid) {
    horizon = horizon == 0 || XidSet.precedes(xid, horizon) ? xid : horizon;
  }

  private void note(Instant time) {
    earliest = time.isBefore(earliest) ? time : earliest;
    latest = time.isAfter(latest) ? time : latest;
  }
}
