package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Json;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several targets, or several runs, on one database. */
class SharingIT extends CliTest {
  @BeforeEach
  void createTables() {
    db.execute(
        "create table a (id int primary key, note text)",
        "create table b (id int primary key, note text)");
  }

  @Test
  void twoConfigsReadOneHistoryInItsOrder() throws IOException {
    config("a.yml", db, "tables: [a]\nsettings: {ignoreColumns: [note]}");
    config("b.yml", db, "tables: [b]");
    install("-c", "b.yml,a.yml");
    db.execute(
        "do $$ begin for i in 1..3 loop insert into a values (i, 'x'); insert into b values (i, 'y'); end loop; end $$");

    String all = history("-c", "b.yml,a.yml");
    assertThat(Json.field(all, "no")).containsExactly("1", "2", "3", "4", "5", "6");
    assertThat(Json.field(all, "after")).startsWith("{id=1}", "{id=1, note=y}");
    assertThat(Json.field(dbw("-R", "-l2", "-o", "--format", "json").out(), "no"))
        .containsExactly("5", "6");

    dbw("-R", "-D2", "-l0", "-o").succeeded();
    assertThat(dbw("status", db.url()).out()).contains("Stored operations: 4");
  }

  @Test
  void oneConfigsLimitWaitsForTheOthersTables() throws IOException {
    config("a.yml", db, "tables: [a]\nsettings: {operationsLimit: 10, operationsMinimum: 1}");
    config("b.yml", db, "tables: [b]");
    try (DbwProcess dbw = watch("-c", "a.yml,b.yml", "--format", "json")) {
      for (int i = 0; i < 10; i++) {
        db.execute("insert into b select generate_series(%d001, %d000)".formatted(i, i + 1));
      }

      assertThat(dbw.awaitLines(10_000)).hasSize(10_000).noneMatch(line -> line.contains("gap"));
      Waiting.until(
          "the limit",
          () -> db.query("select count(*) < 2000 from dbw.dbw_audit").equals(List.of("t")));
    }
  }

  @Test
  void twoTargetsOfADatabaseThatComesUpLateShowEachChangeOnce() {
    String late = db.url() + "_later";
    try (DbwProcess dbw = watch(late, late + "?connect_timeout=9", db.url(), "--format", "line")) {
      db.server().execute("create database %s_later owner %s".formatted(db.name(), db.owner()));
      dbw.awaitErr("_later: Watching again");
      String psql = db.server().tool("psql").toString();
      dbw("run", late, "--", psql, "-Xqc", "create table t (id int)", late).succeeded();
      dbw("run", late, "--", psql, "-Xqc", "insert into t values (1)", late).succeeded();
      dbw("run", late, "--", psql, "-Xqc", "insert into t values (2)", late).succeeded();

      assertThat(dbw.awaitLines(3)).hasSize(3).doesNotHaveDuplicates();
    }
  }

  @Test
  void aDatabaseThatIsLostForGoodIsAGapAtOnceAndTheOthersGoOn() {
    try (TestDatabase other = db.server().createDatabase();
        DbwProcess dbw = watch(other.url(), db.url(), "--format", "json")) {
      db.server()
          .execute(
              "alter role %s password 'changed'".formatted(other.owner()),
              "select pg_terminate_backend(pid) from pg_stat_activity where datname = '%s'"
                  .formatted(other.name()));

      dbw.awaitOut("This run shows no more of its changes");
      db.execute("insert into a values (1)");
      dbw.awaitLines(2);

      DbwProcess.Result result = dbw.interrupt();
      assertThat(Json.field(result.out(), "op")).containsExactly("gap", "insert");
      assertThat(Json.field(result.out(), "db")).containsExactly(other.name(), db.name());
      assertThat(result.status()).isEqualTo(1);
    }
  }

  @Test
  void cleanRemovesOnlyItsOwnTablesAndARunningWatchReportsTheGap() {
    try (DbwProcess dbw = watch(db.url(), "--keep")) {
      assertThat(dbw(db.url(), "-t", "b", "-l0", "-o", "--clean").succeeded().err())
          .contains("from 1 table");

      dbw.awaitErr("GAP: Another dbw removed the triggers from public.b");
      assertThat(dbw.err()).doesNotContain("public.a");
      assertThat(Traces.triggered(db)).containsExactly("a", "b");
    }
  }

  @Test
  void aBreakInOneConfigsTablesIsAGapThoughAnothersGoOn() throws IOException {
    install("-c", config("b.yml", db, "tables: [b]"));
    dbw("mark", "-c", config("a.yml", db, "tables: [a]"), "m").succeeded();
    db.execute("insert into a values (1)");
    install("-c", "a.yml", "--clean");
    db.execute("insert into a values (2)");
    install("-c", "a.yml");
    db.execute("insert into a values (3)");

    for (String since : List.of("m", "1")) {
      assertFails(dbw("undo", "-c", "a.yml", "--since", since), 1, "public.a had no triggers");
    }
    assertThat(dbw("-c", "b.yml", "--since", "m", "-o").err()).doesNotContain("GAP");
  }

  @Test
  void aDroppedTableDoesNotVouchForItsSuccessor() throws IOException {
    String child = "create table child (a int references a on delete cascade)";
    db.execute(child, "insert into a values (1)");
    install("-c", config("other.yml", db, ""));
    dbw("mark", db.url(), "m").succeeded();
    db.execute("drop table child", child, "insert into child values (1)", "delete from a");

    assertThat(dbw("undo", db.url(), "--since", "m", "--apply").err()).contains("gap", "child");
    install(db.url());
    install("-c", "other.yml");
    assertFails(dbw("undo", db.url(), "--apply"), 1, "child");
    assertThat(db.query("select count(*) from a")).containsExactly("0");
  }

  @Test
  void aPhysicalCopyOfAServerIsAnotherDatabase() {
    try (TestServer second = TestServer.start(Map.of());
        TestDatabase copy = second.createDatabase()) {
      copy.execute("create table a (id int)");
      install(db.url(), copy.url());
      String lineage = db.query("select lineage from dbw.dbw_state").get(0);
      copy.execute("update dbw.dbw_state set lineage = '%s'".formatted(lineage));
      db.execute("insert into a values (1)");
      copy.execute("insert into a values (2)");

      assertThat(history(db.url(), copy.url())).hasLineCount(2);
    }
  }

  @Test
  void purgeSaysThatARunningWatchComesBack() {
    try (DbwProcess dbw = watch(db.url())) {
      Waiting.until("a purge", () -> dbw(db.url(), "-p", "-y").err().contains("another dbw"));
      dbw.interrupt();
    }
    Waiting.until("a purge", () -> dbw(db.url(), "-p", "-y").err().contains("Nothing of dbw's"));
    assertThat(Traces.all(db)).isEmpty();
  }

  @Test
  void oneConfigsMaskIsNoMisspellingInAnothersDatabase() throws IOException {
    db.execute("alter table a add pincode text, add passport text");
    try (TestDatabase other = db.server().createDatabase()) {
      other.execute("create table car (id int primary key, vincode text)");
      config("a.yml", db, "settings: {maskColumns: [pincode, 'password*']}");

      String configs = "a.yml," + config("b.yml", other, "");

      assertThat(dbw("-c", configs, "-l0", "-o").succeeded().err()).doesNotContain("'pincode'");
      assertThat(Traces.triggered(other)).containsExactly("car");
    }
  }
}
