package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Watcher;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Waiting;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a reader of the history gets after renames, and after a time without triggers. */
class MigrationsIT extends CliTest {
  @BeforeEach
  void createTables() {
    db.execute(
        "create table account (id int primary key, password text, note text)",
        "create table film (id int primary key)");
  }

  @Test
  void aMaskHoldsWhenItsColumnIsRenamedUnderAWatch() {
    try (DbwProcess dbw = watch(db.url(), "--mask", "password", "--format", "json")) {
      db.execute(
          "alter table account rename password to secret",
          "insert into account values (1, 'hush', 'plain')");
      dbw.awaitOut("plain");

      assertThat(dbw.out()).doesNotContain("hush");
    }
  }

  @Test
  void aMaskHoldsUnderEveryNameInTheHistory() throws Exception {
    install(db.url());
    db.execute(
        "insert into account values (1, 'hush1', 'plain')",
        "alter table account rename password to secret",
        "alter table account rename to member",
        "insert into member values (2, 'hush2', 'plain')");

    for (String mask : new String[] {"member.secret", "account.password"}) {
      String config = config("a.yml", db, "settings: {maskColumns: [%s]}".formatted(mask));
      for (int start = 0; start < 2; start++) { // the second is from the cache
        assertThat(history("-c", config)).contains("plain").doesNotContain("hush");
      }
      Result refused = dbw("undo", "-c", config);
      assertThat(refused.err())
          .contains("masked column public.member.secret")
          .doesNotContain("hush");
      assertThat(refused.out()).isEmpty();
      assertThat(refused.status()).isEqualTo(1);
    }
  }

  @Test
  void aMaskWhoseColumnWasRenamedUnseenStopsTheStart() throws Exception {
    db.execute("alter table account rename password to secret");
    try (TestDatabase other = db.server().createDatabase()) {
      other.execute("create table account (id int, password text)");
      for (String mask : new String[] {"password", "account.password"}) {
        String settings = "settings: {maskColumns: [%s]}".formatted(mask);
        String both = config("a.yml", db, settings) + "," + config("b.yml", other, settings);

        assertFails(dbw("-c", both, "-l0", "-o"), 2, "'%s' names no column".formatted(mask));
      }
    }
    assertThatThrownBy(() -> Watcher.builder(db.dataSource()).mask("password").open())
        .hasMessageContaining("If the column was renamed");
    install("-c", config("a.yml", db, "settings: {maskColumns: ['password*', secret]}"));
  }

  @Test
  void aDatabaseThatComesUpLateHasItsMasksCheckedToo() throws Exception {
    try (TestDatabase late = db.server().createDatabase()) {
      String config = config("late.yml", late, "settings: {maskColumns: [password]}");
      late.execute("create table account (id int, secret text)");
      db.server().execute("alter database %1$s rename to away_%1$s".formatted(late.name()));
      try (DbwProcess dbw = watch("-c", config + "," + config("a.yml", db, ""))) {
        db.server().execute("alter database away_%1$s rename to %1$s".formatted(late.name()));

        dbw.awaitErr("'password' names no column");
      }
    }
  }

  @Test
  void anIgnoredColumnFollowsItsTablesRenameButNoGuess() throws Exception {
    db.execute("create table item (id int primary key, seen int, touched int, name text)");
    String config = config("a.yml", db, "settings: {ignoreColumns: [item.seen, touched]}");
    install("-c", config);
    db.execute(
        "alter table item rename to article",
        "alter table article drop touched, drop name, add price int, add name varchar",
        "insert into article values (1, 2, 3, 'a')");

    for (int start = 0; start < 2; start++) { // the second is from the cache
      assertThat(history("-c", config)).contains("price").doesNotContain("seen");
    }
  }

  @Test
  void aMaskAndAnIgnoredColumnFollowTheirColumnsNumbers() {
    db.execute("alter table film add seen int");
    try (Watcher watcher =
        Watcher.builder(db.dataSource()).mask("password").ignore("seen").open()) {
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "alter table film rename seen to viewed",
                      "alter table account rename note to remark",
                      "alter table account rename password to note",
                      "alter table account rename remark to password",
                      "insert into account values (1, 'hush', 'plain'); insert into film values (1, 7)"));

      assertThat(changes.operations().toString())
          .contains("note", "film")
          .doesNotContain("hush", "viewed");
    }
  }

  @Test
  void aMistypedMaskIsRefusedOrHidesWhatWasMeant() {
    assertThatThrownBy(() -> Watcher.builder(db.dataSource()).mask("password *_token").open())
        .hasMessageContaining("would not hide account.password");
    install(db.url());
    db.execute("insert into account values (1, 'hush', 'plain')");

    Result result = dbw(db.url(), "-l9", "-o", "--mask", "acount.pass*").succeeded();

    assertThat(result.out()).contains("plain").doesNotContain("hush");
    assertThat(result.err()).contains("nearly names account.password");
    assertFails(dbw(db.url(), "-l9", "-o", "--mask", "note,"), 2, "empty name");
  }

  @Test
  void aMaskHoldsWhenEveryNameChangesAndTheDatabaseIsRestored() {
    install(db.url());
    db.execute(
        "insert into account values (1, 'hush1', 'plain1')",
        "alter table account rename id to m_id",
        "alter table account rename password to m_pass",
        "alter table account rename note to m_note",
        "alter table account rename to member");
    assertThat(history(db.url(), "--mask", "m_pass")).doesNotContain("hush");
    db.execute("insert into member values (2, 'hush2', 'plain2')");
    assertThat(tables("-t", "member")).containsExactly("account", "member");

    String dump = dir.resolve("dump").toString();
    Programs.run(db.server(), "pg_dump", "-Fc", "-f", dump, db.url()).succeeded();
    Programs.run(db.server(), "pg_restore", "--clean", "-d", db.url(), dump).succeeded();
    db.execute("insert into member values (3, 'hush3', 'plain3')");

    assertThat(history(db.url(), "--mask", "password"))
        .contains("\"no\":3,")
        .hasLineCount(4)
        .doesNotContain("hush");
  }

  @Test
  void aTableThatWasCreatedUnderAWatchOrAfterASelectionIsNoGapInIt() {
    db.execute("drop table account, film");
    try (DbwProcess dbw = watch(db.url())) {
      dbw("mark", db.url(), "empty").succeeded();
      db.execute("create table one as select 1 as id; create table two as select 2 as id");
      Waiting.until("both rows", () -> db.query("table dbw.dbw_chunk").size() == 2);
      dbw.awaitOut("two");
    }
    assertFails(dbw("undo", db.url(), "--since", "empty"), 1, "one: created table", "--rows-only");
    assertThat(dbw("undo", db.url(), "--since", "empty", "--rows-only").succeeded().err())
        .contains("--no 1..2 --rows-only --apply")
        .doesNotContain("known only from");

    db.execute("drop table two", "create table two (id int)");
    assertThat(dbw(db.url(), "--no", "1", "-o", "--format", "undo").succeeded().out())
        .contains("DELETE");
  }

  @Test
  void triggersThatWereDisabledAreAGapInEachSelectionThatReachesTheirRepair() {
    install(db.url());
    db.execute(
        "insert into film values (1)",
        "alter table film disable trigger user",
        "insert into film values (2)",
        "alter table film enable trigger user",
        "insert into film values (3)");
    install(db.url());

    assertFails(dbw("undo", db.url(), "--since", "1"), 1, "have been disabled");
  }

  @Test
  void aDetachedPartitionKeepsItsMaskAndLeavesAGapForEveryReader() {
    db.execute(
        "create table member (id int, password text) partition by list (id)",
        "create table one partition of member default",
        "insert into member values (1, 'hush'), (2, 'hush')");
    try (DbwProcess dbw = watch(db.url(), "--mask", "member.password", "--format", "json")) {
      db.execute("alter table member detach partition one");
      dbw.awaitOut("Now watching public.one");
      db.execute("delete from one where id = 1");
      dbw.awaitOut("\"op\":\"delete\"");

      assertThat(dbw.out()).doesNotContain("hush").containsOnlyOnce("lost its partition");
    }
    assertThat(history(db.url(), "--mask", "member.password"))
        .contains("lost its partition", "delete")
        .doesNotContain("hush");
  }

  @Test
  void aPartitionsMaskHoldsUnderItsRootAndAParentsInItsChildren() {
    db.execute(
        "create table split (id int, pin text) partition by list (id)",
        "create table leaf partition of split default");
    String[] masked = {db.url(), "--mask", "account.password,leaf.*"};
    try (DbwProcess dbw = watch(with(masked, "--format", "json"))) {
      db.execute("create table heir (password text default 'hush') inherits (account)");
      dbw.awaitOut("public.heir: created table");
      db.execute(
          "insert into split values (1, 'hush')", "insert into heir values (1, 'hush', 'plain')");
      dbw.awaitOut("plain");

      assertThat(dbw.out()).contains("split").doesNotContain("hush");
    }
    assertThat(history(masked)).contains("split", "plain").doesNotContain("hush");
  }

  @Test
  void eachLossOfAPartitionIsOneGapWhoeverFindsIt() throws Exception {
    db.execute(
        "create table split (id int) partition by list (id)",
        "create table one partition of split default");
    String detach = "alter table split detach partition one";
    install("-c", config("a.yml", db, ""));
    dbw("mark", db.url(), "first").succeeded();
    db.execute("insert into film values (1)", detach);
    assertFails(dbw("undo", db.url(), "--since", "first"), 1, "public.split lost a partition");

    dbw("mark", db.url(), "second").succeeded();
    db.execute("insert into film values (2)");
    dbw("-c", "a.yml", "--since", "second", "-o", "--format", "undo").succeeded();

    db.execute("alter table split attach partition one default");
    install(db.url());
    db.execute(detach);
    assertThat(Json.field(history(db.url()), "op")).filteredOn("gap"::equals).hasSize(2);
  }

  @Test
  void aTimeWithoutTriggersFollowsItsTablesRename() {
    dbw("mark", db.url(), "before").succeeded();
    install(db.url(), "--clean");
    db.execute("alter table film rename to movie");
    install(db.url());

    assertFails(dbw("undo", db.url(), "--since", "before", "-t", "movie"), 1, "movie had no");
  }

  @Test
  void aQueryMasksWhatItsTableDoesAfterARename() throws Exception {
    db.execute("insert into account values (1, 'hush', 'plain')");
    String queries = "queries: [{name: all, key: id, sql: select * from account}]\n";
    String config =
        config("a.yml", db, queries + "settings: {maskColumns: [password]}\ntables: [account]");
    install("-c", config);
    db.execute("alter table account rename password to secret");

    try (DbwProcess dbw = watch("-c", config, "--format", "line")) {
      db.execute("update account set secret = 'hush2'");

      assertThat(dbw.awaitLines(3))
          .filteredOn(line -> !line.contains("renamed column"))
          .hasSize(2)
          .allMatch(line -> line.contains("secret: <masked>"));
    }
    assertThat(dbw("query", "-c", config, "-o").succeeded().err()).doesNotContain("has a column");
  }

  @Test
  void aRenamedTablesGapIsShownUnderAConfigWithItsOldName() throws Exception {
    try (DbwProcess dbw = watch("-c", config("a.yml", db, "tables: [film]"))) {
      db.execute("alter table film rename to movie");
      Waiting.until(
          "the notice", () -> (dbw.out() + dbw.err()).contains("renamed from public.film"));

      db.execute("alter table movie disable trigger user");

      dbw.awaitErr("GAP: The triggers on public.movie");
    }
  }

  @Test
  void aTableIsFoundByItsPresentNameAndAfterItIsDropped() {
    install(db.url());
    db.execute(
        "insert into account (id) values (1)",
        "insert into film values (1)",
        "alter table account rename to member",
        "insert into member (id) values (2)",
        "drop table film");

    assertThat(tables("-t", "member")).containsExactly("account", "member");
    assertThat(tables("-t", "film")).containsExactly("film");
    assertThat(tables("-t", "~member")).containsExactly("film");
    assertFails(dbw(db.url(), "-l9", "-t", "account"), 2, "is now called public.member");
  }

  @Test
  void aTimeWithoutTriggersIsAGapInEverySelectionThatSpansIt() {
    dbw("mark", db.url(), "before").succeeded();
    db.execute("insert into film values (1)");
    dbw(db.url(), "-l0", "-o", "--clean").succeeded();
    db.execute("insert into film values (2)");
    install(db.url());
    db.execute("insert into film values (3)");

    assertThat(Json.field(history(db.url()), "op")).containsExactly("gap", "insert", "insert");
    assertThat(dbw(db.url(), "-l1h", "-o").err()).contains("had no triggers for a time");
    assertFails(dbw("undo", db.url(), "--since", "before", "--apply"), 1, "gap in the history");
    assertThat(dbw(db.url(), "-l1", "-o").succeeded().err()).isEmpty();
    assertThat(dbw(db.url(), "--no", "1", "-o").succeeded().err()).isEmpty();

    install(db.url(), "--clean");
    assertThat(dbw("undo", db.url(), "--since", "before").err()).contains("gap in the history");
    install(db.url());
    assertFails(dbw("undo", db.url(), "--no", "1..2"), 1, "gap in the history");
  }

  @Test
  void aSelectionNamesTheTablesThatCameLater() throws Exception {
    db.execute("create table late (id int)", "insert into late values (1)");
    dbw("mark", "-c", config("a.yml", db, "tables: [account, film]"), "before").succeeded();
    install(db.url());
    db.execute("insert into film values (1)");

    Result result = dbw(db.url(), "--since", "before", "-o").succeeded();

    assertThat(result.err()).contains("Changes to public.late are known only from");
    assertThat(dbw(db.url(), "--since", "before", "-o", "-t", "film").err()).isEmpty();
  }

  private Iterable<String> tables(String... filter) {
    return Json.lines(history(with(filter, db.url()))).stream()
        .filter(line -> line.get("no") != null)
        .map(line -> (String) line.get("table"))
        .toList();
  }
}
