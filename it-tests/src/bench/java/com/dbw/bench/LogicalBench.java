package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.config.CaptureMode;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.feed.Feed;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.watch.Selection;
import com.dbw.watch.Session;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * What logical capture adds to a write, beside a textbook audit trigger. Only dbw's server has
 * wal_level = logical, so that the cost of that setting counts against dbw, as does the decoding.
 */
class LogicalBench {
  private static final int ROWS = 20_000;
  private static final int ROUNDS = 9;

  private static final String TABLE =
      """
      create table item (id int primary key, n int, price numeric(10, 2), at timestamptz, day date, ok boolean,
                         name text, note text, code uuid, weight float8, meta jsonb, owner bigint);
      """;

  private static final String TEXTBOOK =
      """
      create table audit (id bigserial primary key, at timestamptz default now(), tab text, op text,
                          old json, new json, query text);
      create function audit() returns trigger language plpgsql as $$ begin
        insert into audit (tab, op, old, new, query)
        values (tg_table_name, tg_op, row_to_json(old), row_to_json(new), current_query());
        return null;
      end $$;
      create trigger audit after insert or update or delete on item for each row execute function audit()
      """;

  private static final String FILL =
      """
      insert into item select g, 0, g / 7.0, now(), current_date, true, 'name ' || g, md5(g::text),
                              gen_random_uuid(), g / 3.0, jsonb_build_object('g', g), g
      from generate_series(1, %d) g
      """
          .formatted(ROWS);

  private final AtomicLong arrived = new AtomicLong();
  private long written;

  @Test
  void addedWriteCost() throws Exception {
    try (TestServer replica =
            TestServer.start(Map.of("wal_level", "replica", "autovacuum", "off"));
        TestServer logical = TestServer.start(Map.of("autovacuum", "off"));
        TestDatabase plain = replica.createDatabase();
        TestDatabase audited = replica.createDatabase();
        TestDatabase streamed = logical.createDatabase()) {
      plain.execute(TABLE, FILL);
      audited.execute(TABLE, FILL, TEXTBOOK);
      streamed.execute(TABLE, FILL);
      logical.execute("alter role " + streamed.owner() + " replication");
      Selection now = new Selection.Nothing();
      try (Session session =
          new Tap().start(streamed.target().withCapture(CaptureMode.LOGICAL), now)) {
        Feed feed = new Feed(session.live(now), Duration.ofMillis(500));
        Thread reader = new Thread(() -> feed.run(operation -> arrived.incrementAndGet()));
        reader.start();
        try {
          compare("one UPDATE of many rows", "update item set n = n + 1", plain, audited, streamed);
          compare(
              "one UPDATE and commit per row",
              ("do $$ begin for i in 1..%d loop update item set n = n + 1 where id = i; commit;"
                      + " end loop; end $$")
                  .formatted(ROWS),
              plain,
              audited,
              streamed);
        } finally {
          feed.stop();
          reader.join();
        }
      }
      assertThat(audited.query("select count(*) from audit")).containsExactly("" + written);
    }
  }

  private void compare(
      String load, String sql, TestDatabase plain, TestDatabase audited, TestDatabase streamed)
      throws Exception {
    List<Double> medians =
        Figures.medians(
            ROUNDS,
            List.of(
                () -> microsPerRow(plain, sql),
                () -> microsPerRow(audited, sql),
                () -> {
                  double micros = microsPerRow(streamed, sql);
                  written += ROWS;
                  Awaitility.await()
                      .atMost(Duration.ofMinutes(1))
                      .until(() -> arrived.get() == written);
                  return micros;
                }));
    double trigger = medians.get(1) - medians.get(0);
    double dbw = medians.get(2) - medians.get(0);
    String measure = "Logical capture, " + load;
    Figures.note(measure + ": the write unwatched, per row", "µs", medians.get(0));
    Figures.note(measure + ": added by a textbook trigger", "µs", trigger);
    Figures.note(measure + ": added by dbw", "µs", dbw);
    Figures.within(measure + ": dbw's share of the trigger's cost", "%", 100 * dbw / trigger, 50);
  }

  private static double microsPerRow(TestDatabase database, String sql) throws Exception {
    try (Connection connection = database.connect()) {
      Subject.execute(connection, "vacuum item");
      return Figures.millis(() -> Subject.execute(connection, sql)) * 1000 / ROWS;
    }
  }
}
