package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.dbw.contract.Subject;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Traces;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WatchIT extends CliTest {

  @BeforeEach
  void createTables() {
    db.execute(
        "create table film (id int primary key, title text, cost numeric, updated_at int)",
        "create table account (email text primary key, password text, api_token text)");
  }

  @Test
  void showsChangesLiveAndSaysOnExitThatTheTriggersStay() {
    try (DbwProcess dbw = watch(db.url(), "-q", "--keep")) {
      db.execute("insert into film values (1, 'Alien', 20.99)", "update film set cost = 9.99");
      dbw.awaitOut("+|9.99");

      Result result = dbw.interrupt().succeeded();

      assertThat(result.out())
          .contains("No. 2 | film | UPDATE | id=1", "-|20.99", "update film set cost = 9.99");
      assertThat(result.err())
          .contains("Watching 2 tables", "triggers stay", "-p")
          .doesNotContain(db.password());
      assertThat(Traces.triggered(db)).containsExactly("account", "film");
    }
  }

  @Test
  void aFirstLookAtTheHistorySaysThatThereIsNone() {
    assertThat(dbw(db.url(), "-l5m", "-o", "--keep").succeeded().err())
        .contains("history starts now", "-p");
    assertThat(dbw(db.url(), "-l5m", "-o").succeeded().err())
        .isEqualTo("dbw: No stored operation matches. The history is empty.\n");
  }

  @Test
  void cleanRemovesTheTriggersOnExit() throws Exception {
    try (DbwProcess dbw = watch("-c", config("a.yml", db, ""), "--clean")) {
      assertThat(dbw.interrupt().succeeded().err()).contains("Removed the triggers from 2 tables");
      assertThat(Traces.triggered(db)).isEmpty();
    }
  }

  @Test
  void cleanHoldsWhenCtrlCComesDuringTheStart() throws Exception {
    try (Connection writer = db.connect()) {
      writer.setAutoCommit(false);
      Subject.execute(writer, "insert into film values (1)");
      try (DbwProcess dbw = DbwProcess.start(dir, "run", db.url(), "--clean", "--", "never-run")) {
        dbw.awaitErr("film");
        assertThat(Traces.triggered(db)).containsExactly("account");
        assertThat(dbw.interrupt().err()).contains("Stopped before");
      }
    }
    assertThat(Traces.triggered(db)).isEmpty();
  }

  @Test
  void cleanGoesOnAfterADatabaseThatIsGone() {
    TestDatabase gone = db.server().createDatabase();
    gone.execute("create table item (id int)");
    try (DbwProcess dbw = watch(gone.url(), db.url(), "--clean")) {
      gone.close();
      assertThat(dbw.interrupt().err()).contains("Unless the database is gone");
    }
    assertThat(Traces.all(db)).isEmpty();
  }

  @Test
  void aMaskHoldsWhenItsTableIsRenamed() {
    try (DbwProcess dbw = watch(db.url(), "--mask", "account.password", "--format", "json")) {
      db.execute("insert into account values ('first', 'hush')");
      db.execute(
          "alter table account rename to login", "insert into login values ('second', 'hush')");
      dbw.awaitOut("second");
      assertThat(dbw.interrupt().out()).doesNotContain("hush");
    }

    assertThat(history(db.url(), "--mask", "login.password"))
        .contains("first")
        .doesNotContain("hush");
    Result script =
        dbw(db.url(), "--mask", "login.password", "--no", "1..1", "-o", "--format", "redo");
    assertThat(script.err()).contains("would show the masked column");
    assertThat(script.out()).isEmpty();
  }

  @Test
  void filtersAreAppliedBeforeTheLatestAreCounted() {
    install(db.url());
    db.execute(
        "insert into film (id) values (1), (2)",
        "set application_name = 'till'",
        "begin; set local dbw.tag = 'sale'; update film set cost = 5.0 where id = 1; commit",
        "delete from film where id = 2",
        "insert into account values ('a')");

    assertThat(numbers("-l", "2", "-t", "FILM")).containsExactly("3", "4");
    assertThat(numbers("-l1", "--op", "insert,update", "-t", "~account")).containsExactly("3");
    assertThat(numbers("-l1h", "--row", "id=2")).containsExactly("2", "4");
    assertThat(numbers("--latest-changes=9", "--row", "cost=5,id=1")).containsExactly("3");
    assertThat(numbers("--since", "2000-01-01", "--tag", "sale")).containsExactly("3");
    assertThat(numbers("--no", "2..4", "--app", "till", "--user", db.owner()))
        .containsExactly("3", "4");
    assertThat(numbers("--tx", Json.field(history(db.url()), "tx").get(0)))
        .containsExactly("1", "2");
  }

  @Test
  void aMarkNamesAMoment() {
    dbw("mark", db.url(), "start").succeeded();
    db.execute("insert into film (id) values (1)");
    dbw("mark", db.url(), "later").succeeded();
    db.execute("insert into film (id) values (2)");

    assertThat(numbers("--since", "later")).containsExactly("2");
    assertFails(dbw(db.url(), "--since", "strat", "-o"), 2, "no mark 'strat'", "'start'");
  }

  @Test
  void ignoredColumnsAreLeftOutWithUpdatesOfOnlyThem() throws Exception {
    String config = config("a.yml", db, "settings: {ignoreColumns: [film.updated_at]}");
    install("-c", config);
    db.execute(
        "insert into film values (1, 'a', 1, 1)",
        "update film set updated_at = 2",
        "update film set cost = 2, updated_at = 3");

    List<Map<String, Object>> lines = Json.lines(history("-c", config, "--changed-only"));

    assertThat(lines)
        .extracting(line -> line.get("after").toString())
        .containsExactly("{id=1, title=a, cost=1}", "{id=1, cost=2}");
  }

  @Test
  void aMaskedValueIsInNoOutput() throws Exception {
    String config = config("a.yml", db, "settings: {maskColumns: [password, '*_token', email]}");
    install("-c", config);
    db.execute(
        "with a as (insert into account values ('hush@x', 'hush1', 'hush2')) insert into film (id) values (1)",
        "update account set password = 'hush3'");

    for (String format : List.of("text", "line", "json", "redo", "undo")) {
      Result result = dbw("-c", config, "-l9", "-o", "-q", "-V", "-d", "--format", format);
      assertThat(result.out() + result.err()).doesNotContain("hush", db.password());
      assertThat(result.status()).isEqualTo(format.endsWith("do") ? 1 : 0);
    }
    assertThat(Json.field(history("-c", config), "changed")).endsWith("[password]");
    assertFails(dbw(db.url(), "-l9", "-o", "--mask", "passwd"), 2, "Did you mean 'password'?");
    assertFails(dbw("undo", db.url(), "--mask", "renamed.password"), 2, "'account.password'");
    assertFails(dbw(db.url(), "-l0", "-o", "--mask", "ssn"), 2, "names no column", "'ssn*'");
    dbw(db.url(), "-l0", "-o", "-t", "film", "--mask", "password,ssn*").succeeded();
    String shared = config("b.yml", db, "settings: {maskColumns: ['ssn*']}");
    dbw("-c", shared, "-l0", "-o").succeeded();
  }

  @Test
  void aSelectionThatCutsATransactionOrMatchesNothingSaysWhatIsStored() {
    install(db.url());
    db.execute("insert into film (id) values (1), (2), (3)");

    assertThat(dbw(db.url(), "-l2", "-o").err()).contains("inside a transaction", "No. 1 to 3");
    assertThat(dbw(db.url(), "-l3", "-o").err()).isEmpty();
    assertThat(history(db.url(), "--row", "id='2'")).hasLineCount(1);
    assertThat(dbw(db.url(), "--no", "9", "-o").err()).contains("holds No. 1 to 3");
  }

  @Test
  void twoDatabasesAreMergedByTime() throws Exception {
    try (TestDatabase other = db.server().createDatabase()) {
      other.execute("create table film (id int primary key)");
      String configs = config("a.yml", db, "") + "," + config("b.yml", other, "");
      install("-c", configs);
      for (int id = 1; id <= 6; id++) {
        (id % 3 == 0 ? other : db).execute("insert into film (id) values (" + id + ")");
      }
      try (DbwProcess dbw = watch("-R", "-l", "5", "--format", "json")) {
        dbw.awaitLines(5);
        other.execute("insert into film values (7)");
        dbw.awaitLines(6);

        assertThat(Json.field(dbw.out(), "key"))
            .containsExactly("{id=2}", "{id=3}", "{id=4}", "{id=5}", "{id=6}", "{id=7}");
      }
      assertThat(dbw("-R", "-l1", "-o").out()).contains(other.name(), "postgresql");
    }
  }

  @Test
  void aDatabaseThatIsDownDoesNotHoldUpAnother() throws Exception {
    String missing = db.url() + "_later";
    try (DbwProcess dbw = watch(missing, db.url(), "--format", "line")) {
      db.execute("insert into film (id) values (1)");
      dbw.awaitLines(1);

      db.server().execute("create database %s_later owner %s".formatted(db.name(), db.owner()));

      dbw.awaitErr("_later: Watching again");
    }
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Result result =
          dbw(
              "postgresql://x@127.0.0.1:" + silent.getLocalPort() + "/x?loginTimeout=1",
              db.url(),
              "-l1",
              "-o");
      assertThat(result.out()).contains("film");
      assertThat(result.status()).isEqualTo(1);
    }
  }

  @Test
  void twoConfigsOfOneDatabaseShowEachChangeOnce() throws Exception {
    String configs = config("a.yml", db, "tables: [film]") + "," + config("b.yml", db, "");
    install("-c", configs);
    db.execute("insert into film (id) values (1)", "insert into account values ('a')");

    assertThat(Json.field(history("-c", configs), "no")).containsExactly("1", "2");
  }

  @Test
  void deletesTheOldestOnlyWhenAsked() throws Exception {
    String config = config("a.yml", db, "settings: {operationsLimit: 2, operationsMinimum: 1}");
    install("-c", config);
    db.execute("insert into film (id) select generate_series(1, 5)");

    assertThat(history("-c", config)).hasLineCount(5);
    assertThat(numbers("-D", "2", "-l9")).containsExactly("3", "4", "5");
    assertThat(Json.field(history(db.url()), "op"))
        .containsExactly("gap", "insert", "insert", "insert");
    assertThat(numbers("-D", "*", "-l9")).isEmpty();
  }

  @Test
  void aClosedPipeEndsDbwQuietly() throws Exception {
    install(db.url());
    db.execute("insert into film (id) select generate_series(1, 5000)");

    Result result = DbwProcess.runIntoClosedPipe(dir, db.url(), "--since", "0");

    assertThat(result.succeeded().err()).doesNotContainIgnoringCase("pipe");
  }

  @Test
  void theDemoShowsEachKindOfChange() {
    Result result = DbwProcess.run(dir, "demo");

    assumeFalse(result.err().contains("embedded"), "The bare jar needs an installed server");
    assertThat(result.succeeded().out()).contains("| INSERT |", "| UPDATE |", "| DELETE |");
  }

  private List<String> numbers(String... flags) {
    return Json.field(dbw(with(flags, db.url(), "-o", "--format", "json")).succeeded().out(), "no");
  }
}
