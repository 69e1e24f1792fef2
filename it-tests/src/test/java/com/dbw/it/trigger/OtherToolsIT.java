package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Traces;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** dbw beside extensions, event triggers and dumps. The extensions are stand-ins made in SQL. */
class OtherToolsIT extends DatabaseTest {

  @BeforeEach
  void createTable() {
    db.execute("create table t (id int primary key)");
  }

  private Target only(String... tables) {
    return db.target().withTables(TableList.of(List.of(tables), "-t"));
  }

  private List<String> history() {
    return Tap.history(db.target(), new Selection.SinceNo(0)).operations().stream()
        .map(Tap::brief)
        .toList();
  }

  private void createEventTrigger(String body) {
    db.executeAsSuperuser(
        "create function on_ddl() returns event_trigger language plpgsql as $$ begin %s; end $$"
            .formatted(body),
        "create event trigger on_ddl on ddl_command_end execute function on_ddl()");
  }

  @Test
  void anExtensionsTablesAreWatchedOnlyWhenNamed() {
    db.execute("create table units (id int)", "create schema tool", "create table tool.t (id int)");
    db.executeAsSuperuser(
        "alter extension plpgsql add table units", "alter extension plpgsql add schema tool");
    try (Tap tap = Tap.on(only("t", "*"))) {
      db.execute(
          "create table tool.work as select 1",
          "create table later (id int)",
          "insert into units values (1)",
          "insert into later values (2)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert later 2");
      assertThat(tap.notices()).map(Notice::message).noneMatch(text -> text.contains("tool."));
      assertThat(db.query("select tgrelid::regclass from pg_trigger where tgname = 'dbw_truncate'"))
          .containsExactlyInAnyOrder("t", "later");
    }
    try (Tap tap = Tap.on(only("units", "tool.t"))) {
      db.execute("insert into units values (3)", "insert into tool.t values (4)");

      assertThat(tap.awaitBrief(2)).containsExactly("insert units 3", "insert t 4");
    }
    assertThat(history()).containsExactly("insert later 2");
    assertThat(history()).as("at the next start").containsExactly("insert later 2");
  }

  @Test
  void aTableThatBecomesAHypertableIsNamedAndLetGo() {
    db.execute(
        "create table m (id int)",
        "create schema _timescaledb_catalog",
        "create table _timescaledb_catalog.hypertable (schema_name name, table_name name)");
    db.executeAsSuperuser("alter extension plpgsql add schema _timescaledb_catalog");
    try (Tap tap = Tap.on(db.target())) {
      db.execute(
          "insert into _timescaledb_catalog.hypertable values ('public', 'm');"
              + " create table chunk () inherits (m)");

      tap.awaitNotice("public.m is no longer watched: it is a TimescaleDB hypertable");
      assertThat(db.query("select tgrelid::regclass from pg_trigger where tgname = 'dbw_truncate'"))
          .containsExactly("t");
    }
    Tap.history(db.target(), new Selection.Nothing()).awaitNotice("Skipping public.m: it is a");
    assertThatThrownBy(() -> Tap.on(only("m"))).hasMessageContaining("public.m is a TimescaleDB");
  }

  @Test
  void aTableThatTakesNoTriggerIsNamedAndSkipped() {
    db.execute("create table journal (id int)");
    createEventTrigger(
        "if exists (select from pg_event_trigger_ddl_commands()"
            + " where object_identity ~ ' on public.journal') then raise 'hands off'; end if");
    try (Tap tap = Tap.on(db.target())) {
      tap.awaitNotice("Skipping public.journal: it takes no trigger (hands off).");
      db.execute("create table journal_2 (id int)", "insert into t values (1)");

      tap.awaitNotice("public.journal_2: each takes no trigger");
      assertThat(tap.awaitBrief(1)).containsExactly("insert t 1");
    }
    assertThatThrownBy(() -> Tap.on(only("journal", "t")))
        .hasMessageContaining("public.journal takes no trigger");

    db.executeAsSuperuser("drop event trigger on_ddl");
    assertThat(Tap.history(db.target(), new Selection.Nothing()).notices())
        .noneMatch(notice -> notice.message().contains("Skipping"));
  }

  @Test
  void anEventTriggerThatLogsStopsNeitherInstallingNorRemoving() {
    db.execute("create table ddl_log (tag text)");
    createEventTrigger("insert into ddl_log values (tg_tag)");
    Tap.on(only("ddl_log")).close();

    // The trial of this start runs while the log is watched.
    try (Session session = Session.builder(db.dataSource()).temporary().connect()) {
      session.start();
    }
    try (Session session = new Tap().start(only("ddl_log"), new Selection.Nothing())) {
      session.triggers().get(0).purge();
    }

    assertThat(Traces.all(db)).isEmpty();
    assertThat(db.query("select distinct tag from ddl_log"))
        .contains("CREATE TRIGGER", "DROP TRIGGER", "DROP SCHEMA");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--disable-triggers", "--inserts"})
  void rowsOfDumpsNeitherStopItNorShow(String option, @TempDir Path dir) {
    Tap.on(db.target()).close();
    db.execute("insert into t values (1)");
    String own = dataOnlyDump(db, option, dir.resolve("own"));
    String foreign;
    try (TestDatabase other = db.server().createDatabase()) {
      other.execute("create table t (id int primary key)");
      Tap.on(other.target()).close();
      other.execute("insert into t values (7), (8)", "alter table t add note text");
      Tap.history(other.target(), new Selection.SinceNo(0));
      foreign = dataOnlyDump(other, option, dir.resolve("foreign"));
    }

    Programs.run(db.server(), "psql", "-X", "-f", own, "-f", foreign, db.superuserUrl());
    db.execute("insert into t values (2)");

    Tap tap = Tap.history(db.target(), new Selection.SinceNo(0));
    assertThat(tap.operations()).map(Tap::brief).containsExactly("insert t 1", "insert t 2");
    assertThat(tap.notices()).allMatch(notice -> notice.kind() == Notice.Kind.STATUS);
  }

  @Test
  void aDumpStillGoesIntoTablesThatWereEmptied(@TempDir Path dir) {
    Tap.on(db.target()).close();
    db.execute("insert into t values (1)");
    history();
    String dump = dataOnlyDump(db, "--disable-triggers", dir.resolve("dump"));
    db.query("select 'truncate dbw.' || tablename from pg_tables where schemaname = 'dbw'")
        .forEach(db::execute);

    Programs.run(db.server(), "psql", "-Xv", "ON_ERROR_STOP=1", "-f", dump, db.superuserUrl())
        .succeeded();

    assertThat(history()).containsExactly("insert t 1");
  }

  private static String dataOnlyDump(TestDatabase from, String option, Path file) {
    Programs.run(
            from.server(), "pg_dump", "-a", "-n", "dbw", option, "-f", file.toString(), from.url())
        .succeeded();
    return file.toString();
  }
}
