package com.dbw.postgres.internal.wal.log;

/** The bytes of one server's log, by their position. */
public interface WalInput {

  /** Returns the number with which each page starts, which differs between major versions. */
  int magic();

  /** Returns the size of one segment. */
  int size();

  /** Returns the position after which nothing is to be read. */
  long end();

  /** Like {@link WalFiles#read}, within one segment. */
  int read(long lsn, byte[] into, int length);

  /** Returns the start of the first segment after a position that is at hand, or -1. */
  default long segmentAfter(long lsn) {
    return -1;
  }

  /** Returns the start of the segment that holds a position. */
  default long start(long lsn) {
    return lsn & -(long) size();
  }
}
