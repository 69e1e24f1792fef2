package com.dbw.test;

import com.dbw.Changes;
import com.dbw.UsageException;
import com.dbw.Watcher;
import com.dbw.test.ConnectionSource.OfDataSource;
import com.dbw.test.ConnectionSource.OfUrl;
import com.dbw.test.RunningTest.Undoing;
import com.dbw.test.TestRun.SharedWatcher;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.api.AssertProvider;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Gives each test the changes that it made to a database, and adds them to any failure.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final DbwExtension db = DbwExtension.watching(dataSource).undoAfterEach();
 *
 * &#64;Test
 * void sellsAMug() {
 *   shop.sell("mug");
 *   assertThat(db).hasUpdated("product").withKey("mug").changing("stock", 10, 9).andNothingElse();
 * }
 * </pre>
 *
 * <p>A test may also declare a {@link TestChanges} parameter. Extensions that lead to the same
 * database, with the same tables and columns, share one {@link Watcher} until the end of the test
 * run. Make all choices before the first test starts.
 */
public final class DbwExtension
    implements AssertProvider<ChangesAssert>,
        BeforeAllCallback,
        AfterAllCallback,
        ExecutionCondition,
        BeforeEachCallback,
        BeforeTestExecutionCallback,
        AfterTestExecutionCallback,
        AfterEachCallback,
        InvocationInterceptor,
        ParameterResolver {

  /** The unique id of a test that has before-each callbacks, as opposed to a container. */
  private static final Pattern TEST_ID =
      Pattern.compile(".*\\[(method|test-factory|test-template-invocation):[^\\]]*]");

  private static final boolean HAS_SPRING_TESTS =
      Stream.of(
              "org.springframework.test.context.TestContextAnnotationUtils",
              "org.springframework.transaction.annotation.Transactional")
          .allMatch(TestConnections::isOnClassPath);

  private final Function<ExtensionContext, ConnectionSource> source;
  private final boolean isOfSpring;
  private final long created = System.nanoTime();
  private final List<String> keptSequences = new ArrayList<>();
  private final List<String> tables = new ArrayList<>();
  private final List<String> ignored = new ArrayList<>();
  private final List<String> masked = new ArrayList<>();
  private final Set<RunningTest> running = ConcurrentHashMap.newKeySet();
  private TestWriters.Filter filter = TestWriters.Filter.none();
  private boolean undoes;

  private DbwExtension(Function<ExtensionContext, ConnectionSource> source, boolean isOfSpring) {
    this.source = source;
    this.isOfSpring = isOfSpring;
  }

  /** Watches through a data source, which must have a connection to spare. */
  public static DbwExtension watching(DataSource dataSource) {
    return watching(() -> dataSource);
  }

  /** Watches through a data source that is asked for before each test. */
  public static DbwExtension watching(Supplier<? extends DataSource> dataSource) {
    return new DbwExtension(context -> new OfDataSource(dataSource.get()), false);
  }

  /** Watches through a connection of dbw's own. */
  public static DbwExtension watching(String url, String user, String password) {
    return new DbwExtension(context -> new OfUrl(url, user, password), false);
  }

  /** Watches the data source of a Spring test's application context. Use a static field. */
  public static DbwExtension watchingSpring() {
    return new DbwExtension(DbwExtension::springSource, true);
  }

  private static ConnectionSource springSource(ExtensionContext context) {
    DataSource dataSource = SpringTestContext.dataSource(context);
    TestRun run = TestRun.of(context);
    if (run.expectClosing(dataSource)) {
      // @DirtiesContext closes the pool before JUnit ends the test.
      SpringTestContext.onClose(context, () -> run.beforeClosing(dataSource));
    }
    return new OfDataSource(dataSource);
  }

  /**
   * Takes back what each test committed in any table, from before its set-up to after its clean-up,
   * and winds sequences and identities back. A test fails if its changes cannot be taken back
   * exactly, or if someone else wrote too.
   */
  public DbwExtension undoAfterEach() {
    undoes = true;
    return this;
  }

  /**
   * Has {@link #undoAfterEach} leave sequences alone, for the rest of the run: names or globs of
   * sequences, or of the tables that draw from them.
   */
  public DbwExtension keepSequences(String... names) {
    keptSequences.addAll(List.of(names));
    return this;
  }

  /** Limits assertions to some tables, as {@link Watcher.Builder#tables} does. Undo covers all. */
  public DbwExtension tables(String... names) {
    tables.addAll(List.of(names));
    return this;
  }

  /** See {@link Watcher.Builder#ignore}. */
  public DbwExtension ignore(String... columns) {
    ignored.addAll(List.of(columns));
    return this;
  }

  /** See {@link Watcher.Builder#mask}. */
  public DbwExtension mask(String... columns) {
    masked.addAll(List.of(columns));
    return this;
  }

  /**
   * Says whose changes all tests see and take back, as in {@code only(c -> c.byApp("shop"))}. A
   * narrowing to tables holds for assertions only.
   */
  public DbwExtension only(UnaryOperator<Changes> narrowing) {
    filter = filter.and(narrowing, null);
    return this;
  }

  /**
   * Returns the running test's changes, which are also what a test parameter gives.
   *
   * @throws UsageException if no test runs, or several do and this thread is none's
   */
  public TestChanges test() {
    List<RunningTest> all = running.stream().filter(test -> !test.isClosed()).toList();
    List<RunningTest> found =
        all.size() == 1 ? all : all.stream().filter(RunningTest::isOnThisThread).toList();
    if (found.size() != 1) {
      throw new UsageException(
          all.isEmpty()
              ? "No test is running. Put @RegisterExtension on the field, and call this in a test."
              : "Several tests are running. Declare a TestChanges parameter, and use that.");
    }
    return found.get(0).changes();
  }

  /** Returns what the running test has changed so far. */
  public Changes changes() {
    return test().changes();
  }

  /** Lets AssertJ's own {@code assertThat} take this extension. */
  @Override
  public ChangesAssert assertThat() {
    return test().assertThat();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    if (isOfSpring) {
      openForSpring(context);
    } else {
      store(context).put(BaselineHolds.class, new BaselineHolds());
    }
  }

  /** Triggers cannot be created once a test's transaction has written to their tables. */
  private void openForSpring(ExtensionContext context) {
    ConnectionSource from = source.apply(context);
    TestRun.of(context).watcher(from, options());
    if (undoes) {
      undoing(context, from);
    }
  }

  @Override
  public void interceptAfterAllMethod(
      Invocation<Void> invocation, ReflectiveInvocationContext<Method> on, ExtensionContext context)
      throws Throwable {
    afterAll(context); // the method may close the pool
    invocation.proceed();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (!isOfSpring) {
      holds(context).close();
    }
  }

  /**
   * Disables no test. JUnit asks conditions before it calls any extension's {@code beforeEach}, so
   * a capture that starts here also covers what those write, such as Spring's {@code @Sql}.
   */
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    if (TEST_ID.matcher(context.getUniqueId()).matches()) {
      enterGate(context);
      try {
        start(context, source.apply(context));
      } catch (RuntimeException e) {
        // Another extension may still have to start the database. beforeEach tries again.
      }
      addSpringHook(context, () -> ensureStarted(context));
    } else if (context.getTestMethod().isEmpty()) {
      addSpringHook(
          context,
          () -> {
            try {
              openForSpring(context);
            } catch (UsageException e) {
              // The class's @Sql may still have to create a named table. beforeAll tries again.
            }
          });
    }
    return ConditionEvaluationResult.enabled("dbw disables no test");
  }

  /** All extensions of a test share its place at the gate, which is given up after their undos. */
  @SuppressWarnings("deprecation") // JUnit 5 lacks the successor of getOrComputeIfAbsent
  private static void enterGate(ExtensionContext context) {
    if (HAS_SPRING_TESTS) {
      context
          .getStore(Namespace.GLOBAL)
          .getOrComputeIfAbsent(
              TestGate.class,
              key -> TestRun.of(context).gate().enter(SpringTestContext.rollsBack(context)));
    }
  }

  private void addSpringHook(ExtensionContext context, Runnable hook) {
    if (isOfSpring) {
      store(context).put(SpringHooks.class, SpringHooks.add(hook));
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    ensureStarted(context);
    running.removeIf(RunningTest::isClosed);
    running.add(testOf(context).orElseThrow());
  }

  private void ensureStarted(ExtensionContext context) {
    ConnectionSource current = source.apply(context);
    SharedWatcher watcher = TestRun.of(context).watcher(current, options());
    if (testOf(context).filter(test -> test.uses(watcher) && !test.isClosed()).isEmpty()) {
      // Either the first try failed, or another extension has since switched databases or pools.
      testOf(context).ifPresent(RunningTest::discard);
      start(context, current);
    }
  }

  @Override
  public void beforeTestExecution(ExtensionContext context) {
    testOf(context).ifPresent(RunningTest::startOver);
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    addChangesToFailure(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    addChangesToFailure(context);
  }

  // A timeout may run each method on a thread of its own, which only an interceptor gets to see.
  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation, ReflectiveInvocationContext<Method> on, ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation, ReflectiveInvocationContext<Method> on, ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation, ReflectiveInvocationContext<Method> on, ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext on, ExtensionContext context)
      throws Throwable {
    testOf(context).orElseThrow().runDynamicTest(invocation, context);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation, ReflectiveInvocationContext<Method> on, ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestChanges.class && testOf(context).isPresent();
  }

  @Override
  public TestChanges resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return testOf(context).orElseThrow().changes();
  }

  private void proceed(Invocation<Void> invocation, ExtensionContext context) throws Throwable {
    testOf(context).ifPresent(RunningTest::moveToThisThread);
    invocation.proceed();
  }

  private void addChangesToFailure(ExtensionContext context) {
    context
        .getExecutionException()
        .ifPresent(failure -> testOf(context).ifPresent(test -> test.addChangesTo(failure)));
  }

  private void start(ExtensionContext context, ConnectionSource from) {
    TestRun run = TestRun.of(context);
    SharedWatcher watcher = run.watcher(from, options());
    Undoing undoing = undoes ? undoing(context, from) : null;
    RunningTest test = new RunningTest(run, context, from, watcher, filter, undoing);
    store(context).put(RunningTest.class, test);
  }

  private Undoing undoing(ExtensionContext context, ConnectionSource from) {
    TestRun run = TestRun.of(context);
    SharedWatcher all = run.watcher(from, options().withAllTables());
    DatabaseBaseline database =
        run.baseline(
            all,
            () ->
                KilledRun.settle(
                    all.watcher(),
                    context.getConfigurationParameter(KilledRun.SETTING),
                    Duration.ofNanos(System.nanoTime() - created),
                    keptSequences));
    database.keep(keptSequences);
    holds(context).add(database, all.watcher());
    return new Undoing(all.watcher(), database);
  }

  /** Those of the class, or the test's own if this extension is not in a static field. */
  @SuppressWarnings("deprecation") // as above
  private BaselineHolds holds(ExtensionContext context) {
    return Objects.requireNonNull(
        store(context)
            .getOrComputeIfAbsent(
                BaselineHolds.class, key -> new BaselineHolds(), BaselineHolds.class));
  }

  private ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(Namespace.create(this));
  }

  /** Empty outside a test, and when the test could not be started. */
  private Optional<RunningTest> testOf(ExtensionContext context) {
    return Optional.ofNullable(store(context).get(RunningTest.class, RunningTest.class));
  }

  private WatchOptions options() {
    return new WatchOptions(tables, ignored, masked, tables.isEmpty());
  }
}
