package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Feed;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.CaptureMode;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * What capture adds to a write, beside a textbook audit trigger. Only the server of logical capture
 * has wal_level = logical, so the cost of that setting counts against it, as does the decoding.
 */
class WriteCostBench {
  private static final int ROUNDS = 9;

  private static final String TEXTBOOK =
      """
      create table audit (id bigserial primary key, at timestamptz default now(), tab text, op text,
                          old json, new json, query text);
      create function audit() returns trigger language plpgsql as $$ begin
        insert into audit (tab, op, old, new, query)
        values (tg_table_name, tg_op, row_to_json(old), row_to_json(new), current_query());
        return null;
      end $$
      """;

  private final AtomicLong arrived = new AtomicLong();

  private interface Load {
    void run(Connection connection, int rows) throws SQLException;
  }

  @Test
  void addedWriteCost() throws Exception {
    try (TestServer replica =
            TestServer.start(Map.of("wal_level", "replica", "autovacuum", "off"));
        TestServer logical = TestServer.start(Map.of("autovacuum", "off"))) {
      compare(
          "one UPDATE of many rows",
          Shape.TWELVE_COLUMNS,
          20_000,
          WriteCostBench::bulk,
          replica,
          logical);
      compare(
          "one UPDATE and commit per row",
          Shape.TWELVE_COLUMNS,
          10_000,
          WriteCostBench::single,
          replica,
          logical);
      compare(
          "one UPDATE of rows with 20 kB of jsonb",
          Shape.JSON_OF_20_KB,
          300,
          WriteCostBench::bulk,
          replica,
          logical);
    }
  }

  @Test
  void sizeOfTheHistory() throws Exception {
    int rows = 20_000;
    try (TestDatabase db = Shape.NARROW.create(rows);
        Connection connection = db.connect()) {
      Tap.on(db.target()).close();
      for (int id = 1; id <= rows; id++) {
        Subject.execute(connection, "update t set mark = 'x' where id = " + id);
      }
      assertThat(db.query("select last_no from dbw.advance()")).containsExactly("" + rows);
      String bytes =
          db.query(
                  "select pg_total_relation_size('dbw.dbw_audit') + pg_total_relation_size('dbw.dbw_chunk')")
              .get(0);
      Figures.within(
          "History per one-row transaction", "bytes", Double.parseDouble(bytes) / rows, 400);
    }
  }

  static void addTextbookTriggers(TestDatabase db) {
    List<String> tables = db.query("select tablename from pg_tables where schemaname = 'public'");
    db.execute(TEXTBOOK);
    for (String table : tables) {
      db.execute(
          "create trigger audit after insert or update or delete on %s for each row execute function audit()"
              .formatted(table));
    }
  }

  private static void bulk(Connection connection, int rows) throws SQLException {
    Subject.execute(connection, "update t set mark = 'x' where id <= " + rows);
  }

  private static void single(Connection connection, int rows) throws SQLException {
    // In the server, since the noise of a round trip is larger than what is measured.
    Subject.execute(
        connection,
        "do $$ begin for i in 1..%d loop update t set mark = 'x' where id = i; commit; end loop; end $$"
            .formatted(rows));
  }

  private void compare(
      String what, Shape shape, int rows, Load load, TestServer replica, TestServer logical)
      throws Exception {
    Selection now = new Selection.Nothing();
    try (TestDatabase plain = shape.create(replica, rows);
        TestDatabase audited = shape.create(replica, rows);
        TestDatabase triggered = shape.create(replica, rows);
        TestDatabase streamed = shape.create(logical, rows)) {
      addTextbookTriggers(audited);
      new Tap().start(triggered.target(), now).close();
      logical.execute("alter role " + streamed.owner() + " replication");
      List<Double> micros;
      try (Session session =
          new Tap().start(streamed.target().withCapture(CaptureMode.LOGICAL), now)) {
        Feed feed = session.follow(now, Duration.ofMillis(500));
        Thread reader = new Thread(() -> feed.run(operation -> arrived.incrementAndGet()));
        reader.start();
        try {
          micros =
              Figures.medians(
                  ROUNDS,
                  List.of(
                      () -> perRow(plain, rows, load),
                      () -> perRow(audited, rows, load),
                      () -> perRow(triggered, rows, load),
                      () -> perRowStreamed(streamed, rows, load)));
        } finally {
          feed.stop();
          reader.join();
        }
      }
      assertThat(audited.query("select count(*) from audit")).containsExactly("" + ROUNDS * rows);
      assertThat(triggered.query("select count(*) from dbw.dbw_audit where op = 'U'"))
          .containsExactly("" + ROUNDS * rows);
      double textbook = micros.get(1) - micros.get(0);
      Figures.note("Unwatched, per row: " + what, "µs", micros.get(0));
      Figures.versus(
          "Added by triggers",
          "µs",
          micros.get(2) - micros.get(0),
          "textbook trigger",
          textbook,
          1);
      Figures.within(
          "Added by logical capture, of the textbook trigger's cost",
          "%",
          100 * (micros.get(3) - micros.get(0)) / textbook,
          50);
    }
  }

  private double perRowStreamed(TestDatabase database, int rows, Load load) throws Exception {
    arrived.set(0);
    double micros = perRow(database, rows, load);
    Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> arrived.get() == rows);
    return micros;
  }

  private static double perRow(TestDatabase database, int rows, Load load) throws Exception {
    try (Connection connection = database.connect()) {
      Subject.execute(connection, "vacuum t");
      return Figures.millis(() -> load.run(connection, rows)) * 1000 / rows;
    }
  }
}
