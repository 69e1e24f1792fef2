package com.dbw.bench;

import static com.dbw.test.DbwAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Watcher;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.assertj.db.type.AssertDbConnectionFactory;
import org.assertj.db.type.Changes;
import org.junit.jupiter.api.Test;

/**
 * The time to capture one updated row and assert on it, the update included. Both tools watch all
 * tables, through the same pool.
 */
class ApiBench {

  @Test
  void costFollowsTheChanges() throws Exception {
    try (Subject small = new Subject(3, 1_000);
        Subject medium = new Subject(3, 10_000);
        Subject large = new Subject(3, 1_000_000);
        Subject wide = new Subject(200, 1_000)) {
      List<Double> sizes = Figures.medians(5, List.of(small::dbw, large::dbw, wide::dbw));
      beside("1,000", small, 7, 30);
      beside("10,000", medium, 1, 1_000);
      Figures.note("Capture one change, 1,000,000 rows per table", "ms", sizes.get(1));
      Figures.within(
          "The same, against 1,000 rows per table", "x", sizes.get(1) / sizes.get(0), 1.5);
      Figures.note("Capture one change, 200 tables instead of 3", "ms", sizes.get(2));
    }
  }

  private static void beside(String rows, Subject subject, int rounds, int target)
      throws Exception {
    List<Double> times = Figures.medians(rounds, List.of(subject::dbw, subject::assertjDb));
    String measure = "Capture one change, " + rows + " rows per table";
    Figures.versus(measure, "ms", times.get(0), "AssertJ-DB", times.get(1), target);
  }

  /** A filled database with an open watcher. */
  private static final class Subject implements AutoCloseable {
    private final TestDatabase db = TestServer.shared().createDatabase();
    private final HikariDataSource pool = new HikariDataSource();
    private final Watcher watcher;
    private int stock;

    Subject(int tables, int rows) {
      for (int i = 0; i < tables; i++) {
        db.execute(
            "create table t%d (id int primary key, name text, stock int)".formatted(i),
            "insert into t%d select i, 'name ' || i, 0 from generate_series(1, %d) i"
                .formatted(i, rows));
      }
      db.execute("vacuum analyze");
      pool.setDataSource(db.dataSource());
      pool.setMaximumPoolSize(2);
      watcher = Watcher.open(pool);
    }

    double dbw() throws Exception {
      Figures.Work work =
          () ->
              assertThat(watcher.capture(this::update))
                  .hasUpdated("t0")
                  .withKey(500)
                  .with("stock", stock)
                  .andNothingElse();
      return Figures.medians(100, List.of(() -> Figures.millis(work))).get(0);
    }

    double assertjDb() throws Exception {
      return Figures.millis(
          () -> {
            Changes changes = AssertDbConnectionFactory.of(pool).create().changes().build();
            changes.setStartPointNow();
            update();
            changes.setEndPointNow();
            assertThat(changes.getChangesList()).hasSize(1);
          });
    }

    private void update() throws SQLException {
      stock++;
      try (Connection connection = pool.getConnection();
          Statement statement = connection.createStatement()) {
        statement.execute("update t0 set stock = " + stock + " where id = 500");
      }
    }

    @Override
    public void close() {
      try (db;
          pool) {
        watcher.close();
      }
    }
  }
}
