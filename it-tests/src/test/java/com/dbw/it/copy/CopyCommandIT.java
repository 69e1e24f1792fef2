package com.dbw.it.copy;

import static com.dbw.it.copy.StandInService.Then.END;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.copy.Copy;
import com.dbw.copy.Databases;
import com.dbw.it.copy.StandInService.Answer;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code dbw copy} as a process, and the examples of its manual page. */
class CopyCommandIT extends CopyTest {
  private static final Path MANUAL = Path.of("..", "docs", "copy.md");

  private static List<String> blocks(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(MANUAL).replace("\r", ""))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  @Test
  void killedAgainAndAgainItStoresEachEventOnce() throws Exception {
    Files.writeString(dir.resolve("in.jsonl"), lines(0, 20_000));
    String[] command = {"copy", "--from", "in.jsonl", "--to", db.url(), "--max-batch-records", "7"};
    copy().build().run(input(""));
    for (int round = 0; round < 3; round++) {
      long before = count(db);
      try (Connection barrier = db.connect()) {
        // However late the kill comes, the copy cannot get past this uncommitted key.
        Subject.execute(
            barrier,
            "begin",
            "insert into events values ('a', '', '', 0, %d, 0)".formatted(6000 * (round + 1)));
        try (DbwProcess dbw = DbwProcess.start(dir, command)) {
          awaitCount(db, before + 1 + 50L * round);
          assertThat(dbw.kill().status()).isNotZero();
        }
      }
      assertThat(db.query("select count(*) = max(psn) + 1 from events")).containsExactly("t");
    }
    assertThat(count(db)).isLessThan(20_000);

    DbwProcess.run(dir, "copy", "--from", "in.jsonl", "--to", db.url()).succeeded();
    assertThat(tally(db)).isEqualTo("20000|20000|0|19999");
  }

  @Test
  void aKilledCopyOfADatabaseResumesAndCtrlCEndsItInOrder() {
    db.execute("create table film (id int primary key, secret text)");
    String[] command = {
      "copy", db.url(), "--to", db.url(), "--mask", "secret", "--max-batch-records", "3"
    };
    try (DbwProcess dbw = DbwProcess.start(dir, command)) {
      dbw.awaitErr("Copying to public.events");
      db.execute("insert into film select generate_series(1, 1500), 'clear'");
      awaitCount(db, 1);
      dbw.kill();
    }
    try (DbwProcess dbw = DbwProcess.start(dir, command)) {
      dbw.awaitErr("Copying to public.events");
      awaitCount(db, 1500);
      assertThat(dbw.interrupt().succeeded().err())
          .contains("The triggers stay", "Copied ")
          .doesNotContain(db.password());
    }
    assertThat(tally(db)).isEqualTo("1500|1500|1|1500");
    assertThat(db.query("select distinct payload #>> '{after,secret}' from events"))
        .containsExactly("***");
  }

  @Test
  void cleaningGoesOnPastADatabaseThatIsDown() {
    try (TestDatabase far = TestServer.shared().createDatabase()) {
      far.execute("create table film (id int primary key)");
      db.execute("create table film (id int primary key)");
      try (DbwProcess dbw =
          DbwProcess.start(dir, "copy", far.url(), db.url(), "--to", db.url(), "--clean")) {
        dbw.awaitErr(far.name() + ": Copying to");
        dbw.awaitErr(db.name() + ": Copying to");
        far.close();

        assertThat(dbw.interrupt().err()).contains(db.name() + ": Removed the triggers");
      }
      assertThat(db.query("select tgname from pg_trigger where tgname like 'dbw%'")).isEmpty();
    }
  }

  @Test
  void aDestinationThatWasWoundBackStopsTheCopyBeforeItLeavesAHole() {
    try (DbwProcess dbw =
        DbwProcess.start(
            dir, "copy", "--from", "-", "--to", db.url(), "--max-batch-seconds", "0.5")) {
      dbw.type(lines(0, 4));
      awaitCount(db, 4);
      db.execute("delete from events where psn > 1");
      dbw.type(lines(4, 5));
      DbwProcess.Result result = dbw.awaitExit();

      assertThat(result.err())
          .contains("has lost the events of source a after psn 1")
          .doesNotContain("Copied");
      assertThat(result.status()).isEqualTo(1);
    }
    copy().build().run(input(lines(0, 5)));
    assertThat(tally(db)).isEqualTo("5|5|0|4");
  }

  @Test
  void variablesStandInForOptions() throws IOException {
    copy().table("log").build().run(input(lines(8, 9)));
    try (StandInService service = new StandInService(new Answer(200, lines(0, 10), END))) {
      Map<String, String> variables = new HashMap<>();
      variables.put("DB_HOST", db.server().host());
      variables.put("DB_PORT", String.valueOf(db.port()));
      variables.put("DB_NAME", db.name());
      variables.put("DB_USER", db.owner());
      variables.put("DB_PASSWORD", db.password());
      variables.put("TABLE", "log");
      variables.put("SUBSCRIPTIONS", "[{\"name\":\"odd\"}]");
      variables.put("FROM_START", "true");
      variables.put("MAX_BATCH_RECORDS", "2");
      variables.put("MAX_BATCH_SECONDS", "600");
      variables.put("AX_EVENT_SERVICE_URI", service.url());

      DbwProcess.run(dir, variables, "copy", "-o").succeeded();
      DbwProcess.run(dir, variables, "copy", "-o", "--from", "actyx", "--table", "events")
          .succeeded();
      variables.put("MAX_BATCH_SECONDS", "soon");
      DbwProcess.Result bad = DbwProcess.run(dir, variables, "copy", "-o");

      variables.remove("DB_NAME");
      assertThat(DbwProcess.run(dir, variables, "copy", "-o").err()).contains("DB_NAME");
      assertThat(
              db.query(
                  "select string_agg(psn::text, '' order by psn) from log group by xmin::text"))
          .containsExactlyInAnyOrder("8", "13", "57", "9");
      assertThat(tally(db)).isEqualTo("5|5|1|9");
      assertThat(bad.status()).isEqualTo(2);
      assertThat(bad.err()).contains("MAX_BATCH_SECONDS takes seconds");
    }
  }

  @Test
  void standardInputGoesByTimeAndARejectFailsTheRun() {
    try (DbwProcess dbw =
        DbwProcess.start(
            dir, "copy", "--from", "-", "--to", db.url(), "--max-batch-seconds", "0.05")) {
      dbw.type(lines(0, 1));
      awaitCount(db, 1);
      dbw.type("\u001b[2J\n" + lines(1, 2));
      dbw.closeInput();
      DbwProcess.Result result = dbw.awaitExit();

      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err())
          .contains("standard input, line 2: Not copied", "Copied 2 events. Rejected 1.")
          .doesNotContain("\u001b");
    }
  }

  @Test
  void theManualsExamplesWork() throws IOException {
    Files.writeString(dir.resolve("events.jsonl"), blocks("json").get(0));
    try (TestDatabase shop = TestServer.shared().createDatabase();
        StandInService service = new StandInService(new Answer(200, lines(0, 2), END))) {
      shop.execute("create table film (id int primary key)");
      Map<String, String> values =
          Map.of("$SHOP", shop.url(), "$ARCHIVE", db.url(), "$SERVICE", service.url());
      List<String> commands = blocks("sh").stream().flatMap(String::lines).toList();
      for (String command : commands) {
        String[] words =
            Stream.of(command.split(" +"))
                .skip(1)
                .map(word -> word.replaceAll("^['\"]|['\"]$", ""))
                .map(word -> values.getOrDefault(word, word))
                .toArray(String[]::new);
        DbwProcess.run(dir, words).succeeded();
        if (command.equals(commands.get(0))) {
          shop.execute("insert into film values (1)", "delete from film");
        }
      }
      assertThat(db.query(blocks("sql").get(0))).containsExactly("delete|1", "insert|1");
      assertThat(db.query("select payload from readings")).containsExactly("{\"celsius\": 21.5}");
      assertThat(count(db)).isEqualTo(4);
      copy().build().run(input("bad\n"));
      assertThat(db.query(blocks("sql").get(1))).singleElement().asString().endsWith("|bad");

      shop.execute("insert into film values (2)");
      assertThat(javaExample(shop.url(), db.url())).isEqualTo(1);
      String source = Files.readString(Path.of("src/test/java/com/dbw/it/copy/CopyCommandIT.java"));
      assertThat(source).containsIgnoringWhitespaces(blocks("java").get(0));
    }
  }

  private static long javaExample(String shopUrl, String archiveUrl) {
    Copy copy = Copy.to(archiveUrl).subscribe("{\"name\":\"film\"}").oneOff().build();
    try (Databases shop = Databases.connect(Target.ofUrl(shopUrl))) {
      return copy.run(shop).stored();
    }
  }
}
