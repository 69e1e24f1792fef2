package com.dbw.test;

import com.dbw.Changes;
import com.dbw.Operation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Assigns each expectation operations of its own, by bipartite matching. Say Ada and Bob are
 * inserted, and a test expects "an insert" and then "an insert of Ada". The first may take Ada, so
 * the second makes it move on to Bob.
 */
final class ExpectationMatcher {
  private final Changes changes;
  private final List<List<Operation>> fitting = new ArrayList<>();
  private final List<Iterator<Operation>> untried = new ArrayList<>();

  /** The index of the expectation that holds an operation, by its number. */
  private final Map<Long, Integer> matchedBy = new HashMap<>();

  private final Optional<String> problem;

  ExpectationMatcher(Changes changes, List<Expectation> expectations) {
    this.changes = changes;
    Optional<String> found = Optional.empty();
    for (int i = 0; i < expectations.size() && found.isEmpty(); i++) {
      found = add(expectations.get(i));
    }
    this.problem = found;
  }

  /** Describes the first expectation that is not met. */
  Optional<String> problem() {
    return problem;
  }

  /** Returns the operations that no expectation has taken. */
  List<Operation> unmatched() {
    return changes.operations().stream().filter(each -> !matchedBy.containsKey(each.no())).toList();
  }

  private Optional<String> add(Expectation expectation) {
    List<Operation> found = expectation.fitting(changes);
    String expecting = "Expecting " + expectation + ", but ";
    if (found.size() < expectation.count()) {
      return Optional.of(
          expecting
              + (found.isEmpty() ? "found none." : "found " + found.size() + ".")
              + expectation
                  .nearestMiss(changes)
                  .map(miss -> " Nearest is " + miss + ".")
                  .orElse(""));
    } else if (expectation.exactly().isPresent() && found.size() > expectation.count()) {
      return Optional.of(expecting + "found " + found.size() + ".");
    }
    fitting.add(found);
    untried.add(found.iterator());
    for (int i = 0; i < expectation.count(); i++) {
      if (!assignOne(fitting.size() - 1, new BitSet())) {
        return Optional.of(
            expecting + "earlier expectations have taken all that fit. Each needs its own.");
      }
    }
    return Optional.empty();
  }

  /** Takes a free operation, or one whose holder can be assigned another. */
  private boolean assignOne(int expectation, BitSet visited) {
    visited.set(expectation);
    // An operation never becomes free again, so each is tried once.
    for (Iterator<Operation> next = untried.get(expectation); next.hasNext(); ) {
      if (matchedBy.putIfAbsent(next.next().no(), expectation) == null) {
        return true;
      }
    }
    for (Operation operation : fitting.get(expectation)) {
      int holder = matchedBy.getOrDefault(operation.no(), expectation);
      if (!visited.get(holder) && assignOne(holder, visited)) {
        matchedBy.put(operation.no(), expectation);
        return true;
      }
    }
    return false;
  }
}
