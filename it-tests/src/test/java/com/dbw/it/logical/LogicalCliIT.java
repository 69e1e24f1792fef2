package com.dbw.it.logical;

import static com.dbw.it.logical.LogicalCaptureIT.FOOTPRINT;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.contract.Subject;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogicalCliIT {
  @AutoClose private final TestDatabase db = LogicalSubject.createDatabase();
  @TempDir Path dir;

  @BeforeEach
  void createTables() {
    db.execute(
        "create table item (id int primary key, name text, secret text)",
        "create table other (n int)");
  }

  private DbwProcess watch(String... more) {
    DbwProcess dbw = DbwProcess.start(dir, logical(more));
    dbw.awaitErr("by logical capture");
    return dbw;
  }

  private String[] logical(String... more) {
    return Stream.concat(Stream.of(db.url(), "--capture", "logical"), Stream.of(more))
        .toArray(String[]::new);
  }

  private void awaitNoSession() {
    String sessions =
        "select pid from pg_stat_activity where datname = current_database() and application_name = 'dbw'";
    Waiting.until("no session of dbw's", () -> db.query(sessions).isEmpty());
  }

  @Test
  void aMaskHoldsAcrossARenameThatTheTriggersHistoryKnows() {
    DbwProcess.run(dir, db.url(), "--keep", "-l0", "-o").succeeded();
    db.execute("alter table item rename secret to code");
    try (DbwProcess dbw = watch("--mask", "secret", "--format", "line")) {
      db.execute("insert into item values (1, 'plain', 'hush')");
      dbw.awaitOut("plain");

      assertThat(dbw.out()).doesNotContain("hush");
    }
  }

  @Test
  void watchesAConfigBesideATriggerDatabase() throws IOException {
    Files.writeString(
        dir.resolve("a.yml"),
        """
        database:
          connectionString: %s
          capture: logical
        settings:
          maskColumns: [secret]
        tables: [item]
        """
            .formatted(db.url()));
    try (TestDatabase second = db.server().createDatabase()) {
      second.execute("create table item (id int)");
      try (DbwProcess dbw =
          DbwProcess.start(dir, "a.yml", second.url(), "--format", "json", "--op", "insert")) {
        dbw.awaitErr("Watching 1 table by logical capture");
        db.execute(
            "insert into other values (1)",
            "insert into item values (1, 'pen', 'hush')",
            "delete from item");
        dbw.awaitLines(1);
        second.execute("insert into item values (2)");
        dbw.awaitLines(2);
        String status = DbwProcess.run(dir, "status", "a.yml").succeeded().out();
        assertThat(status)
            .containsSubsequence(
                "Watched by logical capture",
                "a.yml",
                "public.item",
                "Not watched:",
                "public.other");
        Result result = dbw.interrupt().succeeded();
        assertThat(Json.field(result.out(), "db")).containsExactly(db.name(), second.name());
        assertThat(result.out()).contains("pen").doesNotContain("hush");
      }
    }
    assertThat(db.query(FOOTPRINT)).containsExactly("item d", "other d");
    assertThat(DbwProcess.run(dir, "mark", "a.yml", "m").err()).contains("needs a history");
  }

  @ParameterizedTest
  @ValueSource(strings = {"logical", "trigger"})
  void refusesASecondTargetThatWouldSplitTransactions(String capture) throws IOException {
    String config = "database:\n  connectionString: %s\n  capture: %s\ntables: [%s]";
    Files.writeString(dir.resolve("a.yml"), config.formatted(db.url(), "logical", "item"));
    Files.writeString(dir.resolve("b.yml"), config.formatted(db.url(), capture, "other"));
    List<String> before = db.definitions();

    Result result = DbwProcess.run(dir, "run", "-c", "a.yml,b.yml", "--", "true");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("Two targets", "in one config").hasLineCount(1);
    assertThat(db.definitions()).isEqualTo(before);
  }

  @Test
  void aKilledWatchLeavesNoSlotAndTheNextStartOrAPurgeCleansUp() {
    watch().kill();
    awaitNoSession();
    assertThat(db.query("select from pg_replication_slots where database = current_database()"))
        .isEmpty();
    db.execute("update other set n = 1");
    assertThat(DbwProcess.run(dir, "status", db.url()).out()).contains("Left behind");

    DbwProcess next = watch("-t", "item");
    assertThat(next.kill().err()).contains("Cleaned up");
    awaitNoSession();
    assertThat(db.query(FOOTPRINT)).contains("item f", "other d");

    DbwProcess.run(dir, db.url(), "-p", "-y").succeeded();
    assertThat(db.query(FOOTPRINT)).containsExactly("item d", "other d");
  }

  @Test
  void aStartWithTriggersCleansUpThoughTheOneBeforeItSawTheWatchAlive() {
    String[] triggers = {db.url(), "--keep", "-l", "0", "-o"};
    DbwProcess.run(dir, triggers).succeeded();
    try (DbwProcess logical = watch()) {
      assertThat(DbwProcess.run(dir, triggers).succeeded().err()).doesNotContain("Cleaned up");
      assertThat(db.query(FOOTPRINT)).contains("item f", "other f");
      logical.kill();
    }
    awaitNoSession();

    assertThat(DbwProcess.run(dir, triggers).succeeded().err()).contains("Cleaned up");
    assertThat(db.query("select from pg_publication")).isEmpty();
    assertThat(db.query(FOOTPRINT)).contains("item d", "other d");
  }

  @Test
  void runShowsWhatTheCommandCommittedAndItsUndoScriptRestoresIt() {
    db.execute(
        "alter table item add twice int generated always as (id * 2) stored",
        "insert into item values (0, 'old', null)");
    var before = db.dump();
    Result result =
        run(
            "undo",
            "set synchronous_commit = off; update item set name = 'new';"
                + " insert into item select g, repeat('x', 3000) from generate_series(1, 2000) g");
    assertThat(result.err()).contains("2000").contains("item");
    db.execute(result.out());
    assertThat(db.dump()).isEqualTo(before);

    Result net = run("line", "insert into other values (1); update other set n = 2", "--net");
    assertThat(net.lines()).singleElement().asString().contains("INSERT", "n=2");
    assertThat(db.query(FOOTPRINT)).containsExactly("item d", "other d");
  }

  private Result run(String format, String sql, String... more) {
    List<String> args = new ArrayList<>(List.of("run"));
    args.addAll(List.of(logical(more)));
    args.addAll(List.of("--format", format, "--", db.server().tool("psql").toString()));
    args.addAll(List.of("-qX", db.url(), "-c", sql));
    return DbwProcess.run(dir, args.toArray(String[]::new)).succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-l5", "-D1", "--user=me"})
  void refusesWhatOnlyTriggersGive(String flag) {
    Result result = DbwProcess.run(dir, logical(flag));
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("capture: trigger");
  }

  @ParameterizedTest
  @CsvSource({
    "'  capture: logical', capture: trigger",
    "'queries: [{name: n, sql: select 1}]', tables:"
  })
  void copyRefusesAConfigWithoutHistoryAndCreatesNothing(String lastLine, String remedy)
      throws IOException {
    Files.writeString(
        dir.resolve("a.yml"), "database:\n  connectionString: " + db.url() + "\n" + lastLine);
    List<String> before = db.definitions();

    Result result = DbwProcess.run(dir, "copy", "a.yml", "--to", db.url(), "-o");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("A copy needs a history", remedy).hasLineCount(1);
    assertThat(db.definitions()).isEqualTo(before);
    assertThat(db.query(FOOTPRINT)).containsExactly("item d", "other d");
  }

  @Test
  void namesTheWriterItWaitsForAndCtrlCThenLeavesNothing() throws SQLException {
    try (Connection writer = db.connect()) {
      writer.setAutoCommit(false);
      Subject.execute(writer, "insert into other values (1)");
      try (DbwProcess dbw = DbwProcess.start(dir, logical())) {
        dbw.awaitErr("Cannot start logical capture until session");
        db.execute("set lock_timeout = '5s'", "insert into other values (2)");
        dbw.interrupt();
      }
    }
    assertThat(db.query(FOOTPRINT)).containsExactly("item d", "other d");
  }

  @Test
  void namesAMissingRightAndAWrongWalLevel() {
    db.server().execute("alter role " + db.owner() + " noreplication");
    assertThat(DbwProcess.run(dir, logical()).err())
        .contains("ALTER ROLE " + db.owner() + " REPLICATION");
    assertThat(db.query(FOOTPRINT)).containsExactly("item d", "other d");
    try (TestServer server = TestServer.start(Map.of("wal_level", "replica"));
        TestDatabase plain = server.createDatabase()) {
      Result result = DbwProcess.run(dir, plain.url(), "--capture", "logical");
      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err()).contains("ALTER SYSTEM SET wal_level = logical");
    }
  }
}
