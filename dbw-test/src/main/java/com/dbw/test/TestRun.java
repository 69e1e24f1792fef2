package com.dbw.test;

import com.dbw.DbwException;
import com.dbw.Watcher;
import com.dbw.test.ConnectionSource.OfDataSource;
import com.dbw.test.ConnectionSource.OfUrl;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What all tests of a JUnit run share: the watchers, the baselines, and which tests are running.
 * Thread-safe.
 */
final class TestRun implements StoreResource {
  private final String id = UUID.randomUUID().toString();
  private final Map<DataSource, Login> logins = new ConcurrentHashMap<>();
  private final Map<Login, FailoverDataSource> dataSources = new ConcurrentHashMap<>();
  private final Map<List<?>, SharedWatcher> watchers = new ConcurrentHashMap<>();
  private final Set<RunningTest> tests = ConcurrentHashMap.newKeySet();
  private final Map<String, DatabaseBaseline> baselines = new ConcurrentHashMap<>();
  private final Set<DataSource> closingExpected = ConcurrentHashMap.newKeySet();
  private final List<String> report = new CopyOnWriteArrayList<>();
  private final TestGate gate = new TestGate(Duration.ofMinutes(2));

  /** A watcher, with the {@link Login#database} that it watches. */
  record SharedWatcher(Watcher watcher, String database) {}

  @SuppressWarnings("deprecation") // JUnit 5 lacks the successor of getOrComputeIfAbsent
  static TestRun of(ExtensionContext context) {
    return Objects.requireNonNull(
        context
            .getRoot()
            .getStore(Namespace.GLOBAL)
            .getOrComputeIfAbsent(TestRun.class, key -> new TestRun(), TestRun.class));
  }

  /** Returns a text that no other run has, in this JVM or another. */
  String id() {
    return id;
  }

  /** Returns the watcher for a login and its options, and opens it the first time. */
  SharedWatcher watcher(ConnectionSource source, WatchOptions options) {
    if (source instanceof OfUrl url) {
      return watchers.computeIfAbsent(
          List.of(url, options),
          key -> {
            Watcher watcher = options.open(Watcher.builder(url.url(), url.user(), url.password()));
            return new SharedWatcher(watcher, Login.of(watcher::connect).database());
          });
    }
    DataSource dataSource = ((OfDataSource) source).dataSource();
    Login login = logins.computeIfAbsent(dataSource, key -> Login.of(key::getConnection));
    FailoverDataSource failover =
        dataSources.computeIfAbsent(login, key -> new FailoverDataSource());
    failover.prefer(dataSource);
    return watchers.computeIfAbsent(
        List.of(login, options),
        key ->
            new SharedWatcher(
                options.open(Watcher.builder(failover.asDataSource())), login.database()));
  }

  /** Notes that a test has begun, and which others it overlaps in its database. */
  synchronized void add(RunningTest test) {
    tests.forEach(test::noteOverlap);
    tests.add(test);
  }

  void remove(RunningTest test) {
    tests.remove(test);
  }

  /** Returns a database's baseline. The first call deals with killed runs, and takes it. */
  DatabaseBaseline baseline(SharedWatcher ofAllTables, Runnable settleKilledRuns) {
    return baselines.computeIfAbsent(
        ofAllTables.database,
        database -> {
          settleKilledRuns.run();
          return new DatabaseBaseline(ofAllTables.watcher);
        });
  }

  TestGate gate() {
    return gate;
  }

  /** Returns true the first time for a data source, whose closing the caller is then to report. */
  boolean expectClosing(DataSource dataSource) {
    return closingExpected.add(dataSource);
  }

  /** Does what cannot be done once a data source is closed. */
  void beforeClosing(DataSource dataSource) {
    closingExpected.remove(dataSource);
    for (RunningTest test : tests) {
      if (test.uses(new OfDataSource(dataSource))) {
        test.endEarly();
      }
    }
    Login login = logins.remove(dataSource);
    FailoverDataSource failover = login == null ? null : dataSources.get(login);
    if (failover != null) {
      if (!failover.hasOpenBeside(dataSource)) {
        closeWatchers(key -> key.get(0).equals(login));
      }
      failover.remove(dataSource);
    }
  }

  @Override
  public void close() {
    closeWatchers(key -> true);
    dataSources.clear();
    if (!report.isEmpty()) {
      log().warn("The tests have left this behind.\n{}", String.join("\n", report));
    }
  }

  private void closeWatchers(Predicate<List<?>> which) {
    for (List<?> key : List.copyOf(watchers.keySet())) {
      SharedWatcher shared = which.test(key) ? watchers.remove(key) : null;
      if (shared != null) {
        try (Watcher unused = shared.watcher) {
          endBaseline(shared);
        } catch (DbwException e) {
          // Usual when the tests have stopped their server, and no reason to fail the run.
          log()
              .warn(
                  "dbw could not check what the tests have left, or remove its triggers. If the database lives on, the"
                      + " next run that ends with its data source open removes them, and so does 'dbw -p'. {}",
                  e.getMessage());
        }
      }
    }
  }

  private void endBaseline(SharedWatcher shared) {
    DatabaseBaseline baseline = baselines.get(shared.database);
    if (baseline != null && baseline.watcher().equals(shared.watcher)) {
      baselines.remove(shared.database);
      List<String> lines = baseline.end();
      if (!lines.isEmpty()) {
        // What follows a semicolon in a URL may be a password.
        report.add(
            "In " + shared.database.replaceFirst(";.*", "") + ":\n  " + String.join("\n  ", lines));
      }
    }
  }

  private static Logger log() {
    return LoggerFactory.getLogger(DbwExtension.class);
  }
}
