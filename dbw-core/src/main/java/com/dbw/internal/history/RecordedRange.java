package com.dbw.internal.history;

import com.dbw.Notice;
import com.dbw.spi.AuditLog.Extent;
import java.util.List;

/**
 * One database's history from a position to the end of an extent.
 *
 * @param notices about tables that came or went meanwhile
 */
public record RecordedRange(
    StoredHistory history, Position start, Extent extent, List<Notice> notices) {
  /** Returns a source that reads it from the start. */
  public HistoryReader open() {
    return new HistoryReader(history.cursorAt(start), extent, Long.MAX_VALUE, notices);
  }
}
