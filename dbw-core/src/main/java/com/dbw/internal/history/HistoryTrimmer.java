package com.dbw.internal.history;

import com.dbw.config.Retention;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;

/** Applies an {@code operationsLimit}: deletes only whole transactions that this run has passed. */
public final class HistoryTrimmer {
  /** Bounds one deletion, so that reading goes on while a long history is removed. */
  private static final long MOST_AT_ONCE = 200_000;

  private final AuditLog log;
  private final Retention retention;

  /** The last number to delete, set when the limit was reached. */
  private long goal;

  /** A number inside the oldest transaction, up to which nothing whole could be deleted. */
  private long tried = -1;

  private String lineage = "";

  public HistoryTrimmer(AuditLog log, Retention retention) {
    this.log = log;
    this.retention = retention;
  }

  /** Deletes no further than {@code passed}. Returns whether the extent is out of date now. */
  public boolean trim(Extent extent, long passed) {
    Range stored = extent.stored();
    if (!extent.lineage().equals(lineage)) {
      lineage = extent.lineage();
      goal = 0;
    }
    if (stored.last() - stored.first() + 1 >= retention.limit()) {
      goal = stored.last() - retention.minimum();
    }
    long through = Math.min(goal, passed);
    if (through < stored.first() || through == tried) {
      return false;
    }
    long step = Math.min(through, stored.first() + MOST_AT_ONCE);
    Range transaction = log.transactionOf(step).orElse(new Range(step, step));
    long end = transaction.last() <= through ? transaction.last() : transaction.first() - 1;
    if (end < stored.first()) {
      tried = through;
      return false;
    }
    log.deleteThrough(end);
    return true;
  }
}
