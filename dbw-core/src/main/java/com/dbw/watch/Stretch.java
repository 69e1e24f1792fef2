package com.dbw.watch;

import com.dbw.Notice;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import java.util.List;

/**
 * One database's history from a position to the end of an extent.
 *
 * @param notices about tables that came or went meanwhile
 */
public record Stretch(
    WatchedDatabase database, Position start, Extent extent, List<Notice> notices) {

  /** Returns a source that reads it from the start. */
  public AuditSource open() {
    return history();
  }

  HistorySource history() {
    return new HistorySource(database.cursorAt(start), extent, Long.MAX_VALUE, notices);
  }
}
