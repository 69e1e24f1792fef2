package com.dbw.postgres.wal;

import com.dbw.postgres.wal.log.Commit;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** A set of transaction ids. The log holds their low 32 bits, which wrap around. */
final class Xids {
  private final Map<Integer, BitSet> blocks = new HashMap<>();

  /** Returns the whole id, given any that is near it in time. */
  static long widen(int xid, long near) {
    long whole = near + (xid - (int) near);
    return whole < 0 ? Integer.toUnsignedLong(xid) : whole;
  }

  static boolean precedes(int one, int other) {
    return one - other < 0;
  }

  void add(int xid) {
    blocks.computeIfAbsent(xid >>> 16, block -> new BitSet()).set(xid & 0xFFFF);
  }

  /** Adds a transaction and its subtransactions. */
  void add(Commit commit) {
    add(commit.xid());
    for (int subtransaction : commit.subtransactions()) {
      add(subtransaction);
    }
  }

  boolean contains(int xid) {
    BitSet block = blocks.get(xid >>> 16);
    return block != null && block.get(xid & 0xFFFF);
  }
}
