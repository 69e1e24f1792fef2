package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.it.support.TestDatabase;
import com.dbw.jdbc.JdbcWatcher;
import com.dbw.test.DbwExtension;
import com.dbw.test.TestChanges;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class StatementCountIT extends ApiTest {
  private static TestDatabase database;
  private static DataSource proxied;
  private static PreparedStatement preparedEarlier;

  @Test
  void countsTheApplicationsStatements() throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setDataSource(JdbcWatcher.builder().tables("~*").build().wrap(db.dataSource()));
      database = db;
      proxied = pool;
      try (Connection connection = pool.getConnection()) {
        preparedEarlier = connection.prepareStatement("select 1");
        assertThat(JUnitRun.failures(5, Alone.class, Unproxied.class)).isEmpty();
      }
      assertThat(JUnitRun.failures(2, InParallel.class)).isEmpty();
    }
  }

  @Test
  void aProxyThatWatchesNothingGivesNoNotice() throws SQLException {
    List<Notice> notices = new ArrayList<>();
    Output output =
        new Output() {
          @Override
          public void operation(Operation operation) {}

          @Override
          public void notice(Notice notice) {
            notices.add(notice);
          }
        };
    JdbcWatcher watcher = JdbcWatcher.builder().tables("~*").listener(output).build();
    try (Connection connection = watcher.wrap(db.dataSource()).getConnection()) {
      execute(connection, note("a") + "; " + note("b"));
    }

    assertThat(notices).isEmpty();
  }

  private static void run(String sql) {
    try (Connection connection = proxied.getConnection()) {
      execute(connection, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static class Alone {
    @RegisterExtension
    static final DbwExtension dbw = DbwExtension.watching(() -> proxied).undoAfterEach();

    @BeforeEach
    void setUp() {
      run(note("not counted"));
    }

    @Test
    void groupsRepeatedStatements() {
      run("select id from item");
      run("select name from item where id in (1, 2) and name <> 'a'");
      CompletableFuture.runAsync(
              () -> run("select name\n from item where id in (2.5) and name <> 'b'"))
          .join();

      assertThat(dbw).hasStatementCount(3).hasStatementCountAtMost(3);
      assertThatThrownBy(() -> assertThat(dbw).hasStatementCountAtMost(1))
          .hasMessage(
              """
              Expecting at most 1 statement, but found 3.

                  2 x select name from item where id in (?) and name <> ?
                  1 x select id from item
              """);
    }

    @Test
    void leavesOutDbwsReadsOfTheTestsConnection(TestChanges changes) throws SQLException {
      Connection connection = changes.connect();
      connection.setAutoCommit(false);
      execute(connection, note("a"));

      assertThat(changes).hasInserted("note").andNothingElse();
      assertThat(changes).hasStatementCount(1);
    }

    @Test
    void countsAStatementThatWasPreparedBeforeTheTest() throws SQLException {
      preparedEarlier.execute();

      assertThat(dbw).hasStatementCount(1);
    }

    @Test
    void failsIfTheApplicationGoesRoundTheProxy() {
      database.execute(note("a"));

      assertThatThrownBy(() -> assertThat(dbw).hasStatementCountAtMost(5))
          .hasMessageContaining("no statement went through");
    }
  }

  static class Unproxied {
    @RegisterExtension
    static final DbwExtension dbw = DbwExtension.watching(() -> database.dataSource());

    @Test
    void saysWhyItCannotCount() {
      assertThatThrownBy(() -> assertThat(dbw).hasStatementCount(0))
          .hasMessageContainingAll("cannot count", "jdbc:dbw:");
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  static class InParallel {
    @RegisterExtension static final DbwExtension dbw = DbwExtension.watching(() -> proxied);

    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    @RepeatedTest(2)
    void eachHasItsOwnThreadsStatements(TestChanges changes) throws Exception {
      BOTH.await(60, TimeUnit.SECONDS);
      run("select 1");
      BOTH.await(60, TimeUnit.SECONDS);
      assertThat(changes).hasStatementCount(1);
      BOTH.await(60, TimeUnit.SECONDS);
      Thread other = new Thread(() -> run("select 2"));
      other.start();
      other.join();
      BOTH.await(60, TimeUnit.SECONDS);

      assertThatThrownBy(() -> assertThat(changes).hasStatementCount(2))
          .hasMessageContaining("@Isolated");
    }
  }
}
