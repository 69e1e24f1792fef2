package com.dbw.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Transaction;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.Writer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides which transactions are one test's. Thread-safe.
 *
 * <p>A test has all transactions that its {@link Filter} lets through, except those known to be
 * another test's. One that the filter leaves out is <em>doubtful</em> if the test may have made it
 * all the same. A doubtful transaction fails an undo, and a claim that something did not happen.
 *
 * <p>Anyone may have written the rows that dbw found in a new table. They are doubtful if a filter
 * leaves them out, and an undo leaves them with their table.
 */
final class TestWriters {
  /** Starts the application name of each connection from {@code connect()}, in any JVM. */
  private static final String APP_PREFIX = "dbw test ";

  private final Watcher watcher;
  private final String appName;
  private final Set<TestWriters> overlapping = ConcurrentHashMap.newKeySet();
  private volatile Filter filter;
  private volatile boolean hasOwnConnection;
  private volatile Set<String> sessions = Set.of();

  /**
   * What {@code only} and {@code onlyTag} have asked for.
   *
   * @param claim the transactions that a test has named as its own, which other tests leave alone.
   *     An extension's filter claims nothing, since all its tests share it
   * @param hasMatched whether the filter has been seen to fit a writer, and so is not misspelt
   */
  record Filter(
      UnaryOperator<Changes> narrowing,
      @Nullable Predicate<Transaction> claim,
      AtomicBoolean hasMatched) {

    static Filter none() {
      return new Filter(UnaryOperator.identity(), null, new AtomicBoolean());
    }

    Filter and(UnaryOperator<Changes> next, @Nullable Predicate<Transaction> nextClaim) {
      return new Filter(
          changes -> next.apply(narrowing.apply(changes)),
          nextClaim == null ? claim : claim == null ? nextClaim : claim.and(nextClaim),
          new AtomicBoolean());
    }
  }

  /**
   * The test's part of some changes.
   *
   * @param isNamed whether the filter says whose changes are meant, and not only which tables
   */
  record Share(Changes own, Predicate<Transaction> doubtful, boolean isNamed) {}

  /** Extensions of the same test give the same id. */
  TestWriters(Watcher watcher, String testId, Filter filter) {
    this.watcher = watcher;
    this.appName = APP_PREFIX + UUID.nameUUIDFromBytes(testId.getBytes(UTF_8));
    this.filter = filter;
  }

  Filter filter() {
    return filter;
  }

  void setFilter(Filter filter) {
    this.filter = filter;
  }

  /** Returns the application name for the test's own connection, and notes that it has one. */
  String takeAppName() {
    hasOwnConnection = true;
    return appName;
  }

  /** Tells other tests that the open transactions of these sessions are not theirs. */
  void setSessions(Set<String> sessions) {
    this.sessions = sessions;
  }

  /** Notes that two tests run at once in one database. */
  void overlap(TestWriters other) {
    if (!appName.equals(other.appName)) {
      overlapping.add(other);
      other.overlapping.add(this);
    }
  }

  boolean isOverlapped() {
    return !overlapping.isEmpty();
  }

  Share share(Changes all) {
    Filter current = filter;
    Changes narrowed = current.narrowing.apply(all);
    Optional<Predicate<Transaction>> named = narrowed.writers();
    Predicate<Transaction> passes = named.orElse(transaction -> true);
    List<Transaction> open = all.openTransactions();
    Predicate<Transaction> others = each -> isAnotherTests(each, open.contains(each));
    Predicate<Transaction> own = passes.and(others.negate()).or(this::isOwnConnection);
    if (named.isPresent() && all.transactions().stream().anyMatch(each -> fits(passes, each))) {
      current.hasMatched.set(true);
    }
    boolean hasMatched = current.hasMatched.get();
    Set<Transaction> found = ofFoundRows(all);
    Predicate<Transaction> doubtful =
        each ->
            !own.test(each)
                && !others.test(each)
                && !isUndo(each)
                && (!hasMatched || found.contains(each) || (!hasTag(each) && isOwnWriter(each)));
    return new Share(narrowed.withWriters(own), doubtful, named.isPresent());
  }

  /** Returns the test's changes in all tables, or refuses if some may be someone else's. */
  Changes requireUndoable(Changes all, Share share) {
    Changes own = withoutFoundRows(all, share.own.writers().orElseThrow());
    List<Transaction> unmarked =
        own.transactions().stream().filter(each -> !isOwnConnection(each)).toList();
    boolean inParallel =
        isOverlapped() || all.transactions().stream().anyMatch(this::isOtherConnection);
    if (inParallel && filter.claim == null && !unmarked.isEmpty()) {
      throw new UndoRefusedException(
          "Other tests ran at the same time, and some changes may be theirs. Tell the tests apart"
              + " with TestChanges.onlyTag or connect, or run them in turn.");
    }
    if (!share.isNamed && !unmarked.isEmpty()) {
      // Where the dialect cannot tell who the test is, a lone writer counts as the test.
      Writer test = watcher.writer().orElse(Writer.of(unmarked.get(0)));
      List<Transaction> strangers =
          unmarked.stream().filter(each -> !Writer.of(each).equals(test) && !isUndo(each)).toList();
      if (!strangers.isEmpty()) {
        throw new UndoRefusedException(
            ("Another writer than the test (%s) made changes: %s. Say whose are meant, as in"
                    + " only(c -> c.byApp(\"shop\")), or with byUser, byTag or byAnyone.")
                .formatted(test, names(strangers)));
      }
    }
    return own;
  }

  /** Tells whether a test of any run, or its undo, may have made a transaction. */
  static boolean mayBeOfTest(Watcher watcher, Transaction transaction) {
    Writer writer = Writer.of(transaction);
    boolean isRenamed =
        Writer.DBW.equals(writer.app()) || String.valueOf(writer.app()).startsWith(APP_PREFIX);
    return watcher
        .writer()
        .map(test -> writer.equals(isRenamed ? test.withApp(writer.app()) : test))
        .orElse(true);
  }

  /** Returns some writers' changes, less the rows that dbw found in new tables. */
  static Changes withoutFoundRows(Changes all, Predicate<Transaction> writers) {
    return all.withWriters(writers.and(Predicate.not(ofFoundRows(all)::contains)));
  }

  private static Set<Transaction> ofFoundRows(Changes all) {
    return all.operations().stream()
        .filter(Operation::found)
        .map(Operation::transaction)
        .collect(Collectors.toSet());
  }

  /** Says why doubtful changes fail a test, and what to do. */
  static String explainDoubtful(Changes doubtful) {
    return ("only or onlyTag leaves out changes that may be the test's, made by %s. Check the name"
            + " or tag, or take this writer in.")
        .formatted(names(doubtful.transactions()));
  }

  /** Names who made some transactions. */
  static String names(List<Transaction> transactions) {
    return transactions.stream()
        .map(each -> Writer.of(each) + (hasTag(each) ? ", tag " + each.tag() : ""))
        .distinct()
        .collect(Collectors.joining("; "));
  }

  /** Tells whether a filter takes a transaction, or would if the test's writer had made it. */
  private boolean fits(Predicate<Transaction> passes, Transaction made) {
    return passes.test(made)
        || watcher
            .writer()
            .map(
                test ->
                    new Transaction(
                        made.database(),
                        "",
                        made.at(),
                        test.user(),
                        test.app(),
                        test.client(),
                        null,
                        null))
            .filter(passes)
            .isPresent();
  }

  private boolean isAnotherTests(Transaction transaction, boolean isOpen) {
    if (isOtherConnection(transaction)) {
      return true;
    } else if (claims(transaction) && !isOpen) {
      return false;
    } else if (isUndo(transaction)) {
      return isOverlapped() || hasOwnConnection || filter.claim != null;
    }
    String session = String.valueOf(transaction.session());
    return overlapping.stream()
        .anyMatch(
            other -> other.claims(transaction) || (isOpen && other.sessions.contains(session)));
  }

  private static boolean hasTag(Transaction transaction) {
    return transaction.tag() != null && !transaction.tag().isEmpty();
  }

  private boolean claims(Transaction transaction) {
    Predicate<Transaction> claim = filter.claim;
    return claim != null && claim.test(transaction);
  }

  private boolean isOwnWriter(Transaction transaction) {
    return watcher.writer().filter(Writer.of(transaction)::equals).isPresent();
  }

  private boolean isOwnConnection(Transaction transaction) {
    return appName.equals(transaction.app());
  }

  private boolean isOtherConnection(Transaction transaction) {
    return String.valueOf(transaction.app()).startsWith(APP_PREFIX)
        && !isOwnConnection(transaction);
  }

  private boolean isUndo(Transaction transaction) {
    return Writer.DBW.equals(transaction.app())
        && watcher
            .writer()
            .filter(test -> test.withApp(Writer.DBW).equals(Writer.of(transaction)))
            .isPresent();
  }
}
