package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Json;
import com.dbw.it.support.Programs;
import com.dbw.it.support.Relay;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** dbw, the server or the network goes away, and comes back. */
class OutagesIT extends CliTest {
  private static final String TABLE = "create table t (id int primary key)";

  @Test
  void dbwIsKilledWhileItInstallsReadsAndPurges() throws Exception {
    db.execute(
        TABLE,
        "do $$ begin for i in 1..150 loop execute format('create table z%s (id int)', i); end loop; end $$");
    try (DbwProcess dbw = DbwProcess.start(dir, db.url())) {
      Waiting.until("the first trigger", () -> !Traces.triggered(db).isEmpty());
      dbw.kill();
    }
    AtomicBoolean writing = new AtomicBoolean(true);
    Future<Integer> writer = Waiting.background(() -> write(writing));
    for (int lines : new int[] {1, 40, 300}) {
      try (DbwProcess dbw = watch(db.url(), "--format", "json")) {
        dbw.awaitLines(lines);
        dbw.kill();
      }
    }
    writing.set(false);
    int written = writer.get();

    assertThat(Traces.triggered(db)).hasSize(151);
    String history = history(db.url());
    assertThat(Json.field(history, "no"))
        .isEqualTo(IntStream.rangeClosed(1, written).mapToObj(String::valueOf).toList());
    assertThat(Json.field(history, "key")).doesNotHaveDuplicates();

    try (DbwProcess dbw = DbwProcess.start(dir, db.url(), "-p", "-y")) {
      Waiting.until("the first removal", () -> Traces.triggered(db).size() < 151);
      dbw.kill();
    }
    db.execute("insert into t values (0)", "insert into z99 values (0)");
    dbw(db.url(), "-p", "-y").succeeded();
    assertThat(Traces.all(db)).isEmpty();
  }

  @Test
  void theServerCrashes() throws Exception {
    try (TestServer server = TestServer.start(Map.of())) {
      TestDatabase own = server.createDatabase();
      own.execute(TABLE);
      try (Tap tap = Tap.on(own.target());
          Connection doomed = own.connect();
          Connection last = own.connect()) {
        Subject.execute(doomed, "begin", "insert into t values (0)");
        // Before 3: if dbw finds both only after the restart, it orders them by their writes.
        Subject.execute(last, "begin", "insert into t values (2)");
        own.execute(
            "insert into t values (1)",
            "begin; insert into t values (3); prepare transaction 'survivor'");
        tap.await(1);
        Subject.execute(last, "commit");

        server.crash();
        tap.awaitNotice("keeps trying");
        server.restart();
        own.execute("commit prepared 'survivor'", "insert into t values (4)");

        assertThat(tap.awaitBrief(4))
            .containsExactly("insert t 1", "insert t 2", "insert t 3", "insert t 4");
        assertThat(tap.operations()).extracting(Operation::no).containsExactly(1L, 2L, 3L, 4L);
        assertThat(tap.gaps()).isEmpty();
      }
    }
  }

  @Test
  void theConnectionGoesSilent() throws Exception {
    db.execute(TABLE);
    try (Relay relay = new Relay(db.server());
        Tap tap = Tap.on(Target.ofUrl(relay.url(db)))) {
      db.execute("insert into t values (1)");
      tap.await(1);

      relay.goSilent();
      db.execute("insert into t values (2)");

      assertThat(tap.awaitBrief(2)).containsExactly("insert t 1", "insert t 2");
      tap.awaitNotice("Watching again");
      assertThat(tap.gaps()).isEmpty();
    }
  }

  @Test
  void aDumpIsRestoredOnAnotherServerWhereWritesComeBeforeDbw() throws Exception {
    String dump = dir.resolve("dump").toString();
    db.execute(
        TABLE,
        "create table split (id int) partition by list (id)",
        "create table one partition of split default");
    try (TestServer other = TestServer.start(Map.of());
        Relay relay = new Relay(db.server());
        Tap tap = Tap.on(Target.ofUrl(relay.url(db)))) {
      db.execute("insert into t values (1)");
      tap.await(1);
      relay.goSilentUntilSwitched();
      db.execute("insert into t values (2)");
      Programs.run(db.server(), "pg_dump", "-Fc", "-f", dump, db.url()).succeeded();
      other.execute(
          "create role %s login password '%s'".formatted(db.owner(), db.password()),
          "create database %s owner %s".formatted(db.name(), db.owner()));
      String moved = db.url().replace(":" + db.port() + "/", ":" + other.port() + "/");
      Programs.run(other, "pg_restore", "--exit-on-error", "-d", moved, dump).succeeded();
      Programs.run(
              other, "psql", "-Xc", "insert into t values (3); insert into split values (4)", moved)
          .succeeded();

      relay.switchTo(other);

      assertThat(tap.awaitBrief(4))
          .containsExactly("insert t 1", "insert t 2", "insert t 3", "insert split 4");
      assertThat(tap.gaps()).isNotEmpty();
      assertThat(Tap.history(Target.ofUrl(moved), new Selection.SinceNo(0)).operations())
          .isEqualTo(tap.operations());
    }
  }

  @Test
  void aRestoreBesideARunningWatchSucceeds() {
    String dump = dir.resolve("dump").toString();
    db.execute(
        TABLE,
        "create table big as select generate_series(1, 200000) id",
        "create index on big (id)");
    try (Tap tap = Tap.on(db.target())) {
      db.execute("insert into t values (1)");
      tap.await(1);
      Programs.run(db.server(), "pg_dump", "-Fc", "-f", dump, db.url()).succeeded();

      Programs.run(db.server(), "pg_restore", "--clean", "--exit-on-error", "-d", db.url(), dump)
          .succeeded();

      db.execute("insert into t values (2)");
      assertThat(tap.awaitBrief(2)).containsExactly("insert t 1", "insert t 2");
    }
  }

  private int write(AtomicBoolean writing) throws Exception {
    int id = 0;
    try (Connection connection = db.connect()) {
      Waiting.until("capture", () -> Traces.triggered(db).contains("t"));
      while (writing.get()) {
        Subject.execute(connection, "insert into t select " + ++id + " from pg_sleep(0.002)");
      }
    }
    return id;
  }
}
