package com.dbw.it.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Session;
import com.dbw.config.ColumnList;
import com.dbw.config.Retention;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.copy.Copy;
import com.dbw.copy.Databases;
import com.dbw.copy.EventSource;
import com.dbw.it.copy.StandInService.Answer;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A copy brings every event that it is asked for, or says which are missing. */
class CopyCompletenessIT extends CopyTest {
  @AutoClose private final TestDatabase shop = TestServer.shared().createDatabase();

  @BeforeEach
  void watchTwoTables() {
    shop.execute("create table a (id int primary key, n int)", "create table b (like a)");
    try (Session session = Session.builder(shop.target()).connect()) {
      session.start();
    }
  }

  private Copy.Result once(Target target) {
    return once(copy(), target);
  }

  private Copy.Result once(Copy.Builder copy, Target target) {
    return from(target).apply(copy.oneOff().build());
  }

  private static Copy.Result stored(long fresh, long skipped) {
    return new Copy.Result(fresh, skipped, 0, 0);
  }

  /** A config, which leaves the triggers of the URL's watch alone. */
  private Target config(String tables, List<String> ignored, Retention retention) {
    Target all = shop.target();
    return new Target(
        dir.resolve("shop.yml"),
        all.database(),
        all.capture(),
        TableList.of(List.of(tables.split(",", -1)), "shop.yml"),
        new ColumnList(ignored),
        ColumnList.NONE,
        retention);
  }

  private Target config(String tables) {
    return config(tables, List.of(), null);
  }

  private void write(String... tables) {
    for (String table : tables) {
      shop.execute("insert into %1$s select coalesce(max(id), 0) + 1 from %1$s".formatted(table));
    }
  }

  private void deleteHistoryThrough(long no) {
    shop.execute("select dbw.advance()", "select dbw.delete_through(" + no + ")");
  }

  private List<String> events() {
    return db.query("select psn || name from events order by psn");
  }

  @Test
  void aTableListThatGrewBringsTheEarlierEventsAndThenResumes() {
    write("b", "a");

    assertThat(once(config("a"))).isEqualTo(stored(1, 0));
    assertThat(once(config("a,b"))).isEqualTo(stored(1, 1));
    assertThat(once(config("b,a"))).isEqualTo(stored(0, 0));
    assertThat(events()).containsExactly("1b", "2a");
  }

  @Test
  void otherTablesOfASessionAreAnotherCopy() {
    write("b", "a");

    for (String table : List.of("a", "b")) {
      TableList only = TableList.of(List.of(table), "-t");
      try (Databases one =
          Databases.connect(List.of(config("a,b")), t -> Session.builder(t).tables(only))) {
        assertThat(copy().oneOff().build().run(one)).isEqualTo(stored(1, 0));
      }
    }
  }

  @Test
  void anUpdateThatWasIgnoredIsBroughtByACopyThatWantsIt() {
    shop.execute("insert into a values (1)", "update a set n = 1", "delete from a");

    assertThat(once(config("a", List.of("n"), null))).isEqualTo(stored(2, 0));
    assertThat(once(config("a"))).isEqualTo(stored(1, 2));
  }

  @Test
  void aCopyThatStartsWhileAnotherRunsAheadMissesNothing() {
    try (Running a = start(copy().subscribe("{\"name\":\"a\"}"), from(shop.target()))) {
      write("b", "a");
      awaitCount(db, 1);
      try (Running b = start(copy().subscribe("{\"name\":\"b\"}"), from(shop.target()))) {
        write("b", "a", "b");
        awaitCount(db, 5);
        assertThat(b.result()).isNotDone();
      }
      assertThat(a.result()).isNotDone();
    }
    assertThat(events()).containsExactly("1b", "2a", "3b", "4a", "5b");
  }

  @Test
  void whatAnotherCopyLeftOutAndWasDeletedSinceIsAGapOnce() {
    write("a", "b", "a");
    once(config("a"));
    deleteHistoryThrough(3);

    assertThat(once(config("a")).gaps()).isZero();
    assertThat(once(config("b")).gaps()).isEqualTo(1);
    assertThat(messages).anyMatch(message -> message.contains("No. 2 to 3"));
    assertThat(once(config("b")).gaps()).isZero();
  }

  @Test
  void aNewFilterHasNoGapWhereTheTableHasAllThatWasDeleted() {
    write("a", "b");
    once(shop.target());
    deleteHistoryThrough(2);

    assertThat(once(config("b"))).isEqualTo(stored(0, 0));
  }

  @Test
  void aLimitIsNoGapForTheEventsThatItsCopyLeftOut() {
    Target limited = config("a", List.of(), new Retention(1, 0));
    try (Running running = start(copy(), from(limited))) {
      write("a", "b", "b", "b");
      await(
          "the deletion",
          () ->
              shop.query("select count(*) < 2 from dbw.dbw_audit where server <> 0")
                  .equals(List.of("t")));
      assertThat(running.result()).isNotDone();
    }

    assertThat(once(limited)).isEqualTo(stored(0, 0));
  }

  @Test
  void historyDeletedBeforeTheFirstCopyFailsTheCommand() {
    write("a", "a", "a");
    deleteHistoryThrough(2);

    DbwProcess.Result result = DbwProcess.run(dir, "copy", shop.url(), "--to", db.url(), "-o");

    assertThat(result.err()).contains("No. 1 to 2", "Copied 1 event. 1 gap");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void aStoredGapAtTheEndOfTheHistoryCountsOnce() {
    write("a", "b");
    shop.execute("alter table a disable trigger user");

    assertThat(once(config("a")).gaps()).isEqualTo(1);
    assertThat(once(config("a")).gaps()).isZero();
  }

  @Test
  void aHistoryWoundBackBehindTheLastEventIsReadAgain() {
    write("a", "b");
    once(config("a"));
    // What a failover to a replica that lagged leaves behind.
    shop.execute(
        "delete from dbw.dbw_chunk where last_no = 2; update dbw.dbw_state set last_no = 1");
    write("a");

    once(config("a"));

    assertThat(events()).containsExactly("1a", "2a");
  }

  @Test
  void aTableThatWasClearedIsFilledAgainByEachCopy() {
    write("a", "b");
    once(shop.target());
    db.execute("delete from events");

    once(config("b"));
    once(shop.target());

    assertThat(events()).containsExactly("1a", "2b");
  }

  @Test
  void aTableWithoutCheckpointsGoesOnAndGetsWhatItLacks() {
    write("b", "a", "b", "a");
    once(config("a"));
    db.execute("drop table events_dbw_checkpoints"); // as dbw 0.1.0 leaves it
    deleteHistoryThrough(2);
    write("a");

    assertThat(once(shop.target())).isEqualTo(stored(2, 1));
    assertThat(events()).containsExactly("2a", "3b", "4a", "5a");
  }

  @Test
  void aRoleThatMayOnlyReadAndInsertEventsMissesNone() {
    String role = db.createRole();
    // Before PostgreSQL 15, the schema belongs to the superuser, and anyone may create in it.
    db.executeAsSuperuser(
        "revoke create on schema public from public",
        "grant create on schema public to " + db.owner());
    db.execute(
        "create table events (" + COLUMNS + ")", "grant select, insert on events to " + role);
    write("b", "a");

    once(Copy.to(db.urlAs(role)).messages(messages::add), config("a"));
    once(Copy.to(db.urlAs(role)).messages(messages::add), config("b"));

    assertThat(events()).containsExactly("1b", "2a");
    assertThat(messages).anyMatch(message -> message.contains("events_dbw_checkpoints"));
  }

  @Test
  void aBusyCopyStopsWhenItsTableIsWoundBack() throws IOException {
    // The trigger takes the rows away as the batch commits, so that there is no pause to notice.
    db.execute(
        "create table events (" + COLUMNS + ")",
        "create function wind_back() returns trigger language plpgsql as"
            + " $$ begin delete from events where psn >= 15; return null; end $$",
        "create trigger wind_back after insert on events for each row when (new.psn = 19)"
            + " execute function wind_back()");

    assertThatThrownBy(() -> copy().maxBatchRecords(10).build().run(input(lines(0, 100))))
        .hasMessageContaining("has lost the events of source a after psn 14");
  }

  @Test
  void aCopyStopsWhenItsSourceHasNoRowsLeft() throws IOException {
    try (PipedOutputStream pipe = new PipedOutputStream()) {
      EventSource source = EventSource.stream(new PipedInputStream(pipe, 1 << 16), "pipe");
      Running running = start(copy().maxBatchRecords(1), copy -> copy.run(source));
      pipe.write(lines(0, 1).getBytes(UTF_8));
      pipe.flush();
      awaitCount(db, 1);
      db.execute("truncate events");
      pipe.write(lines(1, 2).getBytes(UTF_8));
      pipe.close();

      assertThatThrownBy(running.result()::join).hasMessageContaining("source a up to psn 0");
    }
  }

  @Test
  void anotherEventUnderAKeyThatIsTakenIsRejected() {
    String other = lines(0, 2).replace("1700000000000000", "1800000000000000");
    copy().build().run(input(lines(0, 1)));

    assertThat(copy().build().run(input(lines(1, 2) + other)))
        .isEqualTo(new Copy.Result(1, 0, 2, 0));
    assertThat(messages).anyMatch(message -> message.contains("another event with this source"));
  }

  @Test
  void aServiceIsResumedOnlyForTheSameSubscriptions() throws IOException {
    try (StandInService service =
        new StandInService(new Answer(200, lines(0, 4), StandInService.Then.END))) {
      for (String name : List.of("odd", "even", "odd")) {
        Copy.Builder copy = copy().oneOff().subscribe("{\"name\":\"" + name + "\"}");
        copy.build().run(EventSource.service(service.url()));
      }

      assertThat(service.requests)
          .map(request -> request.replaceAll(".*Bound\":(\\{.*?}).*", "$1"))
          .containsExactly("{}", "{}", "{\"a\":3}");
    }
  }
}
