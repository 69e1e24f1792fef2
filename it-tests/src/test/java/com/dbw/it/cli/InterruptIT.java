package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What a signal does to the statement that dbw has running. */
@DisabledOnOs(OS.WINDOWS)
class InterruptIT extends CliTest {
  private static final String CANCELLED =
      "Cancelled the running statement. Its transaction was rolled back.";
  private static final String SLEEPING =
      "select pid from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";

  @Test
  void anUndoIsRolledBackAndFreesItsTable() {
    db.execute("create table t (id int primary key, n int)", "insert into t values (1, 1)");
    install(db.url());
    db.execute("update t set n = 2");
    pauseUpdates("perform pg_sleep(600)");

    try (DbwProcess dbw = DbwProcess.start(dir, "undo", db.url(), "--apply")) {
      Result result = interruptWhenAsleep(dbw);

      assertThat(result.err()).contains(CANCELLED).hasLineCount(1);
      assertThat(result.status()).isEqualTo(143);
    }
    assertThat(db.query("select n from t for update nowait")).containsExactly("2");
  }

  /** A commit that waits for a standby is done already, and a cancel only ends the wait. */
  @Test
  void anUndoThatWasCommittedSaysSo() {
    try (TestServer server =
        TestServer.start(
            Map.of("synchronous_standby_names", "absent", "synchronous_commit", "local"))) {
      TestDatabase own = server.createDatabase();
      own.execute("create table t (id int primary key)");
      install(own.url());
      own.execute("insert into t values (1)");
      server.execute("alter role " + own.owner() + " set synchronous_commit = on");

      try (DbwProcess dbw = DbwProcess.start(dir, "undo", own.url(), "--apply")) {
        String waiting = "select pid from pg_stat_activity where wait_event = 'SyncRep'";
        Waiting.until("the commit", () -> !own.query(waiting).isEmpty());

        assertThat(dbw.interrupt().succeeded().err()).contains("Undid").hasLineCount(1);
      }
      assertThat(own.query("table t")).isEmpty();
    }
  }

  @Test
  void aDatabaseWithoutADialectIsCancelledThroughItsStatement() throws Exception {
    Path driver =
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String sql =
        "select sum(case x when 1 then file_write('', 'started') else 0 end)"
            + " from system_range(1, 1000000000000)";
    try (DbwProcess dbw =
        DbwProcess.startWith(driver, dir, "query", "jdbc:h2:mem:", "--sql", sql)) {
      Waiting.until("the query", () -> Files.exists(dir.resolve("started")));

      assertThat(dbw.interrupt().err()).contains(CANCELLED);
    }
  }

  @Test
  void aQueryThatNeverReturnsIsCancelled() {
    try (DbwProcess dbw =
        DbwProcess.start(dir, "query", db.url(), "--sql", "select pg_sleep(600)::text")) {
      assertThat(interruptWhenAsleep(dbw).err()).contains(CANCELLED);
    }
    assertThat(db.query(SLEEPING)).isEmpty();
  }

  /** The slow row comes after the first fetch, when the driver counts the statement as idle. */
  @Test
  void aWatchedQueryThatTurnsSlowIsCancelled() {
    db.execute("create table delay as select 0 as seconds");
    String sql =
        "select g, pg_sleep(case g when 20000 then (table delay) else 0 end)::text"
            + " from generate_series(1, 20000) g";
    try (DbwProcess dbw = watch("query", db.url(), "--sql", sql, "--key", "g")) {
      db.execute("update delay set seconds = 600");

      assertThat(interruptWhenAsleep(dbw).err()).contains(CANCELLED);
    }
    assertThat(db.query(SLEEPING)).isEmpty();
  }

  @Test
  void theUndoOfARunIsCleanUpAndGoesOn() throws SQLException {
    db.execute("create table t (id int primary key, n int)", "insert into t values (1, 1)");
    // Waits for as long as the test holds the lock, and at least until a cancel would have come.
    pauseUpdates(
        "while new.n = 1 and not pg_try_advisory_xact_lock(7) loop perform pg_sleep(3); end loop");
    String psql = db.server().tool("psql").toString();
    try (Connection holder = db.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("select pg_advisory_lock(7)");
      try (DbwProcess dbw =
          DbwProcess.start(
              dir, "run", db.url(), "--undo", "--", psql, db.url(), "-Xc", "update t set n = 2")) {
        Waiting.until("the undo", () -> !db.query(SLEEPING).isEmpty());
        ProcessHandle.of(dbw.pid()).orElseThrow().destroy();
        statement.execute("select pg_advisory_unlock(7)");

        assertThat(dbw.awaitExit().succeeded().err()).contains("Undid").doesNotContain("Cancel");
      }
    }
    assertThat(db.query("select n from t")).containsExactly("1");
  }

  /** Undo switches triggers and rules off, but no check constraint. */
  private void pauseUpdates(String code) {
    db.execute(
        "create function pause(new t) returns boolean language plpgsql as $$ begin %s; return true; end $$"
            .formatted(code),
        "alter table t add check (pause(t)) not valid");
  }

  private Result interruptWhenAsleep(DbwProcess dbw) {
    Waiting.until("the slow statement", () -> !db.query(SLEEPING).isEmpty());
    return dbw.interrupt();
  }
}
