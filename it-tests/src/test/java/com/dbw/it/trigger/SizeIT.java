package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Watcher;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Traces;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SizeIT extends CliTest {
  private static final List<String> SMALL_HEAP = List.of("-Xmx64m");

  @Test
  void aMillionRowsInOneTransactionFitASmallHeap() {
    db.execute("create table t (id int)");
    install(db.url());
    db.execute("insert into t select generate_series(1, 1000000)");

    String lines = inASmallHeap(db.url(), "--since", "0", "-o", "--format", "line");

    assertThat(lines.lines().count()).isEqualTo(1_000_000);
    assertThat(lines.substring(lines.length() - 40)).contains("id=1000000");
  }

  @Test
  void aHundredThousandRowsAreUndoneInASmallHeapWithOrWithoutAKey() {
    db.execute(
        "create table keyed as select id, md5(id::text) s from generate_series(1, 70000) id",
        "alter table keyed add primary key (id)",
        "create table keyless as select id / 2 id, 'a' s from generate_series(1, 30000) id");
    Map<String, List<String>> before = db.dump();
    install(db.url());
    db.execute("begin; update keyed set s = 'oops'; update keyless set s = 'oops'; commit");

    inASmallHeap("undo", db.url(), "--apply");

    assertThat(db.dump().equals(before)).isTrue();
  }

  @Test
  void aValueOfFiftyMegabytesIsWholeAndOneBeyondTheLimitIsUnknown() {
    db.execute(
        "create table t (id int primary key, big text, note text, n int)",
        "alter table t alter big set storage external");
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Changes whole =
          watcher.capture(
              () -> db.execute("insert into t values (1, repeat('a\"cdefghi ', 5000000), 'a,b')"));
      assertThat(
              whole
                  .operations()
                  .get(0)
                  .after()
                  .get("big")
                  .asString()
                  .equals("a\"cdefghi ".repeat(5_000_000)))
          .isTrue();

      Changes beyond =
          watcher.capture(
              () ->
                  db.execute(
                      "insert into t values (2, repeat('0123456789', 14000000), 'a,b')",
                      "update t set n = 1 where id = 2"));

      Operation update = beyond.operations().get(1);
      assertThat(update.after().get("big").isUnknown()).isTrue();
      assertThat(update.after().get("note").asString()).isEqualTo("a,b");
      assertThat(update.before().get("n").isNull()).isTrue();
      assertThat(update.changed()).containsExactly("n");
      assertThatThrownBy(() -> watcher.undo(beyond)).hasMessageContaining("big is not known");
    }
  }

  @Test
  void aRowWhoseTextWouldPassTheServersLimitStillUpdates() {
    db.execute(
        "create table t (id int primary key, big bytea, n int)",
        "insert into t values (1, repeat('x', 540000000)::bytea, 0)");
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Operation update =
          watcher.capture(() -> db.execute("update t set n = 1")).operations().get(0);

      assertThat(update.after().toString()).isEqualTo("{id=1, big=UNKNOWN, n=1}");
    }
  }

  @Test
  void aThousandColumns() {
    String columns =
        IntStream.rangeClosed(1, 1000)
            .mapToObj(i -> "c%d int default %d".formatted(i, i))
            .collect(Collectors.joining(", "));
    db.execute("create table t (" + columns + ")");
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "insert into t (c1) select generate_series(1, 150)",
                      "update t set c1000 = 0"));

      assertThat(changes.operations())
          .hasSize(300)
          .last()
          .matches(
              each ->
                  each.changed().equals(List.of("c1000"))
                      && each.after().get("c999").asInt() == 999);
      assertThat(db.query("select max(length(split_part(layout, '@', 1))) from dbw.dbw_audit"))
          .containsExactly("16");
      watcher.undo(changes);
      assertThat(db.query("table t")).isEmpty();
    }
  }

  @Test
  void twoThousandTables() {
    db.execute(
        "do $$ begin for i in 1..2000 loop execute format('create table t%s (id int)', i); commit; end loop; end $$");

    install(db.url());
    db.execute("insert into t1 values (1)", "insert into t2000 values (1)");

    assertThat(Traces.triggered(db)).hasSize(2000);
    assertThat(history(db.url())).hasLineCount(2);
    dbw(db.url(), "-p", "-y").succeeded();
    assertThat(Traces.all(db)).isEmpty();
  }

  @Test
  void aStatementOfAMegabyteIsStoredOnceAndCut() {
    String values =
        IntStream.range(0, 10_000)
            .mapToObj(i -> "(%d, '%s')".formatted(i, "x".repeat(95)))
            .collect(Collectors.joining(", "));
    db.execute("create table t (id int, s text)");
    try (Watcher watcher = Watcher.builder(db.dataSource()).withQueries().open()) {
      List<Operation> operations =
          watcher.capture(() -> db.execute("insert into t values " + values)).operations();

      assertThat(operations).hasSize(10_000);
      assertThat(operations.stream().map(Operation::query).distinct())
          .singleElement()
          .asString()
          .startsWith("insert into t")
          .endsWith("...")
          .hasSize(10_003);
      assertThat(db.query("select count(query) from dbw.dbw_audit")).containsExactly("1");
    }
  }

  private String inASmallHeap(String... args) {
    try (DbwProcess dbw = DbwProcess.start(dir, Map.of(), SMALL_HEAP, args)) {
      return dbw.awaitExit().succeeded().out();
    }
  }
}
