package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import com.dbw.it.support.Programs;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code dbw undo}, {@code dbw run}, and each reason to refuse. */
class UndoIT extends CliTest {

  @BeforeEach
  void createTables() {
    db.execute(
        "create table p (id int primary key, name text)",
        "create table c (id int primary key, p int references p on delete cascade on update cascade)",
        "insert into p values (2, 'second'), (1, 'first')",
        "insert into c values (10, 1)");
  }

  @Test
  void printsTheLastTransactionAndAppliesItOnRequest() throws Exception {
    install(db.url());
    db.execute("insert into p values (3, 'third')");
    Map<String, List<String>> before = db.dump();
    db.execute("update p set name = 'oops'");
    Map<String, List<String>> after = db.dump();

    String script = dbw("undo", db.url()).succeeded().out();
    assertThat(script)
        .contains("SET \"name\" = ", "\"1\",\"oops\",\"first\"]")
        .doesNotContain("DROP CONSTRAINT");
    assertThat(db.dump()).isEqualTo(after);

    assertThat(dbw("undo", db.url(), "--apply").succeeded().err())
        .contains("Undid 3 operations (No. 2 to 4; public.p: 3 updates)");
    assertThat(db.dump()).isEqualTo(before);
    assertThat(Programs.psql(db, script).output()).contains("changed since");

    dbw("undo", db.url(), "--no", "5..7", "--apply").succeeded();
    assertThat(db.dump()).isEqualTo(after);
    db.execute("create table newcomer (p int references p on delete cascade)");
    assertThat(Programs.psql(db, script).output()).contains("changed since this script was made");
  }

  @Test
  void aSelectionThatMatchesNothingFailsUnlessItIsAMark() {
    dbw("mark", db.url(), "now").succeeded();

    assertRefused("--no 999", "Nothing was undone");
    assertRefused("--since now --user nobody", "Nothing was undone");
    dbw("undo", db.url(), "--since", "now", "--apply").succeeded();
  }

  @Test
  void resetAsksFirstAndSaysWhatItDid() {
    dbw("mark", db.url(), "m").succeeded();
    Map<String, List<String>> before = db.dump();
    db.execute("truncate p cascade");

    Result unanswered = dbw("reset", db.url(), "m");
    assertThat(unanswered.err()).contains("2 operations", "[y/N]", "Nothing was reset");
    assertThat(unanswered.status()).isEqualTo(1);
    assertThat(db.query("table p")).isEmpty();

    assertThat(dbw("reset", db.url(), "m", "-y").succeeded().err())
        .contains("Reset to 'm': took back 2 operations");
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void theLastTransactionIsNotGuessedWhileATableIsUncaptured() {
    install(db.url());
    db.execute(
        "update p set name = 'old'", "create table fresh (id int)", "insert into fresh values (1)");

    assertFails(
        dbw("undo", db.url(), "--apply"), 1, "public.fresh", "may not be the last", "--no 1..2");
    assertThat(dbw("undo", db.url(), "--no", "1..2", "--apply").succeeded().err())
        .contains("public.fresh");
    assertThat(dbw("undo", db.url(), "--no", "3..4").succeeded().err()).contains("earlier undo");

    install(db.url(), "--clean");
    assertFails(dbw("undo", db.url(), "--apply"), 1, "not being captured");
    assertThat(dbw(db.url(), "-l0", "-o").succeeded().err()).contains("Now watching public.p");
  }

  @Test
  void refusesARowThatIsNowReferenced() {
    db.execute("create table plain (p int references p)");
    install(db.url());
    db.execute("insert into p values (3), (4)", "insert into c values (30, 3)");
    assertRefused("--no 1", "No. 1, public.p id=3", "now referenced", "public.c");

    db.execute("insert into plain values (4)");
    assertRefused("--no 2", "No. 2, public.p id=4", "now referenced", "plain");
  }

  @Test
  void refusesToHandALaterChildToAnotherParent() {
    install(db.url());
    db.execute("update p set id = id + 1", "insert into c values (20, 2)");

    assertRefused("--no 1..3", "public.p", "wrong parent");
  }

  @Test
  void refusesACascadeIntoATableThatWasNotWatched() {
    install(db.url(), "-t", "p");
    db.execute("delete from p where id = 1");
    assertRefused("-l 1 -t p", "id=1", "cascaded into public.c");

    install(db.url());
    assertRefused("-l 1", "cascaded into public.c");
  }

  @Test
  void refusesToLeaveOutOnlyTheCascadesOfWhatIsSelected() {
    install(db.url());
    db.execute("delete from p");

    assertRefused("--row id=1", "id=1", "cascaded into public.c");
    assertRefused("--no 1..2", "cascaded into public.c");
    dbw("undo", db.url(), "--row", "id=2", "--apply").succeeded();
    assertThat(db.query("select id from p")).containsExactly("2");

    db.execute("alter table c rename p to parent", "alter table c rename to kid");
    assertRefused("--no 2", "cascaded into public.kid");
  }

  @Test
  void undoesACascadeAfterItsTriggersWereRemoved() {
    Map<String, List<String>> before = db.dump();
    run(List.of("--clean"), "delete from p where id = 1").succeeded();

    dbw("undo", db.url(), "--no", "1..2", "--apply").succeeded();

    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void refusesAcrossAGapAndAPartlyDeletedTransaction() {
    install(db.url());
    db.execute("update p set name = 'a'");
    dbw(db.url(), "-D", "1", "-l0", "-o").succeeded();
    assertRefused("-l 1", "partly deleted");
    assertRefused("--since 0", "partly deleted");

    dbw("mark", db.url(), "before").succeeded();
    db.execute(
        "alter table c disable trigger user", "delete from c", "alter table c enable trigger user");
    install(db.url());
    db.execute("update p set name = 'b'");
    assertRefused("--since before", "gap", "disabled");
    dbw("undo", db.url(), "--apply").succeeded();

    dbw(db.url(), "-D", "*", "-l0", "-o").succeeded();
    db.execute("update p set name = 'c'");
    assertRefused("-l 1h", "were deleted", "Select by number");
  }

  @Test
  void restoresIgnoredAndMaskedColumnsButPrintsNoMaskedValue() throws Exception {
    String config = config("a.yml", db, "settings: {ignoreColumns: [name], maskColumns: [p.id]}");
    install("-c", config);
    Map<String, List<String>> before = db.dump();
    db.execute("update p set name = null");

    Result refused = dbw("undo", "-c", config);
    assertThat(refused.err()).contains("id=***", "masked column public.p.id", "--apply");
    assertThat(refused.out()).isEmpty();
    assertThat(refused.status()).isEqualTo(1);
    dbw("undo", "-c", config, "--apply").succeeded();

    assertThat(db.dump()).isEqualTo(before);
    assertFails(dbw("undo", "-c", config, "--no", "1", "--apply"), 1, "id=***");
  }

  @Test
  void theLiveUndoFormatGivesAScriptPerTransaction() throws Exception {
    Map<String, List<String>> before = db.dump();
    try (DbwProcess dbw = watch(db.url(), "--format", "undo")) {
      db.execute("delete from p");
      dbw.awaitOut("COMMIT;");
      Programs.psql(db, dbw.out()).succeeded();

      assertThat(db.dump()).isEqualTo(before);
      db.execute("begin isolation level repeatable read; truncate c; commit");
      dbw.awaitErr("TRUNCATE");
    }
  }

  @Test
  void runShowsWhatACommandDidAndExitsWithItsStatus() {
    Result result = run(List.of(), "update p set name = 'x' where id = 1", "select 1/0");

    assertThat(result.out()).contains("| p | UPDATE | id=1", "1 update");
    assertThat(result.status()).isEqualTo(1);
    assertFails(dbw("run", db.url(), "--", "no-such-program"), 1, "no-such-program");
  }

  @Test
  void runFoldsAndUndoes() {
    Map<String, List<String>> before = db.dump();

    Result result =
        run(
            List.of("--net", "--undo", "--format", "json"),
            "update p set name = 'x' where id = 1",
            "update p set name = 'y', id = 7 where id = 1",
            "insert into p values (3)",
            "select 'not JSON'",
            "delete from p where id = 3");

    assertThat(Json.field(result.succeeded().out(), "before"))
        .containsExactly("{id=1, name=first}", "{id=10, p=1}");
    assertThat(Json.field(result.out(), "after")).containsExactly("{id=7, name=y}", "{id=10, p=7}");
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void runDoesNotUndoAColleaguesWork() {
    String[] twoWriters = {
      "insert into p values (3)", "set application_name = 'colleague'", "insert into p values (4)"
    };
    Result refused = run(List.of("--undo"), twoWriters);
    assertThat(refused.err()).contains("app colleague", "--user, --app or --tag", "--anyone");
    assertThat(refused.status()).isEqualTo(1);

    runSuggested(refused).succeeded();
    assertThat(db.query("select id from p where id > 2")).containsExactly("4");
    db.execute("delete from p where id = 4");
    run(List.of("--undo", "--app", "psql"), twoWriters).succeeded();
    assertThat(db.query("select id from p where id > 2")).containsExactly("4");
  }

  @Test
  void runDoesNotTakeALoneWriterForItsCommand() {
    String[] colleague = {"set application_name = 'colleague'", "insert into p values (3)"};

    assertThat(run(List.of("--undo"), colleague).status()).isEqualTo(1);
    assertThat(db.query("delete from p where id = 3 returning id")).containsExactly("3");

    run(List.of("--undo", "--anyone"), colleague).succeeded();
    assertThat(db.query("select id from p where id = 3")).isEmpty();
  }

  @Test
  void runDoesNotStartACommandThatCouldWriteUnseen() {
    db.executeAsSuperuser("create table theirs (id int)", "grant insert on theirs to public");

    Result refused = run(List.of("--undo"), "insert into theirs values (1)");

    assertFails(refused, 1, "-t '~public.theirs'");
    assertThat(db.query("select pg_relation_size('theirs')")).containsExactly("0");
  }

  @Test
  void runKeepsAnApplicationNameThatIsSet() {
    String psql = db.server().tool("psql").toString();
    String[] args = {"run", db.url(), "--undo", "--", psql, db.url(), "-Xqc", "delete from c"};

    DbwProcess.run(dir, Map.of("PGAPPNAME", "mine"), args).succeeded();

    assertThat(Json.field(history(db.url()), "app")).containsSubsequence("mine", "dbw");
  }

  @Test
  void runFoldsAndUndoesMoreRowsThanItsHeapHolds() {
    db.execute("insert into p select n, repeat('x', 200) from generate_series(3, 100000) n");
    String psql = db.server().tool("psql").toString();
    String[] args = {
      "run",
      db.url(),
      "--net",
      "--undo",
      "--format",
      "line",
      "--changed-only",
      "--",
      psql,
      db.url(),
      "-Xqc",
      "update p set id = -id where id > 2"
    };

    try (DbwProcess dbw = DbwProcess.start(dir, Map.of(), List.of("-Xmx48m"), args)) {
      assertThat(dbw.awaitExit().succeeded().lines()).hasSize(99998);
    }
    assertThat(db.query("select count(*) from p where id > 0")).containsExactly("100000");
  }

  @Test
  void aPreviewsCommandUndoesWhatWasShownWhateverIsWrittenSince() {
    install(db.url());
    db.execute("update p set name = 'oops'");
    Result preview = dbw("undo", db.url(), "--row", "name=first").succeeded();
    db.execute("insert into p values (3, 'first')");

    assertThat(preview.err()).doesNotContain(db.password());
    runSuggested(preview).succeeded();

    assertThat(db.query("select name from p order by id"))
        .containsExactly("first", "oops", "first");
  }

  @Test
  void aTerminalGetsASummaryAndIsAskedBeforeTheLastTransactionIsUndone() throws Exception {
    install(db.url());
    db.execute("update p set name = 'oops' where id = 1");

    assertThat(onTerminal("", "undo", db.url()))
        .contains("name 'oops' -> 'first'", "--no 1 --apply")
        .doesNotContain("BEGIN");
    assertThat(onTerminal("n\n", "undo", db.url(), "--apply"))
        .contains("name 'oops' -> 'first'", "Nothing was undone");
    assertThat(db.query("select name from p where id = 1")).containsExactly("oops");
    assertThat(onTerminal("y\n", "undo", db.url(), "--apply")).contains("Undid 1 operation");
  }

  /** Runs dbw on a terminal of util-linux's script, types something, and returns the screen. */
  private static String onTerminal(String typed, String... args) {
    assumeTrue(
        Programs.run(List.of("sh", "-c", "script --version")).output().contains("util-linux"),
        "There is no script command that gives a terminal");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String command =
        "'%s' -XX:TieredStopAtLevel=1 -jar '%s' '%s'"
            .formatted(java, DbwProcess.jar(), String.join("' '", args));
    String typing = "printf %s \"$0\" | script -qec \"$1\" /dev/null";
    return Programs.run(List.of("sh", "-c", typing, typed, command)).output();
  }

  /** Runs the command with which a message ends, in a shell. */
  private Result runSuggested(Result told) {
    String command =
        told.err().lines().filter(line -> line.contains("dbw undo ")).findFirst().orElseThrow();
    Programs.Outcome words =
        Programs.run(
            List.of("sh", "-c", command.replaceFirst(".*dbw undo ", "printf '%s\\\\n' undo ")));
    return DbwProcess.run(
        dir, Map.of("PGPASSWORD", db.password()), words.output().lines().toArray(String[]::new));
  }

  @Test
  void runUndoesAfterALostConnectionAndNamesWhatItLeaves() {
    Map<String, List<String>> before = db.dump();

    Result result =
        run(
            List.of("--undo"),
            "delete from p",
            "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'dbw'"
                + " and datname = current_database()");

    assertThat(result.succeeded().err()).contains("Undid 3 operations", "Saved No. 1 to 6");
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void runUndoesAndKeepsTheStatusWhenItsOutputIsClosed() throws Exception {
    Map<String, List<String>> before = db.dump();
    String command = "\"$0\" -Xqc 'delete from p' \"$1\"; exit 7";
    String psql = db.server().tool("psql").toString();

    assertThat(
            DbwProcess.runIntoClosedPipe(
                    dir, "run", db.url(), "--undo", "--", "sh", "-c", command, psql, db.url())
                .status())
        .isEqualTo(7);
    assertThat(db.dump()).isEqualTo(before);
    assertThat(history(db.url())).contains("\"no\":6,").doesNotContain("\"no\":7,");
  }

  private Result run(List<String> flags, String... statements) {
    String[] args = with(new String[] {"run", db.url()}, flags.toArray(String[]::new));
    args =
        with(
            args,
            "--",
            db.server().tool("psql").toString(),
            "-Xq",
            "-v",
            "ON_ERROR_STOP=1",
            db.url());
    for (String statement : statements) {
      args = with(args, "-c", statement);
    }
    return dbw(args);
  }

  private void assertRefused(String selection, String... words) {
    Map<String, List<String>> rows = db.dump();
    assertFails(
        dbw(with(new String[] {"undo", db.url(), "--apply"}, selection.split(" ", -1))), 1, words);
    assertThat(db.dump()).isEqualTo(rows);
  }
}
