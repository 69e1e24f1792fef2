package com.dbw.test;

import com.dbw.Changes;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Transaction;
import com.dbw.UsageException;
import com.dbw.internal.text.Words;
import com.dbw.render.TerminalText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractAssert;

/**
 * Assertions on changes. Each {@code has…} expects an operation of its own, in any order, and the
 * calls after it say more about that operation. Every call checks at once. A table or column that
 * does not exist is a {@link UsageException}.
 */
public class ChangesAssert extends AbstractAssert<ChangesAssert, Changes> {
  private static final int MOST_NAMED = 5;

  private final ChangesReader reader;
  private final List<Expectation> expectations;

  /** The tables whose schema changes are expected. */
  private final List<String> migrated;

  ChangesAssert(ChangesReader reader) {
    super(reader.changes(), ChangesAssert.class);
    this.reader = reader;
    this.expectations = List.of();
    this.migrated = List.of();
  }

  /** Continues a chain with these expectations. */
  ChangesAssert(ChangesAssert chain, List<Expectation> expectations) {
    this(chain, expectations, chain.migrated);
  }

  private ChangesAssert(
      ChangesAssert chain, List<Expectation> expectations, List<String> migrated) {
    super(chain.reader.changes(), ChangesAssert.class);
    this.migrated = migrated;
    this.reader = chain.reader;
    this.expectations = expectations;
    info.description(chain.info.description());
    info.overridingErrorMessage(chain.info.overridingErrorMessage());
  }

  /** Lets the expectations that follow wait for their changes, this long in all. */
  public ChangesAssert within(Duration timeout) {
    reader.waitUpTo(timeout);
    return this;
  }

  /** Looks at each row's first and last state only, as {@link Changes#net} does. */
  public ChangesAssert net() {
    reader.foldToNet();
    return this;
  }

  /** Expects an insert into a table. */
  public RowAssert<?> hasInserted(String table) {
    return checked(new RowAssert.Plain(this, plus(Kind.INSERT, table)));
  }

  /** Expects an update in a table. */
  public UpdateAssert hasUpdated(String table) {
    return checked(new UpdateAssert(this, plus(Kind.UPDATE, table), List.of()));
  }

  /** Expects a delete from a table. */
  public RowAssert<?> hasDeleted(String table) {
    return checked(new RowAssert.Plain(this, plus(Kind.DELETE, table)));
  }

  /** Expects a table to be truncated. */
  public ChangesAssert hasTruncated(String table) {
    return checked(new ChangesAssert(this, plus(Kind.TRUNCATE, table)));
  }

  /**
   * Expects a table to be created, altered, renamed or dropped. That accounts for all its schema
   * changes, but not for the rows that a new table holds.
   *
   * @param words each must be in one of their messages, such as {@code added column vip}
   */
  public ChangesAssert hasSchemaChange(String table, String... words) {
    while (!saysAll(reader.changes().table(table).schemaChanges(), words)) {
      readAgainOrFail(
          "Expecting a schema change of %s%s, but found none."
              .formatted(
                  table, words.length == 0 ? "" : " with '" + String.join("', '", words) + "'"));
    }
    return new ChangesAssert(
        this, expectations, Stream.concat(migrated.stream(), Stream.of(table)).toList());
  }

  private static boolean saysAll(List<Notice> changes, String... words) {
    return !changes.isEmpty()
        && Stream.of(words)
            .allMatch(word -> changes.stream().anyMatch(change -> change.message().contains(word)));
  }

  /**
   * Expects no operation or schema change but those expected so far. Fails if dbw may have missed
   * one.
   */
  public void andNothingElse() {
    requireNone("nothing else", UnaryOperator.identity(), () -> match().unmatched());
  }

  /** Expects no operation and no schema change. Fails if dbw may have missed one. */
  public void hasNoChanges() {
    rejectWaitForAbsence();
    requireNone("no changes", UnaryOperator.identity(), () -> reader.changes().operations());
  }

  /** Like {@link #hasNoChanges}, for some tables: names, qualified names or globs. */
  public ChangesAssert hasNoChangesIn(String table, String... more) {
    rejectWaitForAbsence();
    List<String> tables = new ArrayList<>(List.of(table));
    tables.addAll(List.of(more));
    UnaryOperator<Changes> narrowing = changes -> changes.table(tables.toArray(String[]::new));
    requireNone(
        "no changes in " + String.join(", ", tables),
        narrowing,
        () -> narrowing.apply(reader.changes()).operations());
    return this;
  }

  /**
   * Expects the net changes and the schema changes to be those in a file beside the test's source.
   * With {@code -Ddbw.accept=true} it writes that file. Fails if dbw may have missed a change.
   */
  public void matchesSnapshot() {
    matchesSnapshot(test("matchesSnapshot without a Path").snapshotPath(null));
  }

  /** Like {@link #matchesSnapshot()}, for one of several snapshots of a test method. */
  public void matchesSnapshot(String name) {
    matchesSnapshot(test("matchesSnapshot without a Path").snapshotPath(name));
  }

  /** Like {@link #matchesSnapshot()}, with a file of your choice. */
  public void matchesSnapshot(Path file) {
    SnapshotCheck snapshot = new SnapshotCheck(file, reader.unmasked(), reader.test());
    while (!snapshot.matches(reader.unfolded()) && reader.readAgain()) {
      // The changes may still be on their way.
    }
    requireNothingMissed("the snapshot's changes", UnaryOperator.identity(), () -> {});
    Optional<String> difference = snapshot.verify(reader.unfolded());
    if (difference.isPresent()) {
      throw failed(difference.get(), reader.hint().isEmpty() ? "" : "\n" + reader.hint());
    }
  }

  /** Lets the snapshot show columns though their names suggest a secret. It lifts no mask. */
  public ChangesAssert unmask(String... columns) {
    reader.unmasked().addAll(List.of(columns));
    return this;
  }

  /**
   * Expects the test to have sent this many statements, reads included. A batch is one. Fails
   * unless the data source goes through dbw-jdbc.
   */
  public ChangesAssert hasStatementCount(int count) {
    return requireStatements(Words.count(count, "statement"), total -> total == count);
  }

  /** Like {@link #hasStatementCount}, for an upper limit. */
  public ChangesAssert hasStatementCountAtMost(int most) {
    return requireStatements("at most " + Words.count(most, "statement"), total -> total <= most);
  }

  private ChangesAssert requireStatements(String claim, IntPredicate holds) {
    StatementCounter statements = test("A count of statements").statements();
    String whyNot = statements.whyNot(!reader.changes().isEmpty());
    if (whyNot != null) {
      throw failed("Expecting %s, but dbw cannot count them: %s".formatted(claim, whyNot), "");
    }
    int total = statements.total();
    if (!holds.test(total)) {
      throw failed(
          "Expecting %s, but found %d.".formatted(claim, total), "\n\n" + statements.describe());
    }
    return this;
  }

  private TestFacts test(String feature) {
    TestFacts test = reader.test();
    if (test == null) {
      throw new UsageException(
          feature + " needs a running test. Assert on the extension or its TestChanges.");
    }
    return test;
  }

  /** Returns the inserts that fit the latest expectation for a table, before the last one. */
  List<Operation> expectedInserts(String table) {
    List<Operation> inTable = reader.changes().table(table).operations();
    for (int i = expectations.size() - 2; i >= 0; i--) {
      Expectation earlier = expectations.get(i);
      List<Operation> fitting = earlier.fitting(reader.changes());
      if (earlier.kind() != Kind.INSERT || fitting.isEmpty() || !inTable.contains(fitting.get(0))) {
        continue;
      } else if (fitting.size() > earlier.count()) {
        throw failed(
            "Expecting a reference to %s, but %d rows fit that. Say more about the one that is meant."
                .formatted(earlier, fitting.size()));
      }
      return fitting;
    }
    throw new UsageException(
        "referencing needs the new row first. Put hasInserted(\"%s\") earlier in the chain."
            .formatted(table));
  }

  Expectation last() {
    return expectations.get(expectations.size() - 1);
  }

  List<Expectation> replacingLast(Expectation expectation) {
    List<Expectation> all = new ArrayList<>(expectations);
    all.set(all.size() - 1, expectation);
    return all;
  }

  /** Fails unless the expectations of a chain are met, and returns it. */
  static <T extends ChangesAssert> T checked(T next) {
    var unused = ((ChangesAssert) next).match();
    return next;
  }

  private List<Expectation> plus(Kind kind, String table) {
    List<Expectation> all = new ArrayList<>(expectations);
    all.add(new Expectation(kind, table, List.of(), OptionalInt.empty()));
    return all;
  }

  private ExpectationMatcher match() {
    while (true) {
      ExpectationMatcher matcher = new ExpectationMatcher(reader.changes(), expectations);
      if (matcher.problem().isEmpty()) {
        return matcher;
      }
      readAgainOrFail(matcher.problem().get());
    }
  }

  private void readAgainOrFail(String problem) {
    if (!reader.readAgain()) {
      Duration timeout = reader.timeout();
      throw failed(
          problem
              + (timeout == null ? "" : " Waited " + timeout.toMillis() + " ms.")
              + NetHint.of(reader.changes(), expectations));
    }
  }

  /**
   * Checks a claim that something did not happen. That holds only if dbw has seen all that did.
   *
   * @param tables narrows changes to the tables that the claim is about
   * @param check fails if the changes contradict the claim
   */
  void requireAllSeen(String claim, UnaryOperator<Changes> tables, Runnable check) {
    requireNothingMissed(
        claim,
        tables,
        () -> {
          requireExpectedSchema(claim, tables);
          check.run();
        });
  }

  private void requireNothingMissed(String claim, UnaryOperator<Changes> tables, Runnable check) {
    check.run();
    Changes before = reader.changes();
    List<Transaction> open = reader.awaitOpenTransactions(tables);
    if (!reader.changes().equals(before)) {
      check.run();
    }
    String missed = "Expecting " + claim + ", but dbw may have missed some: ";
    for (Notice notice : reader.changes().notices()) {
      // Not only gaps: a table that was created or dropped may have changed while unwatched.
      if (notice.kind() == Notice.Kind.GAP || notice.kind() == Notice.Kind.WATCH) {
        throw failed(missed + notice.message());
      }
    }
    Changes doubtful = reader.doubtful(tables);
    if (!doubtful.isEmpty()) {
      throw failed(missed + TestWriters.explainDoubtful(doubtful));
    } else if (!open.isEmpty()) {
      throw failed(
          ("%sa transaction has written and is still open (%s). End it first, or pass its"
                  + " connection to TestChanges.including. If it is not the test's, say whose"
                  + " changes are meant, as in only(c -> c.byApp(\"shop\")).")
              .formatted(missed, TestWriters.names(open)));
    }
  }

  private void requireExpectedSchema(String claim, UnaryOperator<Changes> tables) {
    List<Notice> unexpected = new ArrayList<>(tables.apply(reader.changes()).schemaChanges());
    migrated.forEach(table -> unexpected.removeAll(reader.changes().table(table).schemaChanges()));
    if (!unexpected.isEmpty()) {
      Notice first = unexpected.get(0);
      boolean hidesRows =
          first.cause().outdatesRows() || first.cause() == Notice.Cause.TABLE_CREATED;
      throw failed(
          "Expecting %s, but found a schema change%s: %s. If it is meant, expect it with hasSchemaChange."
              .formatted(
                  claim,
                  hidesRows ? ", with which dbw may have missed rows" : "",
                  first.message()));
    }
  }

  private void requireNone(
      String claim, UnaryOperator<Changes> tables, Supplier<List<Operation>> found) {
    requireAllSeen(claim, tables, () -> requireEmpty(claim, found.get()));
  }

  private void requireEmpty(String claim, List<Operation> found) {
    if (!found.isEmpty()) {
      throw failed(
          "Expecting %s, but found %s%s.%s"
              .formatted(
                  claim,
                  found.stream()
                      .limit(MOST_NAMED)
                      .map(ChangesAssert::name)
                      .collect(Collectors.joining(", ")),
                  found.size() > MOST_NAMED ? " and " + (found.size() - MOST_NAMED) + " more" : "",
                  NetHint.of(reader.changes(), expectations)));
    }
  }

  private void rejectWaitForAbsence() {
    if (reader.timeout() != null && expectations.isEmpty() && migrated.isEmpty()) {
      throw new UsageException(
          "within waits for changes, not for their absence. First expect a change that comes last.");
    }
  }

  private static String name(Operation operation) {
    return "No. %d (%s %s%s)"
        .formatted(
            operation.no(),
            operation.found() ? "found in" : operation.kind(),
            operation.table().name(),
            operation.key().isEmpty() ? "" : " " + operation.key());
  }

  private Failure failed(String problem) {
    return failed(TerminalText.escape(problem), "\n\n" + Diff.of(reader.changes()) + reader.hint());
  }

  /** Takes text that is safe for a terminal. An overriding message replaces only the first. */
  private Failure failed(String problem, String details) {
    String overriding = info.overridingErrorMessage();
    return new Failure(
        (info.hasDescription() ? "[" + info.descriptionText() + "] " : "")
            + (overriding != null ? overriding : problem)
            + details);
  }

  /** A failure that shows the changes already. */
  static final class Failure extends AssertionError {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }
}
