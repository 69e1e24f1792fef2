package com.dbw;

import java.time.Duration;
import java.time.Instant;

/** A part of the stored history. Numbers and marks apply to each database by itself. */
public sealed interface Selection {

  /** Returns all that is stored. */
  static Selection all() {
    return new SinceNo(0);
  }

  /** Returns all that came after a point. */
  static Selection since(Point start) {
    if (start instanceof Point.No number) {
      return new SinceNo(number.no());
    }
    return start instanceof Point.Mark mark
        ? new SinceMark(mark.name())
        : new SinceTime(((Point.Time) start).time());
  }

  /** Tells whether it means everything from some point on. */
  default boolean reachesNow() {
    return !(this instanceof OfTransaction
        || this instanceof Until
        || (this instanceof Numbers numbers && numbers.last != Long.MAX_VALUE));
  }

  /** Returns this selection without what lies after a point. */
  default Selection until(Point end) {
    return new Until(this, end);
  }

  /** A selection up to a point. What is "latest" in it counts back from there. */
  record Until(Selection selection, Point end) implements Selection {}

  /** None of it. */
  record Nothing() implements Selection {}

  /** The latest operations that pass the filters, across all databases. */
  record Latest(long count) implements Selection {}

  /** The operations of the last while, by the database's clock. */
  record Recent(Duration time) implements Selection {}

  /** The operations made at or after a time. */
  record SinceTime(Instant time) implements Selection {}

  /** The operations after a number. */
  record SinceNo(long no) implements Selection {}

  /** The operations after a mark. */
  record SinceMark(String name) implements Selection {}

  /** The operations {@code first} to {@code last}, both included. */
  record Numbers(long first, long last) implements Selection {}

  /** The operations of the transaction with an id. */
  record OfTransaction(String id) implements Selection {}

  /**
   * The latest transaction that has an operation which passes the filters. To {@link Session#undo}
   * it is the latest that is neither an undo nor undone. It reaches now, since a gap after it may
   * hide a later one.
   */
  record LastTransaction() implements Selection {}
}
