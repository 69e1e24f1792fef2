package com.dbw.test;

import com.dbw.DbwException;
import com.dbw.Watcher;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** One database's watchers and running tests, for the length of a test run. Thread-safe. */
final class SharedDatabase {
  private final SharedDatabases all;
  private final Map<List<?>, Watcher> watchers = new HashMap<>();
  private final Map<String, Pools> pools = new HashMap<>();
  private final Set<RunningTest> running = new HashSet<>();
  private long ended;

  /** What a watcher shows. */
  record Choices(List<String> tables, List<String> ignored, List<String> masked) {
    Watcher open(Watcher.Builder builder) {
      return builder
          .tables(tables.toArray(String[]::new))
          .ignore(ignored.toArray(String[]::new))
          .mask(masked.toArray(String[]::new))
          .open();
    }
  }

  SharedDatabase(SharedDatabases all) {
    this.all = all;
  }

  /** Returns the watcher for a role and its choices, and opens it the first time. */
  synchronized Watcher watcher(Route route, Choices choices) {
    if (route instanceof Route.Direct direct) {
      return watchers.computeIfAbsent(
          List.of(direct, choices),
          key -> choices.open(Watcher.builder(direct.url(), direct.user(), direct.password())));
    }
    String role = all.connector(route).endpoint().place();
    Pools ofRole = pools.computeIfAbsent(role, key -> new Pools());
    ofRole.prefer(((Route.Pooled) route).dataSource());
    return watchers.computeIfAbsent(
        List.of(role, choices), key -> choices.open(Watcher.builder(ofRole.asOne())));
  }

  synchronized void enter(RunningTest test) {
    running.add(test);
    running.forEach(test::meet);
  }

  synchronized void leave(RunningTest test) {
    running.remove(test);
    ended++;
  }

  /** Returns how many tests have left. */
  synchronized long ended() {
    return ended;
  }

  synchronized void close() {
    for (Watcher watcher : watchers.values()) {
      try {
        watcher.close();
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
