package com.dbw;

import com.dbw.internal.text.Moments;
import java.time.Instant;
import java.util.Optional;

/** A moment in a stored history. Numbers and marks apply to each database by itself. */
public sealed interface Point {
  /**
   * Reads a point as people type it: {@code 42}, {@code before-import}, {@code 14:30} of today,
   * {@code 2027-01-02T14:30}, or {@code 5m} ago. Without an offset, a time is local.
   */
  static Optional<Point> parse(String text) {
    if (text.matches("\\d{1,18}")) {
      return Optional.of(new No(Long.parseLong(text)));
    } else if (Moments.isMarkName(text)) {
      return Optional.of(new Mark(text));
    }
    return Moments.duration(text)
        .map(Instant.now()::minus)
        .or(() -> Moments.time(text))
        .map(Time::new);
  }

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
