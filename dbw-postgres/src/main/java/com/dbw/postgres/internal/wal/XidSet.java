package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.log.CommitRecord;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** A set of transaction ids. The log holds their low 32 bits, which wrap around. */
final class XidSet {
  private final Map<Integer, BitSet> blocks = new HashMap<>();
  private BitSet last = new BitSet();
  private int lastBlock = -1;

  /** Adds the epoch to a 32-bit id, given a 64-bit id from about the same time. */
  static long withEpoch(int xid, long near) {
    long whole = near + (xid - (int) near);
    return whole < 0 ? Integer.toUnsignedLong(xid) : whole;
  }

  static boolean precedes(int one, int other) {
    return one - other < 0;
  }

  void add(int xid) {
    block(xid).set(xid & 0xFFFF);
  }

  /** Adds a transaction and its subtransactions. */
  void add(CommitRecord commit) {
    add(commit.xid());
    for (int subtransaction : commit.subtransactions()) {
      add(subtransaction);
    }
  }

  boolean contains(int xid) {
    return block(xid).get(xid & 0xFFFF);
  }

  /** Caches the last block, since consecutive records nearly always have ids in the same one. */
  private BitSet block(int xid) {
    if (xid >>> 16 != lastBlock) {
      lastBlock = xid >>> 16;
      last = blocks.computeIfAbsent(lastBlock, any -> new BitSet());
    }
    return last;
  }
}
