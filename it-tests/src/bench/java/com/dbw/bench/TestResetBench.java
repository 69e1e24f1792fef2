package com.dbw.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.test.DbwExtension;
import com.github.database.rider.core.api.configuration.Orthography;
import com.github.database.rider.core.api.connection.ConnectionHolder;
import com.github.database.rider.core.configuration.DBUnitConfig;
import com.github.database.rider.core.configuration.DataSetConfig;
import com.github.database.rider.core.dataset.DataSetExecutorImpl;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/**
 * What it costs per test to start from the same rows and sequences. Each table has 10 rows, an
 * identity and an indexed foreign key. dbw runs as an extension in a JUnit run, and its time
 * includes what the triggers add to the test's writes. A peer resets a twin database during each of
 * those tests.
 */
class TestResetBench {
  private static final int TESTS = 300;
  private static final int WARM_UP = 200;
  private static final int ROWS = 10;

  private static Subject watched;
  private static Subject twin;
  private static Figures.Work peer;
  private static final List<Double> dbwTimes = new ArrayList<>();
  private static final List<Double> peerTimes = new ArrayList<>();

  private record Times(double dbw, double peer) {}

  private interface Peer {
    Figures.Work resetting(Subject subject) throws Exception;
  }

  @Test
  void fewRows() throws Exception {
    measure(7, 3, Subject::truncating); // for the JIT compiler
    Times narrow = measure(7, 3, Subject::truncating);
    Times wide = measure(107, 3, Subject::truncating);
    versus("3 changed rows, 7 tables", narrow, "TRUNCATE and reload", 2);
    versus("3 changed rows, 107 tables", wide, "TRUNCATE and reload", 2);
    Figures.within("Reset after a test, 107 tables against 7", "x", wide.dbw / narrow.dbw, 1.25);
  }

  @Test
  void manyRows() throws Exception {
    Times times = measure(7, 1_000, Subject::truncating);
    versus("1,000 changed rows, 7 tables", times, "TRUNCATE and reload", 1);
  }

  @Test
  void otherPeers() throws Exception {
    versus("3 changed rows, 7 tables", measure(7, 3, Subject::rider), "Database Rider", 1);
    versus("3 changed rows, 7 tables", measure(7, 3, Subject::cloning), "template database", 1);
  }

  private static void versus(String shape, Times times, String peerName, int target) {
    Figures.versus("Reset after a test, " + shape, "ms", times.dbw, peerName, times.peer, target);
  }

  private static Times measure(int tables, int changed, Peer rival) throws Exception {
    try (Subject first = new Subject(tables, changed);
        Subject second = new Subject(tables, changed)) {
      watched = first;
      twin = second;
      peer = rival.resetting(second);
      dbwTimes.clear();
      peerTimes.clear();
      Map<String, List<String>> before = first.db.dump();
      Events events =
          EngineTestKit.engine("junit-jupiter")
              .selectors(selectClass(Suite.class))
              .execute()
              .allEvents();
      assertThat(
              events.failed().stream()
                  .map(
                      event ->
                          event
                              .getRequiredPayload(TestExecutionResult.class)
                              .getThrowable()
                              .orElseThrow())
                  .limit(1))
          .isEmpty();
      assertThat(first.db.dump()).isEqualTo(before);
      assertThat(second.db.dump()).isEqualTo(before);
      return new Times(Figures.median(dbwTimes), Figures.median(peerTimes));
    }
  }

  static class Suite {
    @RegisterExtension
    static final DbwExtension db = DbwExtension.watching(() -> watched.pool).undoAfterEach();

    private static long lastEnd;

    @RepeatedTest(TESTS)
    void writes(RepetitionInfo repetition) throws Exception {
      watched.write();
      double sinceLastTest = (System.nanoTime() - lastEnd) / 1e6;
      if (repetition.getCurrentRepetition() >= WARM_UP) {
        dbwTimes.add(sinceLastTest - Figures.millis(twin::write));
        peerTimes.add(Figures.millis(peer));
      }
      lastEnd = System.nanoTime();
    }
  }

  /** A filled database, and a pool with one open connection. */
  private static final class Subject implements AutoCloseable {
    private final TestDatabase db = TestServer.shared().createDatabase();
    private final String template = db.name() + "_template";
    private final int tables;
    private final int changed;
    private HikariDataSource pool;

    Subject(int tables, int changed) throws SQLException {
      this.tables = tables;
      this.changed = changed;
      db.execute(
          eachTable(
              i ->
                  """
                  create table t%1$d (id int generated by default as identity primary key,
                                    parent int references t%2$d, name text, stock int);
                  create index on t%1$d (parent)\
                  """
                      .formatted(i, i / 7 * 7),
              ";"),
          reload(),
          "vacuum analyze");
      connect();
    }

    private void connect() throws SQLException {
      pool = new HikariDataSource();
      pool.setDataSource(db.dataSource());
      pool.setMaximumPoolSize(1);
      pool.getConnection().close();
    }

    /** Inserts, updates and deletes in three tables, in one transaction. */
    void write() throws SQLException {
      execute(
          """
          insert into t1 (parent, name, stock) select 1, 'new', i from generate_series(1, %d) i;
          update t2 set stock = 1 where id = 2;
          delete from t3 where id = 3\
          """
              .formatted(changed - 2));
    }

    Figures.Work truncating() {
      String sql = "truncate " + eachTable(i -> "t" + i, ", ") + " restart identity; " + reload();
      return () -> execute(sql);
    }

    /** Its default strategy, CLEAN_INSERT, which leaves the sequences. */
    Figures.Work rider() throws Exception {
      String rows =
          IntStream.rangeClosed(1, ROWS)
              .mapToObj("  - {id: %1$d, parent: 1, name: name %1$d, stock: 0}\n"::formatted)
              .collect(joining());
      Path classes = Path.of(getClass().getResource("/").toURI());
      Files.writeString(classes.resolve("rows.yml"), eachTable(i -> "t" + i + ":\n" + rows, ""));
      Connection connection = db.connect();
      ConnectionHolder holder = () -> connection;
      DataSetExecutorImpl executor =
          DataSetExecutorImpl.instance(
              db.name(),
              holder,
              new DBUnitConfig(db.name()).caseInsensitiveStrategy(Orthography.LOWERCASE));
      return () -> executor.createDataSet(new DataSetConfig("rows.yml"));
    }

    Figures.Work cloning() throws SQLException {
      pool.close();
      db.server().execute("create database " + template + " template " + db.name());
      connect();
      return () -> {
        pool.close();
        db.close();
        db.server()
            .execute(
                "create database %s template %s owner %s"
                    .formatted(db.name(), template, db.owner()));
        connect();
      };
    }

    private String reload() {
      String rows =
          IntStream.rangeClosed(1, ROWS)
              .mapToObj("(1, 'name %d', 0)"::formatted)
              .collect(joining(", "));
      return eachTable(i -> "insert into t" + i + " (parent, name, stock) values " + rows, ";");
    }

    private String eachTable(IntFunction<String> text, String separator) {
      return IntStream.range(0, tables).mapToObj(text).collect(joining(separator));
    }

    private void execute(String sql) throws SQLException {
      try (Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }

    @Override
    public void close() {
      pool.close();
      db.close();
      db.server().execute("drop database if exists " + template);
    }
  }
}
