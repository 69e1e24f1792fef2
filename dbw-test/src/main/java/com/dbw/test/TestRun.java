package com.dbw.test;

import com.dbw.DbwException;
import com.dbw.Watcher;
import com.dbw.test.ConnectionSource.OfDataSource;
import com.dbw.test.ConnectionSource.OfUrl;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.slf4j.LoggerFactory;

/** What all tests of a JUnit run share: the watchers, and which tests are running. Thread-safe. */
final class TestRun implements StoreResource {
  private final String id = UUID.randomUUID().toString();
  private final Map<DataSource, Login> logins = new ConcurrentHashMap<>();
  private final Map<Login, FailoverDataSource> dataSources = new ConcurrentHashMap<>();
  private final Map<List<?>, SharedWatcher> watchers = new ConcurrentHashMap<>();
  private final Map<TestWriters, String> runningInDatabase = new HashMap<>();

  /** A watcher, with the {@link Login#database} that it watches. */
  record SharedWatcher(Watcher watcher, String database) {}

  @SuppressWarnings("deprecation") // JUnit 5 lacks the successor of getOrComputeIfAbsent
  static TestRun of(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(Namespace.GLOBAL)
        .getOrComputeIfAbsent(TestRun.class, key -> new TestRun(), TestRun.class);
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
  synchronized void add(TestWriters test, String database) {
    runningInDatabase.forEach(
        (other, itsDatabase) -> {
          if (itsDatabase.equals(database)) {
            test.overlap(other);
          }
        });
    runningInDatabase.put(test, database);
  }

  synchronized void remove(TestWriters test) {
    runningInDatabase.remove(test);
  }

  @Override
  public void close() {
    for (SharedWatcher shared : watchers.values()) {
      try {
        shared.watcher.close();
      } catch (DbwException e) {
        // Usual when the tests have stopped their server, and no reason to fail the run.
        LoggerFactory.getLogger(DbwExtension.class)
            .warn(
                "dbw could not remove its triggers. If the database lives on, the next run that"
                    + " ends with its data source open removes them, and so does 'dbw -p'. {}",
                e.getMessage());
      }
    }
  }
}
