package com.dbw.it.api;

import static com.dbw.it.api.JUnitRun.failures;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Value;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.test.DbwExtension;
import com.dbw.test.TestChanges;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import org.assertj.core.api.Condition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs test classes as a user would write them, each time in a test run of its own. */
class ExtensionIT extends ApiTest {
  private static final Set<String> WATCHES = ConcurrentHashMap.newKeySet();
  private static final CyclicBarrier BOTH = new CyclicBarrier(2);
  private static TestDatabase database;
  private static HikariDataSource shared;

  @BeforeEach
  void share() {
    database = db;
    shared = pool(3, true);
    WATCHES.clear();
  }

  @AfterEach
  void closePool() {
    shared.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneWatcherServesTheRunAndEachTestIsTakenBack(boolean autoCommit) {
    shared = pool(1, autoCommit);
    var before = db.dump();

    assertThat(failures(4, Committing.class, AlsoCommitting.class)).isEmpty();
    assertThat(WATCHES).hasSize(1);
    assertThat(db.dump()).isEqualTo(before);
    assertThat(isInstalled()).isFalse();
  }

  @Test
  void watcherOutlivesAPoolThatAClassCloses() {
    assertThat(failures(4, ClosingItsPool.class, Committing.class)).isEmpty();
    assertThat(WATCHES).hasSize(1);
    assertThat(isInstalled()).isFalse();
  }

  @Test
  void worksBesideTheCommandLine(@TempDir Path dir) {
    try (DbwProcess cli = DbwProcess.start(dir, db.url(), "--format", "line")) {
      cli.awaitErr("Watching");
      assertThat(failures(2, Committing.class)).isEmpty();
      db.execute(note("afterwards"));
      assertThat(cli.awaitLines(13)).last().asString().contains("afterwards");
    }
  }

  @Test
  void everyFailureShowsTheChangesOnce() {
    var before = db.dump();

    assertThat(failures(4, Failing.class))
        .hasSize(4)
        .allSatisfy(
            failure ->
                assertThat(failure.getMessage() + Arrays.toString(failure.getSuppressed()))
                    .containsOnlyOnce("The changes were")
                    .contains("evidence"));
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void choicesAndAnIncludedConnectionShapeWhatATestSees() {
    assertThat(failures(1, Choosing.class)).isEmpty();
    assertThat(db.query("table note")).containsExactly("colleague's");
  }

  @Test
  void aFailureSaysWhatWasLeftOut() {
    assertThat(failures(2, Overlooking.class).toString())
        .contains("What is not committed counts only with", "or connect: 1 operation.");
  }

  @Test
  void refusedUndoFailsTheTest() {
    // JUnit would hide an exception behind a message of its own.
    assertThat(failures(1, TruncatingUnseenRows.class))
        .singleElement()
        .isInstanceOf(AssertionError.class)
        .asString()
        .contains("TRUNCATE");
  }

  @Test
  void aTruncateIsTakenBack() {
    Map<String, List<String>> before = db.dump();

    assertThat(failures(1, Truncating.class)).isEmpty();

    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void fixturesDoNotCountWhenTheTestCommitsThem() {
    assertThat(failures(1, CommittingItsFixtures.class)).isEmpty();
    assertThat(db.query("table note")).isEmpty();
  }

  @Test
  void parallelTestsAreToldApart() {
    assertThat(failures(2, ByTag.class)).isEmpty();
    assertThat(failures(2, ByConnection.class)).isEmpty();
    assertThat(db.query("table note")).isEmpty();
  }

  @Test
  void parallelTestsDoNotTakeBackEachOthersWork() {
    assertThat(failures(2, NotToldApart.class))
        .hasSize(2)
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("at the same time"));
    assertThat(db.query("table note")).hasSize(2);
  }

  @Test
  void norTheirUpdatesOfIgnoredColumns() {
    assertThat(failures(2, IgnoringInParallel.class))
        .hasSize(2)
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("at the same time"));
    assertThat(db.query("select stock from item")).containsOnly("0");
  }

  @Test
  void exhaustedPoolIsExplained() {
    shared = pool(1, true);
    shared.setConnectionTimeout(1000);
    assertThat(failures(1, HoldingAConnection.class))
        .singleElement()
        .asString()
        .contains("Enlarge the pool");
    assertThat(shared.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  abstract static class Undone {
    @RegisterExtension final DbwExtension dbw = DbwExtension.watching(this::source).undoAfterEach();

    HikariDataSource source() {
      return shared;
    }
  }

  static class Committing extends Undone {
    @BeforeEach
    void arrange() {
      database.execute(note("fixture"));
    }

    @RepeatedTest(2)
    void sells(TestChanges changes) {
      database.execute("update item set stock = stock - 1 where id = 1");

      assertThat(changes).hasUpdated("item").changing("stock", 10, 9).andNothingElse();
      WATCHES.addAll(database.query("select id from dbw.dbw_watch"));
    }

    @AfterEach
    void leaveMore() {
      database.execute(note("late"));
    }
  }

  static class AlsoCommitting extends Committing {}

  static class ClosingItsPool extends Committing {
    private static final HikariDataSource own = new HikariDataSource();

    @Override
    HikariDataSource source() {
      if (own.getDataSource() == null) {
        own.setDataSource(database.dataSource());
      }
      return own;
    }

    @AfterAll
    static void close() {
      own.close();
    }
  }

  static class Overlooking extends Undone {
    @Test
    void uncommitted() throws SQLException {
      try (Connection connection = database.connect()) {
        connection.setAutoCommit(false);
        execute(connection, note("pending"));
        assertThat(dbw).hasInserted("note");
      }
    }

    @Test
    void untagged(TestChanges changes) {
      changes.onlyTag("mine");
      database.execute(note("untagged"));
      assertThat(changes).hasInserted("note");
    }
  }

  static class Failing extends Undone {
    private boolean failsLate;

    @Test
    void ownAssertion() {
      database.execute(note("evidence"));
      assertThat(dbw).hasNoChanges();
    }

    @Test
    void exceptionInAFailedTransaction(TestChanges changes) throws SQLException {
      Connection connection = changes.connect();
      execute(connection, note("evidence"));
      connection.setAutoCommit(false);
      execute(connection, "select 1 / 0");
    }

    @Test
    void otherAssertionBeforeARollback(TestChanges changes) throws SQLException {
      changes.connect().setAutoCommit(false);
      execute(changes.connect(), note("evidence"));
      assertThat(database.query("table note")).isNotEmpty();
    }

    @Test
    void afterwards() {
      database.execute(note("evidence"));
      failsLate = true;
    }

    @AfterEach
    void check() {
      assertThat(failsLate).isFalse();
    }
  }

  static class Choosing {
    @RegisterExtension
    final DbwExtension dbw =
        DbwExtension.watching(shared)
            .tables("note")
            .mask("body")
            .only(c -> c.byUser(database.owner()))
            .undoAfterEach();

    @Test
    void writes(TestChanges changes) throws SQLException {
      database.executeAsSuperuser(note("colleague''s"));
      database.execute(note("committed"), "delete from item");
      try (Connection connection = database.connect()) {
        changes.including(connection);
        connection.setAutoCommit(false);
        execute(connection, note("rolled back"));
        assertThat(changes)
            .hasInserted("note")
            .matching("body", new Condition<>(Value::isMasked, "masked"))
            .times(2)
            .andNothingElse();
      }
      assertThat(dbw.changes().operations()).hasSize(1);
    }
  }

  static class Truncating extends Undone {
    @Test
    void truncates() {
      database.execute("truncate item");
      assertThat(dbw).hasTruncated("item").hasNoChangesIn("note");
    }
  }

  static class TruncatingUnseenRows extends Undone {
    @Test
    void truncates() {
      database.execute("begin isolation level repeatable read; truncate item; commit");
    }
  }

  static class CommittingItsFixtures extends Undone {
    @BeforeEach
    void arrange(TestChanges changes) throws SQLException {
      changes.connect().setAutoCommit(false);
      execute(changes.connect(), note("fixture"));
    }

    @Test
    void commits(TestChanges changes) throws SQLException {
      execute(changes.connect(), note("own"));
      changes.connect().commit();

      assertThat(changes).hasInserted("note").with("body", "own").andNothingElse();
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  static class IgnoringInParallel {
    @RegisterExtension
    final DbwExtension dbw = DbwExtension.watching(shared).ignore("stock").undoAfterEach();

    @RepeatedTest(2)
    void writes(RepetitionInfo run) throws Exception {
      BOTH.await(30, SECONDS);
      database.execute("update item set stock = 0 where id = " + run.getCurrentRepetition());
    }
  }

  static class HoldingAConnection extends Undone {
    @Test
    void holds(TestChanges changes) {
      assertThat(changes.connect()).isNotNull();
      assertThat(changes).hasNoChanges();
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  static class ByTag {
    @RegisterExtension
    static final DbwExtension dbw = DbwExtension.watching(() -> shared).undoAfterEach();

    @RepeatedTest(2)
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void writes(RepetitionInfo run) throws Exception {
      String tag = "run " + run.getCurrentRepetition();
      BOTH.await(30, SECONDS);
      dbw.test().onlyTag(tag);
      database.execute("set dbw.tag = '" + tag + "'", note(tag));
      BOTH.await(30, SECONDS);
      assertThat(dbw).hasInserted("note").with("body", tag).andNothingElse();
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  static class ByConnection extends Undone {
    @RepeatedTest(2)
    void writes(TestChanges changes, RepetitionInfo run) throws Exception {
      try (Connection connection = changes.connect()) {
        BOTH.await(30, SECONDS);
        execute(connection, note(run.getCurrentRepetition()));
      }
      BOTH.await(30, SECONDS);
      assertThat(changes)
          .hasInserted("note")
          .with("body", "" + run.getCurrentRepetition())
          .andNothingElse();
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  static class NotToldApart {
    @RegisterExtension
    final DbwExtension dbw =
        DbwExtension.watching(database.jdbcUrl(), database.owner(), database.password())
            .undoAfterEach();

    @RepeatedTest(2)
    void writes() throws Exception {
      BOTH.await(30, SECONDS);
      database.execute(note("whose?"));
    }
  }
}
