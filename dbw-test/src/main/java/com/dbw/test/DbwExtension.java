package com.dbw.test;

import com.dbw.Changes;
import com.dbw.UsageException;
import com.dbw.Watcher;
import com.dbw.test.RunningTest.Rules;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.assertj.core.api.AssertProvider;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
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
        BeforeEachCallback,
        BeforeTestExecutionCallback,
        AfterTestExecutionCallback,
        AfterEachCallback,
        InvocationInterceptor,
        ParameterResolver {

  private final Access access;
  private final List<String> tables = new ArrayList<>();
  private final List<String> ignored = new ArrayList<>();
  private final List<String> masked = new ArrayList<>();
  private final Set<RunningTest> running = ConcurrentHashMap.newKeySet();
  private UnaryOperator<Changes> narrowing = UnaryOperator.identity();
  private boolean undoes;

  private DbwExtension(Access access) {
    this.access = access;
  }

  /** Watches through a data source, which must have a connection to spare. */
  public static DbwExtension watching(DataSource dataSource) {
    return watching(() -> dataSource);
  }

  /** Watches through a data source that is asked for before each test. */
  public static DbwExtension watching(Supplier<? extends DataSource> dataSource) {
    return new DbwExtension(context -> new Route.Pooled(dataSource.get()));
  }

  /** Watches through a connection of dbw's own. */
  public static DbwExtension watching(String url, String user, String password) {
    return new DbwExtension(context -> new Route.Direct(url, user, password));
  }

  /**
   * Watches the data source of a Spring test's application context. In a {@code @Transactional}
   * test, it flushes the transaction and sees its uncommitted changes. Use a static field.
   */
  public static DbwExtension watchingSpring() {
    return new DbwExtension(new SpringAccess());
  }

  /**
   * Takes back what each test committed, its before-each and after-each methods included. A test
   * whose changes cannot be taken back exactly fails.
   */
  public DbwExtension undoAfterEach() {
    undoes = true;
    return this;
  }

  /** See {@link Watcher.Builder#tables}. */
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

  /** Says whose changes all tests see and take back, as in {@code only(c -> c.byApp("shop"))}. */
  public DbwExtension only(UnaryOperator<Changes> narrowing) {
    UnaryOperator<Changes> earlier = this.narrowing;
    this.narrowing = changes -> narrowing.apply(earlier.apply(changes));
    return this;
  }

  /**
   * Returns the running test's changes, which are also what a test parameter gives.
   *
   * @throws UsageException if no test runs, or several do and this thread is none's
   */
  public TestChanges test() {
    List<RunningTest> all = List.copyOf(running);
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
    if (access.isReadyEarly()) {
      // Triggers cannot be created once a test's transaction has written to their tables.
      Route route = access.route(context);
      SharedDatabases.of(context).at(route).watcher(route, choices());
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Rules rules = new Rules(choices(), narrowing, undoes);
    RunningTest test = new RunningTest(context, access, rules, running::remove);
    running.add(test);
    context.getStore(Namespace.create(this)).put(RunningTest.class, test);
  }

  @Override
  public void beforeTestExecution(ExtensionContext context) {
    testsOf(context).forEach(test -> test.changes().startOver());
  }

  @Override
  public void afterTestExecution(ExtensionContext context) {
    explainFailure(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    explainFailure(context);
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
  public void interceptAfterEachMethod(
      Invocation<Void> invocation, ReflectiveInvocationContext<Method> on, ExtensionContext context)
      throws Throwable {
    proceed(invocation, context);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == TestChanges.class && !testsOf(context).isEmpty();
  }

  @Override
  public TestChanges resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return testsOf(context).get(0).changes();
  }

  private void proceed(Invocation<Void> invocation, ExtensionContext context) throws Throwable {
    testsOf(context).forEach(RunningTest::moveToThisThread);
    invocation.proceed();
  }

  private void explainFailure(ExtensionContext context) {
    context
        .getExecutionException()
        .ifPresent(failure -> testsOf(context).forEach(test -> test.explain(failure)));
  }

  /** Empty outside a test, and when the test could not be started. */
  private List<RunningTest> testsOf(ExtensionContext context) {
    Object test = context.getStore(Namespace.create(this)).get(RunningTest.class);
    return test == null ? List.of() : List.of((RunningTest) test);
  }

  private SharedDatabase.Choices choices() {
    return new SharedDatabase.Choices(
        List.copyOf(tables), List.copyOf(ignored), List.copyOf(masked));
  }
}
