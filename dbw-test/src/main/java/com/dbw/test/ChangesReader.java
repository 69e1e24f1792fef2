package com.dbw.test;

import com.dbw.Changes;
import com.dbw.Transaction;
import com.dbw.UsageException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Holds the changes that a chain of assertions looks at, and reads them again while it waits. */
final class ChangesReader {
  private static final Duration BETWEEN_READS = Duration.ofMillis(10);

  /** Time for a background job or a parallel test to end a transaction. */
  private static final Duration OPEN_TRANSACTION_WAIT = Duration.ofSeconds(2);

  private final @Nullable Supplier<Reading> source;
  private final @Nullable TestFacts test;
  private final List<String> unmasked = new ArrayList<>();
  private Changes unfolded;
  private Reading latest;
  private boolean net;
  private @Nullable Duration timeout;
  private long waitingSince;

  /**
   * A test's changes at one moment.
   *
   * @param doubtful tests for a transaction that is left out, but that the test may have made
   * @param hint a line for a failure on what is left out; or nothing
   */
  record Reading(Changes changes, Predicate<Transaction> doubtful, String hint) {
    Reading(Changes changes) {
      this(changes, transaction -> false, "");
    }
  }

  private ChangesReader(
      Reading first, @Nullable Supplier<Reading> source, @Nullable TestFacts test) {
    this.test = test;
    this.unfolded = first.changes;
    this.latest = first;
    this.source = source;
  }

  static ChangesReader of(Changes changes) {
    return new ChangesReader(new Reading(changes), null, null);
  }

  static ChangesReader live(Supplier<Reading> source, @Nullable TestFacts test) {
    return new ChangesReader(source.get(), source, test);
  }

  Changes changes() {
    return latest.changes;
  }

  /** Returns null for changes that do not come from the extension. */
  @Nullable TestFacts test() {
    return test;
  }

  /** Returns the list of the columns that a snapshot is not to take for secrets. */
  List<String> unmasked() {
    return unmasked;
  }

  /** Returns the changes as they were read, whether or not the chain looks at their net effect. */
  Changes unfolded() {
    return unfolded;
  }

  String hint() {
    return latest.hint;
  }

  /** Returns the changes in some tables that are left out, but may be the test's. */
  Changes doubtful(UnaryOperator<Changes> tables) {
    return tables.apply(changes()).withWriters(latest.doubtful);
  }

  @Nullable Duration timeout() {
    return timeout;
  }

  void foldToNet() {
    net = true;
    keep(latest);
  }

  void waitUpTo(Duration longest) {
    if (source == null) {
      throw new UsageException(
          "These changes are final, so waiting cannot help. Assert on the extension, its"
              + " TestChanges or a Capture.");
    }
    timeout = longest;
    waitingSince = System.nanoTime();
  }

  /** Reads again after a moment, unless the time of {@link #waitUpTo} is up. */
  boolean readAgain() {
    return timeout != null && readAgain(waitingSince, timeout);
  }

  /** Waits briefly for the transactions that are open in some tables, and returns the rest. */
  List<Transaction> awaitOpenTransactions(UnaryOperator<Changes> tables) {
    long since = System.nanoTime();
    List<Transaction> open = openTransactions(tables);
    while (!open.isEmpty() && readAgain(since, OPEN_TRANSACTION_WAIT)) {
      List<String> ids = open.stream().map(Transaction::id).toList();
      open = openTransactions(tables).stream().filter(each -> ids.contains(each.id())).toList();
    }
    return open;
  }

  private List<Transaction> openTransactions(UnaryOperator<Changes> tables) {
    Predicate<Transaction> own = changes().writers().orElse(transaction -> true);
    return tables.apply(changes()).withWriters(own.or(latest.doubtful)).openTransactions();
  }

  private boolean readAgain(long since, Duration longest) {
    if (source == null || Duration.ofNanos(System.nanoTime() - since).compareTo(longest) >= 0) {
      return false;
    }
    try {
      Thread.sleep(BETWEEN_READS.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    Reading reading = source.get();
    unfolded = reading.changes;
    keep(reading);
    return true;
  }

  private void keep(Reading reading) {
    latest = net ? new Reading(reading.changes.net(), reading.doubtful, reading.hint) : reading;
  }
}
