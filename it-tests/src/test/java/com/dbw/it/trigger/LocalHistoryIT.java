package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Timeline;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.contract.Tap;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Programs;
import com.dbw.it.support.Traces;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions that leave the database, and the history that they take along. */
class LocalHistoryIT extends DatabaseTest {
  private static final Selection LAST = new Selection.LastTransaction();

  @TempDir Path dir;
  private final List<Notice> told = new ArrayList<>();

  @BeforeEach
  void createTables() {
    db.execute(
        "create table t (id int primary key, v int, secret text)",
        "create table c (id serial primary key, t int references t on delete cascade)",
        "insert into t values (1, 5, 'one'), (2, 6, 'two'); insert into c (t) values (2)");
  }

  @Test
  void numbersGoOnAndUndoWalksBackThroughTheRuns() {
    Map<String, List<String>> before = db.dump();
    run("delete from t where id = 2");
    run("truncate c, t");

    Tap all = read(builder());
    assertThat(all.operations()).map(Operation::no).containsExactly(1L, 2L, 3L, 4L);
    assertThat(all.transactionSizes()).containsExactly(2, 2);
    assertThat(all.gaps()).singleElement().asString().contains("was not recording");
    assertThatThrownBy(() -> undo(new Selection.SinceNo(0))).hasMessageContaining("gap");

    undo(LAST);
    undo(LAST);

    assertThat(db.dump()).isEqualTo(before);
    assertThat(Traces.all(db)).isEmpty();
    try (Session session = builder().connect();
        Undo undo = session.undo(LAST)) {
      assertThat(undo.numbers()).isEmpty();
      assertThat(session.histories().get(0).deleteOldest(3)).isEqualTo(3);
    }
    assertThat(read(builder()).operations()).map(Operation::no).containsExactly(4L, 5L, 6L, 7L);
  }

  @Test
  void anUndoRefusesWhatHasChangedBetweenRuns() {
    run("update t set v = 0 where id = 1", "delete from c");
    db.execute("update t set v = 7 where id = 1", "alter table c alter t type int using t - 1");
    run("update t set v = 9 where id = 1");

    assertThatThrownBy(() -> undo(new Selection.Numbers(2, 2)))
        .hasMessageContaining("converted the values of column t");
    undo(new Selection.Numbers(3, 3));
    assertThatThrownBy(() -> undo(new Selection.Numbers(1, 1)))
        .isInstanceOf(UndoRefusedException.class);

    assertThat(db.query("select v from t where id = 1")).containsExactly("7");
    assertThat(read(builder()).notices()).filteredOn(each -> each.change() != null).hasSize(1);
    assertThat(Traces.all(db)).isEmpty();
  }

  @Test
  void aDatabaseThatIsMadeAnewHasAHistoryOfItsOwn() {
    run("delete from t where id = 1");
    db.close();
    db.server().execute("create database " + db.name() + " owner " + db.owner());
    createTables();

    try (Session session = builder().connect()) {
      session.plan(LAST);
      assertThat(session.triggers().get(0).wasReplaced()).isTrue();
    }
    assertThat(read(builder()).operations()).isEmpty();
  }

  @Test
  void theMaskOfAnyRunHoldsAndAnUndoInheritsIt() {
    try (Session plain = builder().connect()) {
      plain.start();
      try (Session masked = builder().view(View.ALL.withMasked("secret")).connect()) {
        masked.start();
      }
      db.execute("insert into t values (3, 0, 'three')", "update t set v = 0 where id = 1");
    }

    undo(LAST);
    assertThatThrownBy(() -> undo(LAST)).hasMessageContaining("secret was masked");

    assertThat(db.query("select v || secret from t where id = 1")).containsExactly("5one");
    assertThat(read(builder().view(View.ALL.withQueries())).operations())
        .hasSize(3)
        .allMatch(each -> each.query() == null && each.after().get("secret").isMasked());
  }

  @Test
  void aHistoryThatCannotBeSavedStaysUntilItCanBe() throws IOException {
    Path obstacle = Files.createFile(dir.resolve("own"));

    assertThatThrownBy(() -> run("update t set v = 0 where id = 1"))
        .hasMessageContainingAll("Cannot write to", "dbw stays in the database");
    assertThat(Traces.triggered(db)).isEmpty();

    // The run's process counts as ended, as that of a killed one.
    db.execute("update dbw.dbw_watch set pid = 2000000000");
    Files.delete(obstacle);
    undo(LAST);

    assertThat(Traces.all(db)).isEmpty();
    assertThat(read(builder()).operations())
        .map(Tap::brief)
        .containsExactly("update t 1|5|one -> 1|0|one", "update t 1|0|one -> 1|5|one");
  }

  @Test
  void aRunOfAnotherMachineIsSavedAfterTheOwnNumbers() {
    run("update t set v = 0 where id = 1");
    Session.Builder elsewhere = builder().localHistory(dir.resolve("other"));

    try (Session other = elsewhere.connect()) {
      other.start();
      run("update t set v = 1 where id = 1");
      assertThat(Traces.triggered(db)).containsExactly("c", "t");
      db.execute("delete from c");
    }

    assertThat(told).anyMatch(each -> each.message().contains("No. 2 was shown as No. 1"));
    assertThat(read(builder()).operations()).map(Operation::no).containsExactly(1L, 2L);
    assertThat(read(elsewhere).operations())
        .map(each -> each.no() + " " + each.kind())
        .containsExactly("1 UPDATE", "2 DELETE");
    assertThat(Traces.all(db)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void whatFollowsTheRestoreOfADumpFromAnEarlierRunIsSaved(int rows) {
    String dump = dir.resolve("dump").toString();
    try (Session session = builder().connect()) {
      session.start();
      Programs.run(db.server(), "pg_dump", "-Fc", "-f", dump, db.url()).succeeded();
      db.execute("update t set v = 0");
    }
    Programs.run(db.server(), "pg_restore", "-c", "--if-exists", "-d", db.url(), dump).succeeded();
    db.execute("update dbw.dbw_watch set pid = 2000000000"); // as if that process had ended

    // The restored installation stops short of the saved numbers, or reaches them.
    run("insert into t (id) select generate_series(11, 10 + %d)".formatted(rows));

    assertThat(read(builder()).operations())
        .map(each -> each.no() + " " + each.kind())
        .containsExactlyElementsOf(
            List.of("1 UPDATE", "2 UPDATE", "3 INSERT", "4 INSERT").subList(0, 2 + rows));
    undo(LAST);
    assertThat(db.query("select id from t order by id")).containsExactly("1", "2");
    assertThat(Traces.all(db)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"drop table c", "alter table c rename to d"})
  void theTimeBetweenRunsEndsAlsoForATableThatLosesItsNameLater(String migration) {
    run("update t set v = 0 where id = 1");
    try (Session kept = builder().keepTriggers().connect()) {
      kept.start();
      kept.histories().get(0).mark("start");
    }
    db.execute("update t set v = 1 where id = 1", migration);

    Tap tap = new Tap();
    try (Session session = builder().connect()) {
      session.read(new Selection.SinceMark("start")).run(tap);
    }

    assertThat(tap.operations()).hasSize(1);
    assertThat(tap.gaps()).isEmpty();
  }

  @Test
  void aViewIsNoFilterUnlessItsNameWasATables() {
    run("delete from c");
    db.execute("drop table c", "create view c as select 1", "create view v as select 1");

    assertThat(read(builder().tables(TableList.of(List.of("c"), "-t"))).operations()).hasSize(1);
    assertThatThrownBy(() -> read(builder().tables(TableList.of(List.of("v"), "-t"))))
        .hasMessageContaining("is a view");
  }

  @Test
  void aNameMeansItsTableBesideAViewOfThatNameInAnotherSchema() {
    db.execute("create schema api", "create view api.c as table public.c");
    TableList only = TableList.of(List.of("c"), "-t");

    try (Session session = builder().tables(only).connect()) {
      session.start();
      db.execute("delete from api.c");
    }

    assertThat(read(builder().tables(only)).operations()).hasSize(1);
  }

  @Test
  void anInstallationThatStaysGoesOnFromTheNumbersUntilAPurge() {
    run("update t set v = 0 where id = 1");
    try (Session kept = builder().keepTriggers().connect()) {
      kept.start();
    }
    run("delete from c");

    assertThat(Traces.triggered(db)).containsExactly("c", "t");
    assertThat(read(builder()).operations()).map(Operation::no).containsExactly(1L, 2L);
    try (Session session = builder().connect()) {
      session.triggers().get(0).purge();
    }
    assertThat(dir.resolve("own")).isDirectoryNotContaining(Files::isDirectory);
  }

  @Test
  void aTimelineSearchesTheSavedOperationsAndTheRunningOnes() {
    run("insert into t select n, n, 'old' from generate_series(10, 1209) n");
    try (Session session = builder().connect()) {
      session.start();
      db.execute("update t set secret = 'new' where id >= 10");
      Timeline timeline = session.timelines().get(0);
      Tap found = new Tap();

      timeline.where(Filter.ALL.withRow(Map.of("id", "20"))).read(Selection.all()).run(found);

      assertThat(found.operations()).map(Operation::no).containsExactly(11L, 1211L);
      Timeline.Span span = timeline.span().orElseThrow();
      assertThat(timeline.activity(span.first(), span.last(), 1).get(0).operations())
          .isEqualTo(2400);
    }
  }

  @Test
  void leavesAfterACleanerAndKeepsASchemaThatWasThere() {
    db.execute("create schema dbw");

    run("truncate dbw.dbw_watch, dbw.dbw_watched, dbw.dbw_state, dbw.dbw_audit", "delete from c");

    assertThat(Traces.all(db)).containsExactly("dbw");
    assertThat(read(builder()).operations()).map(Tap::brief).containsExactly("delete c 1|2");
  }

  @Test
  void aRoleThatMayOnlyReadLooksAndCannotUndo() {
    run("delete from c");
    String role = db.createRole();
    Session.Builder reader =
        Session.builder(Target.ofUrl(db.urlAs(role))).localHistory(dir.resolve("own"));

    assertThat(read(reader).operations()).hasSize(1);
    try (Session session = reader.connect()) {
      assertThatThrownBy(() -> Tap.undo(session, LAST)).hasMessageContaining("can be watched");
    }
    assertThat(Traces.all(db)).isEmpty();
  }

  private Session.Builder builder() {
    return Session.builder(db.target()).localHistory(dir.resolve("own")).notices(told::add);
  }

  private void run(String... sql) {
    try (Session session = builder().connect()) {
      session.start();
      db.execute(sql);
    }
  }

  private void undo(Selection selection) {
    try (Session session = builder().connect()) {
      Tap.undo(session, selection);
    }
  }

  private static Tap read(Session.Builder builder) {
    Tap tap = new Tap();
    try (Session session = builder.connect()) {
      session.read(new Selection.SinceNo(0)).run(tap);
    }
    return tap;
  }
}
