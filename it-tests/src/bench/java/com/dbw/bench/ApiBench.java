package com.dbw.bench;

import static com.dbw.test.DbwAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Watcher;
import com.dbw.it.support.DatabaseTest;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import org.assertj.db.type.AssertDbConnectionFactory;
import org.assertj.db.type.Changes;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The time to capture one updated row and assert on it, the update included, as three tables grow.
 * Both tools watch all tables, through the same pool.
 */
class ApiBench extends DatabaseTest {
  private static final List<String> TABLES = List.of("customer", "product", "orders");

  @AutoClose private final HikariDataSource pool = new HikariDataSource();
  private int stock;

  @Test
  void costFollowsTheChanges() throws Exception {
    pool.setDataSource(db.dataSource());
    pool.setMaximumPoolSize(2);
    for (String table : TABLES) {
      db.execute("create table " + table + " (id int primary key, name text, stock int)");
    }
    grow(1, 1_000);
    double small = beside("1,000", 7, 30);
    grow(1_001, 10_000);
    beside("10,000", 1, 1_000);
    grow(10_001, 1_000_000);
    try (Watcher watcher = warmWatcher()) {
      double large = dbw(watcher);
      Figures.note("Capture one change, 1,000,000 rows per table", "ms", large);
      Figures.within("The same, against 1,000 rows per table", "x", large / small, 1.5);
    }
  }

  private double beside(String rows, int rounds, int target) throws Exception {
    try (Watcher watcher = warmWatcher()) {
      List<Callable<Double>> rivals = List.of(() -> dbw(watcher), this::assertjDb);
      List<Double> times = Figures.medians(rounds, rivals);
      Figures.versus(
          "Capture one change, " + rows + " rows per table",
          "ms",
          times.get(0),
          "AssertJ-DB",
          times.get(1),
          target);
      return times.get(0);
    }
  }

  private Watcher warmWatcher() throws Exception {
    Watcher watcher = Watcher.open(pool);
    for (int i = 0; i < 3; i++) {
      dbw(watcher);
    }
    return watcher;
  }

  private double dbw(Watcher watcher) throws Exception {
    Figures.Work work =
        () ->
            assertThat(watcher.capture(this::update))
                .hasUpdated("product")
                .withKey(500)
                .with("stock", stock)
                .andNothingElse();
    return Figures.medians(100, List.of(() -> Figures.millis(work))).get(0);
  }

  private double assertjDb() throws Exception {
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
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("update product set stock = " + ++stock + " where id = 500");
    }
  }

  private void grow(int from, int to) {
    for (String table : TABLES) {
      db.execute(
          "insert into %s select i, 'name ' || i, 0 from generate_series(%d, %d) i"
              .formatted(table, from, to),
          "vacuum analyze " + table);
    }
  }
}
