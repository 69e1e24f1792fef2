package com.dbw;

import java.time.Instant;

/** A moment in a stored history. Numbers and marks apply to each database by itself. */
public sealed interface Point {
  /** Just after the operation with a number. 0 is before the first. */
  record No(long no) implements Point {}

  /** Where a {@link History#mark mark} stands. */
  record Mark(String name) implements Point {}

  /**
   * A time on the database's clock. It never divides a transaction: one that was under way then
   * lies after it.
   */
  record Time(Instant time) implements Point {}
}
