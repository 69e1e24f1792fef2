package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.contract.Tap;
import com.dbw.internal.source.ChangeSource;
import com.dbw.it.support.DatabaseTest;
import com.dbw.spi.AuditSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fetching and comparing a large result, beside fetching it alone through JDBC. */
class QueryBench extends DatabaseTest {
  private static final int ROUNDS = 3;

  @TempDir Path dir;

  @Test
  void comparesAMillionRows() throws Exception {
    db.execute(
        "create table item as select g as id, 0 as n, g / 7.0 as price, 'name ' || g as name, now() as at"
            + " from generate_series(1, 1000000) g",
        "create index on item (id)",
        "vacuum analyze item");
    live("100,000 rows by key", "select * from item where id <= 100000", List.of("id"), 1);
    live("1,000,000 rows by key", "select * from item", List.of("id"), 1);
    live("1,000,000 whole rows", "select * from item", List.of(), 2);

    Target target = target("select * from item", List.of("id"));
    once(target);
    List<Double> medians =
        Figures.medians(
            ROUNDS,
            List.of(
                () -> fetch("select * from item"),
                () -> {
                  long changed = change();
                  return Figures.millis(() -> assertThat(once(target)).isEqualTo(changed));
                }));
    Figures.note(
        "Query watch, -o on 1,000,000 rows: load, fetch, compare and save, over the fetch",
        "x",
        medians.get(1) / medians.get(0));
  }

  private Target target(String sql, List<String> key) {
    return db.target().withQueries(List.of(new Query("q", sql, key)));
  }

  /** An updated row moves in the table, so the rest are not where they were in the result. */
  private long change() {
    return db.query("update item set n = n + 1 where id <= 1000 returning id").size();
  }

  private void live(String size, String sql, List<String> key, int operationsPerRow)
      throws Exception {
    try (Session session = new Tap().start(target(sql, key), new Selection.Nothing())) {
      AuditSource source = ((ChangeSource) session.sources().get(0)).read(true).source();
      round(source);
      List<Double> medians =
          Figures.medians(
              ROUNDS,
              List.of(
                  () -> fetch(sql),
                  () -> {
                    long expected = change() * operationsPerRow;
                    return Figures.millis(() -> assertThat(round(source)).isEqualTo(expected));
                  }));
      Figures.note("Query watch, " + size + ": fetch and compare", "ms", medians.get(1));
      Figures.within(
          "Query watch, " + size + ": over the fetch alone",
          "x",
          medians.get(1) / medians.get(0),
          2);
    }
  }

  private static long round(AuditSource source) {
    long count = 0;
    AuditSource.Batch batch;
    do {
      batch = source.poll(Duration.ZERO);
      count += batch.events().size();
      source.shown(batch);
    } while (batch.state() == AuditSource.State.MID_TRANSACTION);
    return count;
  }

  private long once(Target target) {
    AtomicLong count = new AtomicLong();
    try (Session session =
        Session.builder(target).notices(notice -> {}).keepBaselines(dir).connect()) {
      session.start();
      session.read(new Selection.Nothing()).run(operation -> count.incrementAndGet());
    }
    return count.get();
  }

  /** Reads every value as text, and keeps none. */
  private double fetch(String sql) throws Exception {
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(5000);
      return Figures.millis(
          () -> {
            ResultSet result = statement.executeQuery(sql);
            int columns = result.getMetaData().getColumnCount();
            long characters = 0;
            while (result.next()) {
              for (int i = 1; i <= columns; i++) {
                characters += result.getString(i).length();
              }
            }
            assertThat(characters).isPositive();
          });
    }
  }
}
