package com.dbw.internal.undo;

import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.feed.Filter;
import com.dbw.internal.spill.HashIndex;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Coverage;
import com.dbw.spi.Replayer.Cascade;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one rule for cascades: a delete or a change of a key is taken back only with all that it
 * cascaded to. So each table that it could cascade into must have been captured at that moment, and
 * the selection must hold each row that lost its parent.
 *
 * <p>The second part holds for a foreign key without an action too, which may have had one then.
 */
public final class CascadeCheck {
  private final Predicate<TableName> selected;
  private final Capture capture;
  private final Function<List<Operation>, Stream<Operation>> leftOut;
  private final Function<Table, Collection<TableName>> names;

  /** Tells whether a table is known to have been captured from one time to another. */
  interface Capture {
    boolean covers(TableName table, Instant from, Instant to);
  }

  /** An operation whose cascade into a table may be missing. */
  record Violation(Operation cause, TableName child) {
    String reason() {
      return "it may have cascaded into %s, which may not have been watched then, or which the selection leaves out. Select the whole transaction, with all its tables"
          .formatted(child);
    }
  }

  /**
   * Makes the check for one source.
   *
   * @param selected the tables of which each captured change is selected or among {@code leftOut}
   * @param leftOut gives the other operations of a selection's transactions
   * @param names gives each name that a table has had, today's included
   */
  CascadeCheck(
      Predicate<TableName> selected,
      Capture capture,
      Function<List<Operation>, Stream<Operation>> leftOut,
      Function<Table, Collection<TableName>> names) {
    this.selected = selected;
    this.capture = capture;
    this.leftOut = leftOut;
    this.names = names;
  }

  /** For a selection from a history, which can show what the selection leaves out. */
  public static CascadeCheck withHistory(
      AuditLog log,
      Supplier<Coverage> coverage,
      Predicate<TableName> shown,
      Function<Table, Collection<TableName>> names) {
    return new CascadeCheck(
        shown,
        (table, from, to) -> coverage.get().covers(table, from, to),
        selection -> leftOut(log, selection),
        names);
  }

  /**
   * For changes that cannot be read again. A filter that may split a transaction then counts as
   * leaving out some of each table.
   *
   * @param complete the tables that were captured and shown all the time
   */
  public static CascadeCheck withoutHistory(Filter filter, Predicate<TableName> complete) {
    return new CascadeCheck(
        table -> !filter.splitsTransactions() && complete.test(table),
        (table, from, to) -> true,
        selection -> Stream.empty(),
        table -> List.of(table.name()));
  }

  /** Finds an operation of a selection that breaks the rule. */
  Optional<Violation> violation(List<Operation> selection, List<Cascade> cascades) {
    if (cascades.isEmpty()) {
      return Optional.empty();
    }
    // Both give the index of the operation that took a key away, by the hash of that key.
    try (HashIndex lostKeys = new HashIndex(selection.size());
        HashIndex unproven = new HashIndex(selection.size())) {
      Search search = new Search(selection, cascades, lostKeys, unproven);
      return search.run();
    }
  }

  private final class Search {
    private final List<Operation> selection;
    private final List<Cascade> cascades;
    private final HashIndex lostKeys;
    private final HashIndex unproven;
    private boolean hasCause;
    private long unprovenCount;

    Search(
        List<Operation> selection, List<Cascade> cascades, HashIndex lostKeys, HashIndex unproven) {
      this.selection = selection;
      this.cascades = cascades;
      this.lostKeys = lostKeys;
      this.unproven = unproven;
    }

    Optional<Violation> run() {
      Optional<Violation> found = firstOf(this::noteSelected);
      if (found.isEmpty() && unprovenCount > 0) {
        found = firstOf(this::isUnproven);
      }
      return found.isPresent() || !hasCause
          ? found
          : leftOut.apply(selection).flatMap(this::causesOf).findFirst();
    }

    /** Returns the first selected operation that passes a test with one of the cascades. */
    private Optional<Violation> firstOf(Test test) {
      for (int index = 0; index < selection.size(); index++) {
        Operation operation = selection.get(index);
        for (Cascade cascade : cascades) {
          if (test.passes(index, operation, cascade)) {
            return Optional.of(new Violation(operation, cascade.child()));
          }
        }
      }
      return Optional.empty();
    }

    /** Notes a cause or an effect of a cascade, and tells whether it breaks the rule by itself. */
    private boolean noteSelected(int index, Operation operation, Cascade cascade) {
      if (unprovenCount > 0
          && canBeProven(cascade)
          && operation.table().name().equals(cascade.child())
          && loses(operation, cascade.childKey())) {
        long key = hash(operation, cascade, cascade.childKey());
        unprovenCount -= unproven.remove(key, cause -> true) == HashIndex.NONE ? 0 : 1;
      }
      if (!isCause(operation, cascade)) {
        return false;
      }
      hasCause = true;
      long key = hash(operation, cascade, cascade.parentKey());
      long anyKey = hash(operation, cascade, List.of());
      for (long hash : new long[] {key, anyKey}) {
        if (lostKeys.get(hash) == HashIndex.NONE) {
          lostKeys.add(hash, index);
        }
      }
      if (!(operation.after() == null ? cascade.onDelete() : cascade.onUpdate())) {
        return false;
      }
      boolean provesItself = canBeProven(cascade) && cascade.child().equals(cascade.parent());
      if (!provesItself
          && !capture.covers(cascade.child(), operation.at(), operation.transaction().at())) {
        unproven.add(key, index);
        unprovenCount++;
      }
      return !selected.test(cascade.child());
    }

    private boolean isUnproven(int index, Operation operation, Cascade cascade) {
      return isCause(operation, cascade)
          && unproven.get(hash(operation, cascade, cascade.parentKey())) != HashIndex.NONE;
    }

    /** Returns the selected operations that may have cascaded to one that is left out. */
    private Stream<Violation> causesOf(Operation effect) {
      Collection<TableName> tables = names.apply(effect.table());
      return cascades.stream()
          .filter(cascade -> tables.contains(cascade.child()))
          .flatMap(cascade -> Stream.ofNullable(causeOf(effect, cascade)));
    }

    private @Nullable Violation causeOf(Operation effect, Cascade cascade) {
      // With a column renamed since, there is no telling which rows referred to which.
      List<String> columns =
          effect.table().columnNames().containsAll(cascade.childKey())
              ? cascade.childKey()
              : List.of();
      long index =
          loses(effect, columns) ? lostKeys.get(hash(effect, cascade, columns)) : HashIndex.NONE;
      if (index == HashIndex.NONE) {
        return null;
      }
      Operation cause = selection.get((int) index);
      boolean inOrder = cause.no() < effect.no() || cascade.childKey().isEmpty();
      return inOrder ? new Violation(cause, cascade.child()) : null;
    }

    /** Hashes the values that a row had in some columns. A cascade stays in its transaction. */
    private long hash(Operation operation, Cascade cascade, List<String> columns) {
      long hash = HashIndex.hash(cascades.indexOf(cascade), operation.transaction().id());
      Row row = operation.before();
      return row == null ? hash : KeyHash.of(hash, row, columns);
    }
  }

  private interface Test {
    boolean passes(int index, Operation operation, Cascade cascade);
  }

  private static boolean isCause(Operation operation, Cascade cascade) {
    return operation.table().name().equals(cascade.parent())
        && (!cascade.childKey().isEmpty()
            || (operation.after() == null ? cascade.onDelete() : cascade.onUpdate()))
        && loses(operation, cascade.parentKey());
  }

  /**
   * A cascade is one statement, so one captured row of it proves that the table was captured. That
   * does not hold for a table whose partitions have triggers of their own.
   */
  private static boolean canBeProven(Cascade cascade) {
    return !cascade.childKey().isEmpty() && !cascade.childIsPartitioned();
  }

  /** Tells whether a row no longer has its values in some columns; without columns, in any. */
  private static boolean loses(Operation operation, List<String> columns) {
    return operation.before() != null
        && (operation.after() == null
            || columns.isEmpty()
            || columns.stream().anyMatch(operation.changed()::contains));
  }

  /** Reads the history from the start of a selection's first transaction to its last one's end. */
  private static Stream<Operation> leftOut(AuditLog log, List<Operation> selection) {
    long first = selection.get(0).no();
    long last = selection.get(selection.size() - 1).no();
    long start = Math.min(first, log.transactionOf(first).map(Range::first).orElse(first));
    long end = log.transactionOf(last).map(Range::last).orElse(last);
    // The rows of a truncate share its number.
    long previous = -1;
    long count = 0;
    for (Operation operation : selection) {
      count += operation.no() == previous ? 0 : 1;
      previous = operation.no();
    }
    if (end - start + 1 == count) {
      return Stream.empty();
    }
    int[] next = {0};
    Predicate<Operation> isLeftOut =
        operation -> {
          while (next[0] < selection.size() - 1 && selection.get(next[0]).no() < operation.no()) {
            next[0]++;
          }
          return selection.get(next[0]).no() != operation.no();
        };
    Function<Long, @Nullable Page> pageFrom =
        no -> no > end ? null : log.read(new Range(no, end), false);
    return Stream.iterate(
            pageFrom.apply(start),
            page -> page != null,
            page -> pageFrom.apply(page.covers().last() + 1))
        .<Event>flatMap(page -> page.events().stream())
        .filter(Operation.class::isInstance)
        .map(Operation.class::cast)
        .filter(isLeftOut);
  }
}
