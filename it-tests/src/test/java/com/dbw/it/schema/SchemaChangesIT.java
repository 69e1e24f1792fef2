package com.dbw.it.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Changes;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Watcher;
import com.dbw.contract.Tap;
import com.dbw.it.support.Programs;
import com.dbw.it.support.Waiting;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("contract")
class SchemaChangesIT extends SchemaTest {
  @BeforeEach
  void createTables() {
    db.execute(
        "create table t (id int primary key, v int)",
        "create table log (id int primary key)",
        "insert into t values (1, 1)");
  }

  @Test
  void changesMadeWhileNoDbwRanStandInTheirPlacesForEveryReader() {
    mark();
    db.execute(
        "alter table t add vip boolean default false",
        "insert into log values (1)",
        "create unique index by_v on t (v desc) where v > 0",
        "begin; insert into log values (2); alter table t rename v to w; insert into log values (3); commit",
        "alter table t add constraint up foreign key (w) references log",
        "insert into log values (4)",
        "alter table t rename to u",
        "insert into log values (5)");

    List<String> expected =
        List.of(
            "t: added column vip boolean, default false",
            "insert log 1",
            "t: added index by_v unique (w DESC) WHERE w > 0",
            "insert log 2",
            "t: renamed column v to w",
            "insert log 3",
            "t: added constraint up FOREIGN KEY (w) REFERENCES log(id)",
            "insert log 4",
            "u: renamed from t",
            "insert log 5");
    assertThat(stream(SINCE_MARK)).isEqualTo(expected);
    assertThat(stream(new Selection.Latest(99))).isEqualTo(expected);
    assertThat(stream(new Selection.Numbers(2, 3))).isEqualTo(expected.subList(3, 6));
    mark();
    assertThat(stream(SINCE_MARK)).isEmpty();
  }

  @Test
  void aWatchTellsOnceWhatItsStartHasFound() {
    mark();
    db.execute("alter table t alter v set default 7, alter v set not null", "drop table log");

    assertThat(stream(new Selection.Nothing()))
        .containsExactlyInAnyOrder(
            "t: column v is now not null; column v now has default 7 (had no default)",
            "log: dropped table");
    assertThat(stream(new Selection.Nothing())).isEmpty();
  }

  @Test
  void aRunningWatchShowsAChangeBeforeTheRowsThatFollowIt() {
    try (Tap tap = Tap.on(db.target())) {
      db.execute("begin; alter table t drop v; insert into t values (2); commit");

      tap.await(1);
      assertThat(tap.notices()).map(Notice::message).containsExactly("public.t: dropped column v");
    }
  }

  @Test
  void aLockedTableHoldsUpNoReader() throws Exception {
    try (Watcher watcher = Watcher.open(db.dataSource());
        Connection migration = db.connect();
        Statement statement = migration.createStatement()) {
      Changes changes =
          watcher.capture(
              () -> {
                db.execute("alter table t add note text default 'none'");
                migration.setAutoCommit(false);
                statement.execute("lock table t");
              });
      migration.rollback();

      assertThat(changes.notices())
          .map(Notice::message)
          .containsExactly("public.t: added column note text, default ...");
      assertThat(watcher.capture(() -> db.execute("alter table t alter v set not null")).notices())
          .map(Notice::message)
          .containsExactly("public.t: column v is now not null");
    }
  }

  @Test
  void aLookThatFindsNothingWritesNothingAndSoWakesNoReader() throws Exception {
    mark();
    String look = "select dbw.find_schema_changes(false)";
    String written = "select xmin from dbw.dbw_catalog";
    db.query(look);
    List<String> idle = db.query(written);
    db.execute("select pg_current_xact_id()", look);
    assertThat(db.query(written)).isEqualTo(idle);

    try (Connection migration = db.connect();
        Statement statement = migration.createStatement()) {
      db.execute("alter table t drop v");
      migration.setAutoCommit(false);
      statement.execute("lock table t");
      db.query(look);
      List<String> waiting = db.query(written);
      db.query(look);
      assertThat(db.query(written)).isEqualTo(waiting);
    }
    assertThat(stream(SINCE_MARK)).containsExactly("t: dropped column v");
  }

  @Test
  void upkeepIsNoChange() {
    db.execute(
        "create table long (id int, body text)",
        "create type mood as enum ('ok')",
        "alter table t add mood mood",
        "create index by_v on t (v)");
    // A row proves that t was not converted only if it is older than all that is open at the mark.
    String isOld = "select age(xmin) > age(pg_snapshot_xmin(pg_current_snapshot())::xid) from t";
    Waiting.until("older transactions have ended", () -> db.query(isOld).contains("t"));
    mark();
    db.execute(
        "insert into long values (1, 'a')",
        "vacuum full",
        "truncate log",
        "alter table t alter v set statistics 50",
        "alter table log alter id set statistics 50",
        "alter table long alter id set statistics 50",
        "reindex index concurrently by_v",
        "alter type mood rename to temper",
        "grant select (mood) on t to public",
        "create temp table scratch (id int)",
        "begin; alter table t drop v; rollback");

    assertThat(stream(SINCE_MARK)).containsExactly("insert long 1|a", "truncate log");
  }

  @Test
  void aConversionShowsThoughTheTypeStaysAndWhateverFollowsIt() {
    db.execute(
        "create table split (id int, v int) partition by list (id)",
        "create table part partition of split default",
        "create index on split (v)",
        "create table keyed (v int primary key, later int)",
        "create table code (v varchar(5))");
    mark();
    db.execute(
        "alter table t alter v type int using v * 100",
        "alter table t alter v set statistics 50",
        "vacuum full t",
        "alter table split alter v type int using v * 100",
        "alter table keyed alter v type int using -v",
        "alter table code alter v type varchar(9)");

    assertThat(stream(SINCE_MARK))
        .containsExactly(
            "t: converted the values of column v integer",
            "split: converted the values of column v integer",
            "keyed: converted the values of column v integer",
            "code: changed column v from character varying(5) to character varying(9)");
  }

  @Test
  void anUndoThatDropsForeignKeysIsNoChange() {
    db.execute(
        "create table a (id int primary key, b int)",
        "create table b (id int primary key, a int references a on delete cascade)",
        "insert into a values (1, 1); insert into b values (1, 1)",
        "alter table a add foreign key (b) references b on delete cascade");
    mark();
    db.execute("alter table a rename id to no");
    mark();
    db.execute("delete from a");
    String keys = "select oid from pg_constraint where contype = 'f' order by 1";
    List<String> before = db.query(keys);

    try (Session session = session()) {
      Tap.undo(session, SINCE_MARK);
    }

    assertThat(db.query(keys)).isNotEqualTo(before);
    assertThat(stream(SINCE_MARK)).hasSize(4).allMatch(line -> line.matches("(insert|delete) .*"));
  }

  @Test
  void aRestoreIsNoChangeAndHidesNone(@TempDir Path dir) {
    db.execute(
        "alter table t drop v, add kind varchar(5) check (kind in ('a', 'b')), add n int",
        "alter table t add foreign key (n) references log");
    mark();
    String dump = dir.resolve("dump").toString();
    Programs.run(db.server(), "pg_dump", "-Fc", "-f", dump, db.url()).succeeded();
    Programs.run(db.server(), "pg_restore", "--clean", "-d", db.url(), dump).succeeded();
    db.execute("alter table log add at date", "create table fresh as select 1 as id");

    assertThat(stream(SINCE_MARK))
        .containsExactly(
            "log: added column at date",
            "fresh: created table (id integer)",
            "found insert fresh 1");
  }

  @Test
  void droppingAndRecreatingASchemaIsALineForEach() {
    String create =
        IntStream.range(0, 12)
            .mapToObj("create table app.t%d (id serial primary key); "::formatted)
            .reduce("create schema app; ", String::concat);
    db.execute(create);
    mark();
    db.execute("drop schema app cascade", create, "insert into app.t3 default values");

    assertThat(stream(SINCE_MARK))
        .satisfiesExactly(
            line -> assertThat(line).startsWith("12 tables dropped, and now created again"),
            line -> assertThat(line).isEqualTo("found insert t3 1"));

    mark();
    db.execute("drop schema app cascade");
    assertThat(stream(SINCE_MARK)).singleElement().asString().startsWith("12 tables dropped: ");
    db.execute(create);
    assertThat(stream(SINCE_MARK)).hasSize(2);
  }

  @Test
  void aMaskedTableShowsNoExpression() {
    try (Watcher watcher = Watcher.builder(db.dataSource()).mask("t.v").open()) {
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "alter table t rename v to pin",
                      "alter table t alter pin set default 4711, add check (pin <> 4712)",
                      "create index on t (id) where pin = 4713",
                      "alter table log alter id set default 815"));

      assertThat(changes.notices())
          .map(notice -> notice.message() + notice.change())
          .anyMatch(text -> text.contains("default 815"))
          .noneMatch(text -> text.matches("(?s).*[ (]471\\d\\b.*"));
    }
  }
}
