package com.dbw.test;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.internal.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Operations that a test expects.
 *
 * @param exactly how many must fit; without it, at least one
 */
record Expectation(
    Operation.Kind kind, String table, List<Requirement> requirements, OptionalInt exactly) {

  Expectation and(Requirement requirement) {
    return new Expectation(
        kind,
        table,
        Stream.concat(requirements.stream(), Stream.of(requirement)).toList(),
        exactly);
  }

  Expectation times(int count) {
    return new Expectation(kind, table, requirements, OptionalInt.of(count));
  }

  int count() {
    return exactly.orElse(1);
  }

  List<Operation> fitting(Changes changes) {
    return candidates(changes).filter(operation -> misses(operation).isEmpty()).toList();
  }

  /** Says how the most similar operation that does not fit falls short. */
  Optional<String> nearestMiss(Changes changes) {
    return candidates(changes)
        .filter(operation -> !misses(operation).isEmpty())
        .min(Comparator.comparingInt(this::distance))
        .map(nearest -> "No. " + nearest.no() + ": " + String.join("; ", misses(nearest)));
  }

  @Override
  public String toString() {
    return (exactly.isPresent() ? "exactly " : "")
        + Words.count(count(), kind.name().toLowerCase(Locale.ROOT))
        + " in "
        + table
        + requirements.stream()
            .map(requirement -> ", " + requirement.description())
            .collect(Collectors.joining());
  }

  private Stream<Operation> candidates(Changes changes) {
    return changes.table(table).operations().stream().filter(operation -> operation.kind() == kind);
  }

  /** Lower for an operation that meets more requirements, counted from the first to a miss. */
  private int distance(Operation operation) {
    int met = 0;
    while (met < requirements.size() && requirements.get(met).check(operation).isEmpty()) {
      met++;
    }
    return -met;
  }

  private List<String> misses(Operation operation) {
    return requirements.stream().flatMap(each -> each.check(operation).stream()).toList();
  }
}
