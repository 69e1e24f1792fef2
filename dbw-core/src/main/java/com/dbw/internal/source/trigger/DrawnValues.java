package com.dbw.internal.source.trigger;

import com.dbw.Row;
import com.dbw.Value;
import com.dbw.spi.UndoLog.SequenceValue;
import java.math.BigInteger;
import java.util.regex.Pattern;

/** The values that a sequence has given out between two readings. */
record DrawnValues(SequenceValue before, SequenceValue now) {
  private static final Pattern WHOLE_NUMBER = Pattern.compile("-?\\d{1,19}");

  /**
   * Tells whether a row's key has one. The catalog does not show every table that takes a
   * sequence's values: an ORM or a trigger may draw an order's id for a row of old_orders.
   */
  boolean areInKeyOf(Row row) {
    return row.key().values().stream()
        .filter(Value.Text.class::isInstance)
        .map(Value::asString)
        .filter(WHOLE_NUMBER.asMatchPredicate())
        .map(BigInteger::new)
        .anyMatch(number -> number.bitLength() < Long.SIZE && contains(number.longValue()));
  }

  private boolean contains(long value) {
    return value >= Math.min(before.value(), now.value())
        && value <= Math.max(before.value(), now.value())
        && !(value == before.value() && before.isCalled())
        && !(value == now.value() && !now.isCalled());
  }
}
