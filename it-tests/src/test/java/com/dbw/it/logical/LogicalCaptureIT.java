package com.dbw.it.logical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.contract.Tap;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Waiting;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is particular to logical capture, and depends on the server's version. */
@Tag("contract")
class LogicalCaptureIT {
  static final String FOOTPRINT =
      """
      select relname || ' ' || relreplident::text || coalesce(' ' || indexrelid::regclass, '')
      from pg_class c left join pg_index on indrelid = c.oid and indisreplident
      where relkind in ('r', 'p') and c.oid >= 16384
      union all select pubname from pg_publication
      union all select slot_name from pg_replication_slots where database = current_database()
      union all select nspname from pg_namespace where nspname = 'dbw'
      order by 1
      """;

  /** Its own: a start that waits for another class's open writer says so in a notice. */
  @AutoClose private static final TestServer SERVER = LogicalSubject.startServer();

  @AutoClose private final TestDatabase db = LogicalSubject.createDatabase(SERVER);

  private Tap watch() {
    return Tap.on(LogicalSubject.target(db));
  }

  @Test
  void theLastOfTwoWatchersPutsEveryIdentityBack() {
    db.execute(
        "create table plain (id int primary key, n int)",
        "create table keyless (n int)",
        "create table none (id int primary key); alter table none replica identity nothing",
        "create table whole (n int); alter table whole replica identity full",
        "create table \"in dex\" (n int not null); create unique index \"by n\" on \"in dex\" (n)",
        "alter table \"in dex\" replica identity using index \"by n\"",
        "insert into keyless values (1)");
    List<String> before = db.query(FOOTPRINT);
    Tap first = watch();
    try (Tap second = watch()) {
      try (first) {
        db.execute("update keyless set n = 2");
        assertThat(first.awaitBrief(1)).containsExactly("update keyless 1 -> 2");
      }
      db.execute("delete from keyless", "reindex index concurrently \"by n\"");
      assertThat(second.awaitBrief(2)).containsExactly("update keyless 1 -> 2", "delete keyless 2");
      assertThat(second.notices()).isEmpty();
    }
    assertThat(db.query(FOOTPRINT)).isEqualTo(before);
  }

  @Test
  void aPartitionsColumnsHaveTheIdsOfItsRootUnderBothKindsOfCapture() {
    db.execute(
        "create table log (gone int, day int, note text) partition by list (day)",
        "alter table log drop gone",
        "create table log_1 (note text, day int)",
        "alter table log attach partition log_1 for values in (1)");
    try (Tap logical = watch();
        Tap triggers = Tap.on(db.target())) {
      db.execute("insert into log_1 values ('a', 1)");

      for (Tap tap : List.of(logical, triggers)) {
        assertThat(tap.await(1).get(0).table().columns())
            .map(column -> column.name() + " " + column.id())
            .containsExactly("day 2", "note 3");
      }
    }
  }

  @Test
  void showsPartitionsUnderTheirRootAndNeverBreaksANewOne() {
    db.execute(
        "create table log (day int, note text) partition by list (day)",
        "create table log_1 (note text, day int)",
        "alter table log attach partition log_1 for values in (1)");
    try (Tap tap = watch()) {
      db.execute(
          "insert into log values (1, 'a')",
          "begin; create table log_2 partition of log for values in (2);"
              + " insert into log values (2, 'unseen'); delete from log where day = 2; commit");
      assertThat(tap.awaitNotice("log_2 was not published").kind()).isEqualTo(Notice.Kind.GAP);
      db.execute("update log set day = 2", "truncate log_2", "truncate log");
      assertThat(tap.awaitBrief(5))
          .containsExactly(
              "insert log 1|a",
              "delete log 1|a",
              "insert log 2|a",
              "truncate log_2",
              "truncate log");
      assertThat(tap.operations())
          .allMatch(each -> each.table().watchedName().name().equals("log"));
    }
  }

  @Test
  void picksUpANewTableAndFollowsARename() {
    try (Tap tap = watch()) {
      db.execute("create table late (id int primary key)");
      tap.awaitNotice("Now watching public.late");
      db.execute(
          "insert into late values (1)",
          "alter table late rename to later",
          "delete from later",
          "drop table later");
      assertThat(tap.awaitBrief(2)).containsExactly("insert late 1", "delete later 1");
      assertThat(tap.operations()).allMatch(each -> each.key().containsKey("id"));
    }
    assertThat(db.query(FOOTPRINT)).isEmpty();
  }

  @Test
  void givesTheSameValuesAsTriggers() {
    db.execute(
        "create domain price as numeric(6, 2); create type mood as enum ('ok')",
        "create table v (id int primary key, p price, m mood, at timestamptz, i interval,"
            + " b bytea, f float8, j json, a int[], r regclass, big text)",
        "alter table v alter big set storage external",
        "alter role " + db.owner() + " set intervalstyle = iso_8601",
        "alter role " + db.owner() + " set bytea_output = escape");
    try (Tap triggers = Tap.on(db.target());
        Tap logical = watch()) {
      db.execute(
          "insert into v values (1, 1.5, 'ok', '2020-01-02 03:04+05', '1 day', 'a', 0.1,"
              + " '{\"a\": null}', '[0:1]={1,NULL}', 'v', repeat('x', 9000))",
          "update v set p = 2");
      assertThat(logical.awaitBrief(2)).isEqualTo(triggers.awaitBrief(2));
      assertThat(logical.operations().get(1).table())
          .isEqualTo(triggers.operations().get(1).table());
    }
  }

  @Test
  void aGeneratedColumnIsKnownOrUnknownAndBreaksNothing() {
    db.execute(
        "create table g (id int primary key, twice int generated always as (id * 2) stored, n int)",
        "insert into g (id) values (1)");
    try (Tap tap = watch()) {
      db.execute("update g set id = 2");
      assertThat(tap.awaitBrief(1))
          .containsExactly(
              db.server().major() >= 18
                  ? "update g 1|2|NULL -> 2|4|NULL"
                  : "update g 1|UNNEEDED|NULL -> 2|UNNEEDED|NULL");
    }
  }

  @Test
  void skipsTablesWhoseUpdatesAFullIdentityWouldBreak() {
    List<String> skipped = new ArrayList<>(List.of("scratch"));
    db.execute("create table t (id int primary key)", "create unlogged table scratch (id int)");
    if (db.server().major() >= 15) {
      db.execute(
          "create table listed (id int primary key, n int)",
          "create publication theirs for table listed (id)");
      skipped.add("listed");
    }
    if (db.server().major() >= 18) {
      db.execute(
          "create table virt (id int primary key, v int generated always as (id) virtual)",
          "create table kept (id int primary key, v int generated always as (id) stored)",
          "create publication more for table kept");
      skipped.addAll(List.of("virt", "kept"));
    }
    try (Tap tap = watch()) {
      for (String table : skipped) {
        db.execute("update " + table + " set id = 1");
        tap.awaitNotice("Skipping public." + table);
      }
      if (db.server().major() >= 18) {
        db.execute("alter table t add v int generated always as (id) virtual");
        tap.awaitNotice("public.t is no longer watched: it has a virtual generated column");
        db.execute("update t set id = 1");
      }
    }
  }

  @Test
  void stepsAsideForDropDatabaseAndComesBack() {
    db.execute("create table t (id int)");
    try (Tap tap = watch()) {
      db.server().execute("drop database " + db.name());
      assertThat(tap.awaitNotice("Stepping aside").kind()).isEqualTo(Notice.Kind.GAP);
      db.server().execute("create database " + db.name() + " owner " + db.owner());
      tap.awaitNotice("Watching again");
      db.execute("create table u (id int)");
      tap.awaitNotice("Now watching public.u");
      db.execute("insert into u values (1)");
      assertThat(tap.awaitBrief(1)).containsExactly("insert u 1");
    }
  }

  @Test
  void aCopyOfTheDatabaseInheritsNothing() throws SQLException {
    db.execute("create table t (id int)");
    // With a setting of the role in this database, the lookout's lock takes a transaction id.
    db.execute("alter role %s in database %s set work_mem = 1024".formatted(db.owner(), db.name()));
    String copy = db.name() + "_copy";
    try (Tap tap = watch()) {
      db.server().execute("create database " + copy + " template " + db.name());
      tap.awaitNotice("Watching again");
      db.execute("insert into t values (1)");
      assertThat(tap.awaitBrief(1)).containsExactly("insert t 1");
    }
    try (Connection connection = db.server().connect(copy)) {
      ResultSet rows = connection.createStatement().executeQuery(FOOTPRINT);
      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1)).isEqualTo("t d");
      assertThat(rows.next()).isFalse();
    }
  }

  @Test
  void aTableThatRefusesIsSkippedWithAllItsPartitions() {
    db.execute(
        "create table t (id int)",
        "create table log (day int) partition by list (day)",
        "create table log_1 partition of log for values in (1)",
        "create table log_2 partition of log for values in (2)");
    db.executeAsSuperuser(
        "create function on_ddl() returns event_trigger language plpgsql as $$ begin"
            + " if exists (select from pg_event_trigger_ddl_commands()"
            + " where object_identity = 'public.log_2') then raise 'hands off'; end if; end $$",
        "create event trigger on_ddl on ddl_command_end execute function on_ddl()");
    try (Tap tap = watch()) {
      db.execute("insert into log values (1), (2)", "insert into t values (3)");

      tap.awaitNotice("Skipping public.log: it takes no publication (hands off).");
      assertThat(tap.awaitBrief(1)).containsExactly("insert t 3");
    }
  }

  @Test
  void itsOpenTransactionHoldsUpNoMaintenance() {
    db.execute("create table t (id int)");
    try (Tap tap = watch()) {
      String idle =
          "select backend_xmin from pg_stat_activity where datname = current_database()"
              + " and state = 'idle in transaction' and query like '%pg_blocking_pids%'";
      tap.until("no snapshot", () -> db.query(idle).equals(List.of("null")));
      // pg_repack waits in this way for the transactions that were open at its start.
      String open =
          "select virtualxid from pg_locks join pg_stat_activity using (pid) where locktype ="
              + " 'virtualxid' and datname = current_database() and pid <> pg_backend_pid()";
      List<String> atFirst = db.query(open);
      assertThat(atFirst).isNotEmpty();
      tap.until("their end", () -> db.query(open).stream().noneMatch(atFirst::contains));
      db.executeAsSuperuser(
          "create index concurrently on t (id)", "vacuum full pg_db_role_setting");
      assertThat(tap.awaitNotice("added index").kind()).isEqualTo(Notice.Kind.SCHEMA);
      assertThat(tap.notices()).allMatch(notice -> notice.kind() == Notice.Kind.SCHEMA);
    }
  }

  @Test
  void theStartOutlastsARolesTimeLimits() throws Exception {
    assumeTrue(db.server().major() >= 17, "Needs PostgreSQL 17");
    db.execute("create table t (id int)");
    try (Connection writer = db.connect()) {
      db.execute(
          "alter role current_user set transaction_timeout = 300",
          "alter role current_user set standard_conforming_strings = off");
      writer.setAutoCommit(false);
      writer.createStatement().execute("select pg_current_xact_id()");
      var starting = Waiting.background(this::watch);
      String waited =
          "select from pg_stat_activity where datname = current_database() and backend_type = 'walsender'"
              + " and wait_event = 'transactionid' and query_start < now() - interval '600 ms'";
      Waiting.until("a long wait", () -> starting.isDone() || !db.query(waited).isEmpty());
      writer.commit();
      try (Tap tap = starting.get()) {
        db.execute("insert into t values (1)");
        assertThat(tap.awaitBrief(1)).containsExactly("insert t 1");
      }
    }
  }

  @Test
  void aLostConnectionIsAGapAndTheNumbersGoOn() {
    db.execute("create table t (id int)");
    try (Tap tap = watch()) {
      db.execute("insert into t values (1)");
      tap.await(1);
      db.executeAsSuperuser(
          "select pg_terminate_backend(active_pid) from pg_replication_slots"
              + " where database = current_database()");
      tap.awaitNotice("Watching again");
      db.execute("insert into t values (2)");
      assertThat(tap.await(2)).extracting(Operation::no).containsExactly(1L, 2L);
      assertThat(tap.gaps()).singleElement().asString().contains("Changes are missing");
    }
  }

  @Test
  void anOldRowIsUnknownNotNullOnceSomeoneResetsTheIdentity() {
    db.execute("create table t (id int primary key, n int)", "insert into t values (1, 5)");
    try (Tap tap = watch()) {
      db.execute(
          "begin; alter table t replica identity default; update t set n = 6; delete from t; commit");
      assertThat(tap.awaitBrief(2))
          .containsExactly("update t 1|UNKNOWN -> 1|6", "delete t 1|UNKNOWN");
    }
  }
}
