package com.dbw.test;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.UsageException;
import com.dbw.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One thing that is asked of an operation on a row. A column that the row lacks is an error.
 *
 * @param miss says how an operation falls short, if it does
 */
record Requirement(String description, Function<Operation, Optional<String>> miss) {

  /** Requires a value in the new row, or in the old one of a delete. */
  static Requirement value(String column, ExpectedValue expected) {
    return new Requirement(
        "with " + column + " = " + expected,
        operation -> compare(row(operation), column, "is", expected));
  }

  static Requirement oldValue(String column, ExpectedValue expected) {
    return new Requirement(
        "with " + column + " = " + expected + " before",
        operation -> compare(Objects.requireNonNull(operation.before()), column, "was", expected));
  }

  /** Requires a column to hold the primary key of one of some rows. */
  static Requirement reference(String column, String table, List<Operation> parents) {
    Set<Value> keys = new HashSet<>();
    for (Operation parent : parents) {
      if (parent.key().size() != 1) {
        throw new UsageException(
            "%s has no primary key of one column. Use with(column, value)."
                .formatted(parent.table().name()));
      }
      keys.addAll(parent.key().values());
    }
    String key = keys.size() == 1 ? keys.iterator().next().toString() : "the key of one";
    ExpectedValue expected =
        new ExpectedValue(
            key, null, (value, kind) -> value instanceof Value.Text && keys.contains(value));
    return new Requirement(
        "with %s referencing the new row of %s".formatted(column, table),
        operation -> compare(row(operation), column, "is", expected));
  }

  static Requirement key(List<ExpectedValue> values) {
    return new Requirement(
        "with key " + values,
        operation -> {
          List<String> columns = List.copyOf(operation.key().keySet());
          if (columns.size() != values.size()) {
            throw new UsageException(
                columns.isEmpty()
                    ? operation.table().name() + " has no primary key. Use with(column, value)."
                    : "The key of %s is %s. Give a value for each, in that order."
                        .formatted(operation.table().name(), columns));
          }
          Optional<String> miss = Optional.empty();
          for (int i = 0; i < columns.size() && miss.isEmpty(); i++) {
            miss = compare(row(operation), columns.get(i), "is", values.get(i));
          }
          return miss;
        });
  }

  static Requirement changed(String column) {
    return new Requirement(
        "changing " + column,
        operation ->
            ColumnPath.of(row(operation), column).isChanged(operation)
                ? Optional.empty()
                : Optional.of(column + " did not change"));
  }

  static Requirement changed(String column, ExpectedValue from, ExpectedValue to) {
    return new Requirement(
        "changing %s from %s to %s".formatted(column, from, to),
        operation ->
            oldValue(column, from)
                .check(operation)
                .or(() -> value(column, to).check(operation))
                .or(() -> changed(column).check(operation)));
  }

  static Requirement noOtherChange(List<String> columns) {
    return new Requirement(
        "and no other column",
        operation -> {
          Row row = row(operation);
          List<ColumnPath> named = columns.stream().map(name -> ColumnPath.of(row, name)).toList();
          List<String> others = new ArrayList<>();
          for (int i = 0; i < row.values().size(); i++) {
            String column = row.table().columns().get(i).name();
            if (operation.isChanged(i)) {
              ColumnPath.changeBeside(named, operation, i)
                  .ifPresent(place -> others.add(column + place + " changed too"));
            } else if (operation.isUnknown(i) && !named.contains(new ColumnPath(i, null))) {
              others.add(column + " may have changed too");
            }
          }
          return others.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", others));
        });
  }

  Optional<String> check(Operation operation) {
    return miss.apply(operation);
  }

  private static Row row(Operation operation) {
    return Objects.requireNonNull(operation.row());
  }

  private static Optional<String> compare(
      Row row, String column, String verb, ExpectedValue expected) {
    return ColumnPath.of(row, column)
        .miss(row, expected)
        .map(miss -> column + " " + verb + " " + miss);
  }
}
