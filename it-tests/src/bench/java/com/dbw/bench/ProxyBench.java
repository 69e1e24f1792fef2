package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.contract.Subject;
import com.dbw.it.support.DatabaseTest;
import com.dbw.jdbc.JdbcWatcher;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What the proxy adds. Both sides use one connection, in short turns and alternating order, and the
 * figure is the median of the turns' ratios.
 */
class ProxyBench extends DatabaseTest {
  private static final int ROWS = 1000;
  private static final int TURN = 20;
  private static final double SECONDS = 3.5;
  private static final double LIMIT = 5;

  private long seen;
  private int serial;

  private interface Job {
    /** Returns how many rows it read or changed. */
    int run(Connection connection) throws SQLException;
  }

  @Test
  void onPostgres() throws Exception {
    try (Connection connection = db.connect()) {
      measure("PostgreSQL", connection);
    }
  }

  @Test
  void onH2InMemory() throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
      measure("H2 in memory", connection);
    }
  }

  private void measure(String engine, Connection direct) throws Exception {
    for (String table : List.of("watched", "other")) {
      Subject.execute(
          direct,
          "create table " + table + " (id int primary key, name varchar(50), amount int)",
          "insert into "
              + table
              + " select g, 'name', 0 from generate_series(1, "
              + ROWS
              + ") s (g)");
    }
    Connection proxy =
        JdbcWatcher.builder().tables("watched").listener(operation -> seen++).build().wrap(direct);
    Sides sides = new Sides("Proxy on " + engine + ": ", direct, proxy);

    sides.limited(
        "prepared read of a row", 1, each -> prepared(each, "select * from watched where id = ?"));
    sides.limited(
        "read of a row, new text each time", 1, each -> plain(each, "select * from watched"));
    sides.limited(
        "read of 1,000 rows",
        ROWS,
        each -> prepared(each, "select * from watched where id + ? > 0"));
    sides.limited(
        "prepared update, unwatched",
        1,
        each -> prepared(each, "update other set amount = amount + 1 where id = ?"));
    sides.limited(
        "update, unwatched, new text each time",
        1,
        each -> plain(each, "update other set amount = amount + 1"));
    assertThat(seen).isZero();

    List<Double> ratios =
        sides.ratios(
            1, each -> prepared(each, "update watched set amount = amount + 1 where id = ?"));
    assertThat(seen).isEqualTo((long) ratios.size() * TURN);
    Figures.note(sides.title + "prepared update in auto-commit, watched", "x", settled(ratios));
  }

  private record Sides(String title, Connection direct, Connection proxy) {
    void limited(String measure, int rows, Job job) throws Exception {
      Figures.within(title + measure, "%", 100 * (settled(ratios(rows, job)) - 1), LIMIT);
    }

    List<Double> ratios(int rows, Job job) throws Exception {
      List<Double> ratios = new ArrayList<>();
      for (double spent = 0; spent < SECONDS * 1000; ) {
        boolean proxyFirst = ratios.size() % 2 == 0;
        double first = turn(proxyFirst ? proxy : direct, rows, job);
        double second = turn(proxyFirst ? direct : proxy, rows, job);
        ratios.add(proxyFirst ? first / second : second / first);
        spent += first + second;
      }
      return ratios;
    }

    private static double turn(Connection connection, int rows, Job job) throws Exception {
      int[] total = {0};
      double millis =
          Figures.millis(
              () -> {
                for (int i = 0; i < TURN; i++) {
                  total[0] += job.run(connection);
                }
              });
      assertThat(total[0]).isEqualTo(rows * TURN);
      return millis;
    }
  }

  /** The first half warms the JIT up. */
  private static double settled(List<Double> ratios) {
    return Figures.median(ratios.subList(ratios.size() / 2, ratios.size()));
  }

  private int prepared(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setInt(1, 1 + ++serial % ROWS);
      return statement.execute() ? count(statement.getResultSet()) : statement.getUpdateCount();
    }
  }

  private int plain(Connection connection, String head) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      String sql = head + " where id = " + (1 + ++serial % ROWS) + " and amount > -" + serial;
      return statement.execute(sql) ? count(statement.getResultSet()) : statement.getUpdateCount();
    }
  }

  private static int count(ResultSet result) throws SQLException {
    int rows = 0;
    while (result.next()) {
      rows += result.getString(2).isEmpty() ? 0 : 1;
    }
    return rows;
  }
}
