package com.dbw.it.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import com.dbw.copy.Copy;
import com.dbw.copy.EventSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON Lines into the events table. */
class CopyLinesIT extends CopyTest {

  @Test
  void createsTheTableAndKeepsValuesExact() {
    String payload = "{\"n\":\t1.10, \"big\":12345678901234567890123, \"s\":\"é😀 \\\\. \\n\\t'\"}";
    copy().build().run(input(line("a\\tb\\\\", "it's\\n", 0, payload) + line("c", "", 7, "null")));

    assertThat(db.query("select * from events order by psn"))
        .containsExactly(
            "a\tb\\|sem|it's\n|100|0|1700000000000000|"
                + "{\"n\": 1.10, \"s\": \"é😀 \\\\. \\n\\t'\", \"big\": 12345678901234567890123}",
            "c|sem||107|7|1700000000000000|null");
    assertThat(
            db.query(
                "select attname, atttypid::regtype, attnotnull from pg_attribute"
                    + " where attrelid = 'events'::regclass and attnum > 0 order by attnum"))
        .containsExactly(
            "source|text|t",
            "semantics|text|t",
            "name|text|t",
            "seq|bigint|t",
            "psn|bigint|t",
            "timestamp|bigint|t",
            "payload|jsonb|f");
    assertThat(db.definitions()).contains("events events_pkey PRIMARY KEY (source, psn)");
  }

  @Test
  void addsEventsBelowTheHighestPsn() {
    copy()
        .subscribe("{\"name\":\"odd\"}")
        .subscribe("{\"source\":\"b\"}")
        .build()
        .run(input(lines(0, 10)));
    assertThat(tally(db)).isEqualTo("5|5|1|9");

    assertThat(copy().build().run(input(lines(0, 12)))).isEqualTo(new Copy.Result(7, 5, 0, 0));
    assertThat(copy().fromStart().build().run(input(lines(0, 12))))
        .isEqualTo(new Copy.Result(0, 12, 0, 0));
    assertThat(tally(db)).isEqualTo("12|12|0|11");
  }

  @Test
  void eventsOutOfOrderSurviveAnEarlyEnd() {
    copy().build().run(input(lines(5, 6)));
    copy().build().run(input(lines(5, 6) + lines(0, 5) + lines(0, 5)));

    assertThat(tally(db)).isEqualTo("6|6|0|5");
  }

  @Test
  void badLinesAndPayloadsAreReportedAndKeptOnce() {
    String nul = line("a", "n", 3, "\"\\u0000\"");
    String text =
        lines(0, 3)
            + nul
            + "{\"stream\":\n"
            + line("a", "n", 4, "1e999999")
            + line("a\\u0000", "n", 4, "1")
            + lines(5, 9);

    assertThat(copy().build().run(input(text))).isEqualTo(new Copy.Result(7, 0, 4, 0));
    assertThat(messages)
        .anyMatch(
            m -> m.matches("input, line 4 \\(source a, psn 3\\): .*Unicode.*events_rejected."))
        .anyMatch(m -> m.startsWith("input, line 5: Not copied, since it is not one line of JSON"));

    copy().fromStart().build().run(input(text));
    assertThat(tally(db)).isEqualTo("7|7|0|8");
    assertThat(
            db.query("select convert_from(content, 'UTF8') from events_rejected order by position"))
        .hasSize(4)
        .startsWith(nul.strip(), "{\"stream\":");
  }

  @Test
  void usesAnExistingTableAsItIs() {
    db.execute(
        "create schema log",
        "create table log.\"My ? events\" (id serial, payload json, timestamp numeric, psn int,"
            + " seq int, name varchar(9), semantics text, source text) partition by hash (psn)",
        "create table log.part partition of log.\"My ? events\" for values with (modulus 1, remainder 0)",
        "comment on table log.\"My ? events\" is 'Ours.'");

    copy().table("log.My ? events").build().run(input(lines(0, 2) + lines(1, 2)));
    copy().table("log.My ? events").fromStart().build().run(input(lines(0, 3)));

    assertThat(db.query("select id, payload from log.part order by psn"))
        .containsExactly("1|{\"n\":0}", "2|{\"n\":1}", "3|{\"n\":2}");
    assertThat(db.query("select obj_description('log.\"My ? events\"'::regclass)").get(0))
        .startsWith("Ours.\n");
  }

  @Test
  void refusesATableOfAnotherShape() {
    db.execute(
        "create table events (" + COLUMNS.replace("timestamp bigint", "timestamp date") + ")");

    assertThatThrownBy(() -> copy().build().run(input(lines(0, 1))))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("column 'timestamp' of type bigint");
  }

  @Test
  void noBatchIsCommittedAfterOneThatFailed() {
    copy().build().run(input(""));
    // Each half of a pair is at fault in turn, however the backlog falls into pairs.
    for (int bad : new int[] {500, 510}) {
      db.execute(
          "truncate events",
          "alter table events drop constraint if exists bad, add constraint bad check (psn <> "
              + bad
              + ")");

      assertThatThrownBy(
              () ->
                  copy()
                      .maxBatchRecords(10)
                      .maxBatchTime(Duration.ofDays(1))
                      .build()
                      .run(input(lines(0, 1000))))
          .hasMessageContaining("violates check constraint");
      assertThat(tally(db)).isEqualTo("%1$d|%1$d|0|%2$d".formatted(bad, bad - 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"alter table events add primary key", "create index on events"})
  void twoCopiesAtOnceStoreEachEventOnce(String index) {
    db.execute("create table events (" + COLUMNS + ")", index + " (source, psn)");
    String text = lines(0, 3000);

    try (Running one = start(copy().maxBatchRecords(20).fromStart(), c -> c.run(input(text)));
        Running two = start(copy().maxBatchRecords(30).fromStart(), c -> c.run(input(text)))) {
      assertThat(one.result().join().stored() + two.result().join().stored()).isEqualTo(3000);
    }
    assertThat(tally(db)).isEqualTo("3000|3000|0|2999");
  }

  @Test
  void aBatchGoesWhenItIsFullAndTheRestAtTheEnd() throws IOException {
    try (PipedOutputStream pipe = new PipedOutputStream()) {
      EventSource source = EventSource.stream(new PipedInputStream(pipe, 1 << 16), "pipe");
      try (Running running =
          start(copy().maxBatchRecords(10).maxBatchTime(Duration.ofDays(1)), c -> c.run(source))) {
        pipe.write(lines(0, 25).getBytes(UTF_8));
        pipe.flush();
        awaitCount(db, 20);
        assertThat(db.query("select count(*) from events group by xmin::text"))
            .containsExactly("10", "10");
        pipe.close();
        assertThat(running.result().join().stored()).isEqualTo(25);
      }
    }
  }

  @Test
  void aBlockedTableHoldsBackTheReader() throws SQLException {
    copy().build().run(input(""));
    byte[] bytes = lines(0, 10_000).getBytes(UTF_8);
    ByteArrayInputStream stream = new ByteArrayInputStream(bytes);
    try (Connection blocker = db.connect()) {
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("lock table events in share mode");
      try (Running running =
          start(copy().maxBatchRecords(100), c -> c.run(EventSource.stream(stream, "input")))) {
        awaitMessage("holds a lock");
        assertThat(bytes.length - stream.available()).isLessThan(bytes.length / 5);
        blocker.commit();
        assertThat(running.result().join().stored()).isEqualTo(10_000);
      }
    }
  }
}
