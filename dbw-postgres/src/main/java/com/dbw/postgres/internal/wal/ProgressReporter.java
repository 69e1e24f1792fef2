package com.dbw.postgres.internal.wal;

import java.util.function.DoubleConsumer;

/** Reports, once per megabyte, what fraction of the WAL has been read. */
final class ProgressReporter {
  private final long start;
  private final long end;
  private final DoubleConsumer progress;
  private long next;

  ProgressReporter(long start, long end, DoubleConsumer progress) {
    this.start = start;
    this.end = end;
    this.progress = progress;
  }

  void reached(long lsn) {
    if (lsn >= next) {
      next = lsn + (1 << 20);
      progress.accept(Math.min(1, (double) (lsn - start) / Math.max(1, end - start)));
    }
  }
}
