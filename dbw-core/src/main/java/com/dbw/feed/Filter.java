package com.dbw.feed;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.internal.text.JsonPath;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which operations are meant, apart from their tables. An empty part lets all through.
 *
 * @param row values by column name, or by a path into a JSON column such as {@code meta.sizes[0]},
 *     which the old or the new row must all have
 * @param grep a text that some value of the old or the new row must contain, in any case
 */
public record Filter(
    Set<Operation.Kind> kinds,
    Set<String> users,
    Set<String> apps,
    Set<String> tags,
    Map<String, String> row,
    String grep)
    implements Predicate<Operation> {

  public static final Filter ALL = new Filter(Set.of(), Set.of(), Set.of(), Set.of(), Map.of());

  /** Makes a filter without a {@link #grep}. */
  public Filter(
      Set<Operation.Kind> kinds,
      Set<String> users,
      Set<String> apps,
      Set<String> tags,
      Map<String, String> row) {
    this(kinds, users, apps, tags, row, "");
  }

  /**
   * Reads a {@link #row} from texts such as {@code id=5} or {@code id=5,meta.color=blue}. Returns
   * nothing unless they give one value for each column.
   */
  public static Optional<Map<String, String>> parseRow(List<String> texts) {
    Map<String, String> row = new HashMap<>();
    for (String text : texts) {
      // A comma starts another condition only if one follows.
      for (String condition : text.split(",(?=\\w[\\w.\\[\\]]*=)", -1)) {
        String[] pair = condition.split("=", 2);
        if (pair.length < 2 || pair[0].isBlank() || row.put(pair[0].strip(), pair[1]) != null) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(row);
  }

  /** Returns this filter with other kinds of operation. */
  public Filter withKinds(Set<Operation.Kind> other) {
    return new Filter(other, users, apps, tags, row, grep);
  }

  /** Returns this filter with other roles. */
  public Filter withUsers(Set<String> other) {
    return new Filter(kinds, other, apps, tags, row, grep);
  }

  /** Returns this filter with other application names. */
  public Filter withApps(Set<String> other) {
    return new Filter(kinds, users, other, tags, row, grep);
  }

  /** Returns this filter with other tags. */
  public Filter withTags(Set<String> other) {
    return new Filter(kinds, users, apps, other, row, grep);
  }

  /** Returns this filter with other values of a row. */
  public Filter withRow(Map<String, String> other) {
    return new Filter(kinds, users, apps, tags, other, grep);
  }

  /** Returns this filter with another text to search for. */
  public Filter withGrep(String other) {
    return new Filter(kinds, users, apps, tags, row, other);
  }

  /** Tells whether this filter says whose changes are meant. */
  public boolean namesWriter() {
    return !users.isEmpty() || !apps.isEmpty() || !tags.isEmpty();
  }

  /** Tells whether it looks at the values of rows. */
  public boolean testsValues() {
    return !row.isEmpty() || !grep.isEmpty();
  }

  /** Tells whether it may let only a part of a transaction through. */
  public boolean splitsTransactions() {
    return !kinds.isEmpty() || testsValues();
  }

  @Override
  public boolean test(Operation operation) {
    return on(operation.table(), new BitSet()).test(operation);
  }

  /**
   * Returns this filter's test for the operations of one table.
   *
   * @param masked the positions of the columns whose values must match nothing
   */
  public Predicate<Operation> on(Table table, BitSet masked) {
    Predicate<Operation> test = this::allows;
    if (!row.isEmpty()) {
      test = test.and(inEitherRow(hasValues(table, masked)));
    }
    return grep.isEmpty() ? test : test.and(inEitherRow(RowPredicates.hasText(masked, grep)));
  }

  /** Returns the position of the column that a key of {@link #row} names as a whole, or -1. */
  public static int columnOf(Table table, String name) {
    int position = table.indexOf(name);
    for (int i = 0; position < 0 && i < table.columns().size(); i++) {
      position = table.columns().get(i).name().equalsIgnoreCase(name) ? i : -1;
    }
    return position;
  }

  /** Like {@link #columnOf}, or else the column at which the key's JSON path starts. */
  public static int columnOrRootOf(Table table, String name) {
    int position = columnOf(table, name);
    return position >= 0 ? position : columnOf(table, JsonPath.columnOf(name));
  }

  private boolean allows(Operation operation) {
    Transaction transaction = operation.transaction();
    return allows(kinds, operation.kind())
        && allows(users, transaction.user())
        && allows(apps, transaction.app())
        && allows(tags, transaction.tag());
  }

  private static <T> boolean allows(Set<T> wanted, @Nullable T value) {
    return wanted.isEmpty() || (value != null && wanted.contains(value));
  }

  private Predicate<Row> hasValues(Table table, BitSet masked) {
    return row.entrySet().stream()
        .map(pair -> RowPredicates.hasValue(table, masked, pair.getKey(), pair.getValue()))
        .reduce(state -> true, Predicate::and);
  }

  private static Predicate<Operation> inEitherRow(Predicate<Row> test) {
    return operation ->
        (operation.before() != null && test.test(operation.before()))
            || (operation.after() != null && test.test(operation.after()));
  }
}
