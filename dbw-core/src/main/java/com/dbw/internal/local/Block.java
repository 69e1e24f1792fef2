package com.dbw.internal.local;

import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoLog.SequenceValue;
import java.time.Instant;
import java.util.List;

/**
 * The index's entry for some consecutive operations.
 *
 * @param segment the name of their file
 * @param transactions from the start of their first transaction to the end of their last
 * @param latest the latest time of these transactions
 * @param truncations for each of their truncates whose rows are known
 */
record Block(
    String segment,
    Bytes bytes,
    Range numbers,
    Range transactions,
    Instant latest,
    List<Truncation> truncations) {

  /** A place in a segment, at which {@link BlockFormat} has written. */
  record Bytes(long offset, int length) {}

  /** The rows that a truncate removed, as deletes in the same segment. */
  record Truncation(long no, List<SequenceValue> sequences, List<Bytes> parts) {}
}
