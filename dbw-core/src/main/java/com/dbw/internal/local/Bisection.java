package com.dbw.internal.local;

import java.util.function.LongPredicate;

/** Binary search over numbers. */
final class Bisection {
  private Bisection() {}

  /** Returns the first number from {@code from} on that passes a test, or else {@code end}. */
  static long first(long from, long end, LongPredicate holdsFromThereOn) {
    long low = from;
    long high = end;
    while (low < high) {
      long middle = low + (high - low) / 2;
      if (holdsFromThereOn.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
