package com.dbw.test;

import com.dbw.UsageException;
import com.dbw.Value;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.Condition;
import org.jspecify.annotations.Nullable;

/**
 * Says more about the row of the operation that was expected last: the new row, or the old one of a
 * delete.
 *
 * <p>A value is null for NULL, a number of any type or scale, a boolean, a UUID, a byte array, a
 * {@code java.time} date or time, an enum for its name, or a string for the database's own text. A
 * JSON column equals a string that is the same document. A masked or unknown value equals nothing.
 */
public abstract class RowAssert<SelfT extends RowAssert<SelfT>> extends ChangesAssert {

  RowAssert(ChangesAssert chain, List<Expectation> expectations) {
    super(chain, expectations);
  }

  /** Expects a primary key: one value for each of its columns, in key order. */
  public SelfT withKey(Object value, Object... more) {
    List<ExpectedValue> values = new ArrayList<>(List.of(ExpectedValue.of(value)));
    for (Object each : more) {
      values.add(ExpectedValue.of(each));
    }
    return and(Requirement.key(values));
  }

  /** Expects a column, or a place in its JSON such as {@code doc.items[0].qty}, to hold a value. */
  public SelfT with(String column, @Nullable Object value) {
    return and(Requirement.value(column, ExpectedValue.of(value)));
  }

  /**
   * Expects a column to hold the primary key of a new row: that of the chain's latest {@code
   * hasInserted} for a table, this one aside. That must fit only one row, unless it has {@code
   * times}.
   */
  public SelfT referencing(String column, String table) {
    return and(Requirement.reference(column, table, expectedInserts(table)));
  }

  /** Expects a column's value to meet a condition. */
  public SelfT matching(String column, Condition<? super Value> condition) {
    return and(Requirement.value(column, ExpectedValue.matching(condition)));
  }

  /** Expects exactly this many such operations. Fails if dbw may have missed one. */
  public ChangesAssert times(int count) {
    if (count < 1) {
      throw new UsageException("times needs 1 or more. For none, use hasNoChangesIn.");
    }
    Expectation counted = last().times(count);
    ChangesAssert next = new ChangesAssert(this, replacingLast(counted));
    requireAllSeen(
        counted.toString(), changes -> changes.table(counted.table()), () -> checked(next));
    return next;
  }

  abstract SelfT and(Requirement requirement);

  /** Says more about an insert or a delete. */
  static final class Plain extends RowAssert<Plain> {
    Plain(ChangesAssert chain, List<Expectation> expectations) {
      super(chain, expectations);
    }

    @Override
    Plain and(Requirement requirement) {
      return checked(new Plain(this, replacingLast(last().and(requirement))));
    }
  }
}
