package com.dbw.internal.history;

import com.dbw.Operation;
import com.dbw.Transaction;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The operations of one database that a selection means: those after number {@code after}, up to
 * {@code upTo}.
 *
 * @param upTo {@link Long#MAX_VALUE} if the selection reaches to now
 * @param time of the mark or the time at which it starts; otherwise without meaning
 * @param endTime of the mark or the time at which it ends, if it does
 * @param candidates the only parts that hold operations which pass the filter, if those are known
 */
public record SelectedRange(
    long after,
    long upTo,
    Start start,
    Instant time,
    @Nullable Instant endTime,
    @Nullable List<Range> candidates) {

  private SelectedRange(long after, long upTo, Start start, Instant time) {
    this(after, upTo, start, time, null, null);
  }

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

  /** Returns this range, ending no later than after a number and, if known, at a time. */
  SelectedRange until(long no, @Nullable Instant at) {
    return no > upTo || (no == upTo && at == null)
        ? this
        : new SelectedRange(Math.min(after, no), no, start, time, at, candidates);
  }

  /** Returns the time of the mark or the time at which it starts, if it starts at one. */
  @Nullable Instant pointTime() {
    return start == Start.AT_MARK || start == Start.AT_TIME ? time : null;
  }

  SelectedRange withCandidates(List<Range> parts) {
    return new SelectedRange(after, upTo, start, time, endTime, parts);
  }

  /**
   * Returns the part of this range with some numbers. A notice that stands between two adjacent
   * parts belongs to the later.
   */
  public SelectedRange part(Range numbers, Extent extent) {
    SelectedRange rest =
        numbers.first() - 1 > after
            ? new SelectedRange(numbers.first() - 1, upTo, Start.AFTER_NUMBER, time, endTime, null)
            : this;
    return numbers.last() < extent.stored().last() ? rest.until(numbers.last(), null) : rest;
  }

  /** Returns this range with all operations of its transactions, whenever they were made. */
  public SelectedRange withWholeTransactions() {
    return start == Start.AT_TIME ? fromMark(new Mark(after, time)) : this;
  }

  /** Tells whether a transaction among its numbers has made a change since its start. */
  public boolean reaches(Transaction transaction) {
    return start != Start.AT_TIME || !transaction.at().isBefore(time);
  }

  /** Returns the numbers that are stored. */
  public Range numbers(Extent extent) {
    return new Range(after + 1, upTo).intersection(extent.stored());
  }

  /** Tells whether what stands after an operation, and is of a time, lies past the end. */
  private boolean endsBefore(long afterNo, Instant at) {
    return afterNo > upTo || (afterNo == upTo && (endTime == null || at.isAfter(endTime)));
  }

  /** Tells whether a mark stands inside this selection, or at one of its ends. */
  public boolean contains(Mark mark) {
    return !endsBefore(mark.no(), mark.at()) && followsStart(mark.no(), mark.at());
  }

  boolean isBounded() {
    return upTo != Long.MAX_VALUE;
  }

  /** Tells whether a gap stands inside this selection. */
  boolean contains(Gap gap) {
    Instant at = gap.notice().at();
    return !endsBefore(gap.afterNo(), at) && followsStart(gap.afterNo(), at);
  }

  private boolean followsStart(long afterNo, Instant at) {
    boolean foundSince = !at.isBefore(time);
    return afterNo > after
        || switch (start) {
          case AT_OPERATION -> false;
          case AFTER_NUMBER -> afterNo == after;
          case AT_MARK -> afterNo == after && foundSince;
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
    } else if (endsBefore(change.afterNo(), change.notice().at())) {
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
