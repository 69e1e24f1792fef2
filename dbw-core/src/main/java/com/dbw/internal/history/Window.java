package com.dbw.internal.history;

import com.dbw.Operation;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The operations of one database after number {@code after}, up to {@code upTo}.
 *
 * @param since a gap just after {@code after} belongs to the window if it was found since then
 * @param cutsByTime whether operations made before {@code since} are left out
 * @param edge the operations around its start, if choosing it has read them already
 */
public record Window(
    long after, long upTo, Instant since, boolean cutsByTime, List<Operation> edge) {
  Window(long after, long upTo, Instant since, boolean cutsByTime) {
    this(after, upTo, since, cutsByTime, List.of());
  }

  Window withEdge(List<Operation> read) {
    return new Window(after, upTo, since, cutsByTime, read);
  }

  Optional<Operation> atEdge(long no) {
    return edge.stream().filter(operation -> operation.no() == no).findAny();
  }

  static Window of(Range range) {
    return new Window(range.first() - 1, range.last(), Instant.MAX, false);
  }

  static Window after(long no, Instant since) {
    return new Window(no, Long.MAX_VALUE, since, false);
  }

  boolean isBounded() {
    return upTo != Long.MAX_VALUE;
  }

  boolean isFromMark() {
    return startsAtATime() && !cutsByTime;
  }

  boolean startsAtATime() {
    return !since.equals(Instant.MIN) && !since.equals(Instant.MAX);
  }

  /** A late commit may have put a gap of the window's time before its first number. */
  boolean excludes(Gap gap) {
    return gap.afterNo() >= upTo
        || (gap.afterNo() < after && !cutsByTime)
        || (gap.afterNo() <= after && gap.notice().at().isBefore(since));
  }

  /** Returns the test that an operation of the history must pass. */
  public Predicate<Operation> cut(Extent extent) {
    long last = extent.stored().last();
    return operation -> !cutsByTime || operation.no() > last || !operation.at().isBefore(since);
  }
}
