package com.dbw.internal.history;

import com.dbw.Operation;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import java.time.Instant;
import java.util.function.Predicate;

/**
 * The operations of one database that a selection means: those after number {@code after}, up to
 * {@code upTo}.
 *
 * @param upTo {@link Long#MAX_VALUE} if the selection reaches to now
 * @param time of the mark or the time at which it starts; otherwise without meaning
 */
public record SelectedRange(long after, long upTo, Start start, Instant time) {
  /** Where between operation {@code after} and the next one it starts. A gap may lie there. */
  enum Start {
    /** Right after operation {@code after}, as with {@code --since 7}. */
    AFTER_NUMBER,
    /** At its first operation, as with {@code --tx}, {@code --no} and {@code -l}. */
    AT_OPERATION,
    AT_MARK,
    /** At a time. Operations made before it are left out, even if they committed later. */
    AT_TIME
  }

  static SelectedRange of(Range range) {
    return new SelectedRange(range.first() - 1, range.last(), Start.AT_OPERATION, Instant.EPOCH);
  }

  static SelectedRange fromOperation(long no) {
    return of(new Range(no, Long.MAX_VALUE));
  }

  static SelectedRange afterNumber(long no) {
    return new SelectedRange(no, Long.MAX_VALUE, Start.AFTER_NUMBER, Instant.EPOCH);
  }

  public static SelectedRange fromMark(Mark mark) {
    return new SelectedRange(mark.no(), Long.MAX_VALUE, Start.AT_MARK, mark.at());
  }

  static SelectedRange fromTime(Instant time, long firstNo) {
    return new SelectedRange(firstNo - 1, Long.MAX_VALUE, Start.AT_TIME, time);
  }

  boolean isBounded() {
    return upTo != Long.MAX_VALUE;
  }

  /** Tells whether a gap stands inside this selection. */
  boolean contains(Gap gap) {
    if (gap.afterNo() >= upTo) {
      return false;
    }
    boolean foundSince = !gap.notice().at().isBefore(time);
    return gap.afterNo() > after
        || switch (start) {
          case AT_OPERATION -> false;
          case AFTER_NUMBER -> gap.afterNo() == after;
          case AT_MARK -> gap.afterNo() == after && foundSince;
          // Numbers follow commits, so a gap of this time may stand before older operations.
          case AT_TIME -> foundSince;
        };
  }

  /**
   * Tells whether a schema change stands inside this selection, or may be of a transaction in it.
   */
  boolean contains(StoredChange change) {
    if (change.operations().overlaps(new Range(after + 1, upTo))) {
      return true;
    } else if (change.afterNo() >= upTo) {
      return false;
    }
    boolean foundSince = !change.notice().at().isBefore(time);
    return change.afterNo() > after
        || switch (start) {
          case AT_OPERATION -> false;
          case AFTER_NUMBER -> change.afterNo() == after;
          // A mark stores all changes before it, so one that is found later was made later.
          case AT_MARK -> foundSince;
          case AT_TIME -> change.afterNo() == after && foundSince;
        };
  }

  /** Returns the test that leaves out the stored operations made before a start at a time. */
  public Predicate<Operation> cut(Extent extent) {
    long last = extent.stored().last();
    return operation ->
        start != Start.AT_TIME || operation.no() > last || !operation.at().isBefore(time);
  }
}
