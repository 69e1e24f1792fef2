package com.dbw.test;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Suggests {@code net()} where a row was written in two steps, and the test expects one. */
final class NetHint {
  private NetHint() {}

  /** Returns a sentence with a leading space, or nothing if {@code net()} would not help. */
  static String of(Changes changes, List<Expectation> expectations) {
    Map<Row, Long> inserts = new HashMap<>();
    for (Operation operation :
        expectations.isEmpty() ? List.<Operation>of() : changes.operations()) {
      if (operation.kind() == Operation.Kind.INSERT) {
        inserts.put(operation.after(), operation.no());
      } else if (operation.kind() == Operation.Kind.UPDATE
          && inserts.containsKey(operation.before())) {
        return new ExpectationMatcher(changes.net(), expectations).problem().isPresent()
            ? ""
            : (" No. %d updates the row that No. %d inserted, as Hibernate often does. To see"
                    + " the two as one insert, start the chain with net().")
                .formatted(operation.no(), inserts.get(operation.before()));
      }
    }
    return "";
  }
}
