package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.DbwException;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Programs;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("contract")
class RolesIT extends DatabaseTest {

  @Test
  void nobodyElseCanReadTheHistoryUntilItIsGranted() throws Exception {
    String guest = db.createRole();
    db.execute(
        "alter default privileges grant all on tables to public, " + guest,
        "alter default privileges grant all on schemas to public, " + guest,
        "alter default privileges revoke execute on functions from public",
        "create table t (id int)");
    try (Tap tap = Tap.on(db.target());
        Connection connection = db.connectAs(guest)) {
      Subject.execute(connection, "insert into t values (1)");
      assertThat(tap.await(1).get(0).transaction().user()).isEqualTo(guest);
      for (String attempt : List.of("table dbw.dbw_audit", "select dbw.capture('I', t) from t")) {
        assertThatThrownBy(() -> Subject.execute(connection, attempt))
            .hasMessageContaining("permission denied");
      }
      assertThatThrownBy(() -> Tap.on(Target.ofUrl(db.urlAs(guest))))
          .hasMessageContaining("GRANT %s TO %s".formatted(db.owner(), guest));

      db.execute(
          "grant usage on schema dbw to %1$s; grant select on all tables in schema dbw to %1$s"
              .formatted(guest),
          "drop function dbw.await"); // which makes dbw install itself again

      Waiting.until(
          "the repair", () -> !db.query("select to_regproc('dbw.await')").contains("null"));
      Programs.run(db.server(), "pg_dump", "-n", "dbw", db.urlAs(guest)).succeeded();
      assertThat(tap.gaps()).isEmpty();
    }
  }

  @Test
  void aRestoreDoesNotOpenTheHistoryByDefaultPrivileges(@TempDir Path dir) {
    String backup = db.createRole();
    String guest = db.createRole();
    String dump = dir.resolve("dump").toString();
    db.execute(
        "create table t (id int)", "alter default privileges grant all on tables to " + guest);
    Tap.on(db.target()).close();
    db.execute("grant select on all tables in schema dbw to " + backup);
    Programs.run(db.server(), "pg_dump", "-Fc", "-n", "dbw", "-f", dump, db.url()).succeeded();
    db.execute("drop schema dbw cascade");
    Programs.run(db.server(), "pg_restore", "-d", db.url(), dump).succeeded();

    Tap.on(db.target()).close();

    String mayRead = "has_table_privilege('%s', 'dbw.dbw_audit', 'select')";
    assertThat(db.query("select " + mayRead.formatted(backup) + ", " + mayRead.formatted(guest)))
        .containsExactly("t|f");
  }

  @Test
  void theHistoryHidesItsRowsOnceAWatchedTableHasRowSecurity() throws SQLException {
    String reader = db.createRole();
    db.execute("create table t (id int)");
    try (Tap tap = Tap.on(db.target())) {
      db.execute(
          "grant usage on schema dbw to " + reader,
          "grant select on all tables in schema dbw to " + reader,
          "alter table t enable row level security",
          "insert into t values (1)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert t 1");
      tap.until("the reader sees no record", () -> !seesRows(reader, "dbw.dbw_audit"));
      db.execute("truncate t");
      assertThat(tap.awaitBrief(2)).last().isEqualTo("truncate t");
      assertThat(seesRows(db.owner(), "dbw.dbw_truncated_rows")).isTrue();
      assertThat(seesRows(reader, "dbw.dbw_truncated_rows")).isFalse();
    }
  }

  private boolean seesRows(String role, String table) throws SQLException {
    try (Connection connection = db.connectAs(role)) {
      return connection.createStatement().executeQuery("table " + table).next();
    }
  }

  @Test
  void aMemberWatchesBesideTheOwnerAndIsToldWhatItSkips() throws Exception {
    String colleague = db.createRole();
    db.execute("create table shared (id int)");
    db.executeAsSuperuser(
        "grant %s to %s".formatted(db.owner(), colleague),
        "create table theirs (id int)",
        "alter table theirs owner to " + colleague);
    try (Tap mine = Tap.on(db.target());
        Tap theirs = Tap.on(Target.ofUrl(db.urlAs(colleague)));
        Connection connection = db.connectAs(colleague)) {
      Subject.execute(connection, "insert into shared values (1)", "insert into theirs values (2)");

      assertThat(mine.awaitNotice("Skipping").message()).contains("public.theirs", colleague);
      assertThat(mine.awaitBrief(1)).contains("insert shared 1");
      assertThat(theirs.awaitBrief(2)).containsExactly("insert shared 1", "insert theirs 2");
    }
  }

  @Test
  void anOwnerWhoIsNoMemberOfDbwsOwnerStillAddsPartitions() {
    db.execute("create table t (id int) partition by list (id)");
    db.executeAsSuperuser("alter default privileges revoke execute on functions from public");
    try (Tap tap = Tap.on(Target.ofUrl(db.superuserUrl()))) {
      db.execute(
          "create table one partition of t default", "insert into t values (1)", "truncate t");

      assertThat(tap.awaitBrief(2)).containsExactly("insert t 1", "truncate t");
    }
  }

  @Test
  void aTableThatMovesBeyondTheOwnersReachStillTakesWrites() {
    db.execute("create table t (id int)");
    try (Tap tap = Tap.on(db.target())) {
      db.executeAsSuperuser(
          "create schema closed",
          "alter table t owner to postgres",
          "alter table t set schema closed");
      tap.until(
          "dbw has followed the move",
          () -> db.query("select schema_name from dbw.dbw_watched").equals(List.of("closed")));
      db.executeAsSuperuser("insert into closed.t values (1)", "truncate closed.t");

      assertThat(tap.awaitBrief(2)).containsExactly("insert t 1", "truncate t");
    }
    db.executeAsSuperuser("alter table closed.t rename to u");
    try (Tap tap = Tap.on(db.target())) {
      db.executeAsSuperuser("insert into closed.u values (2)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert u 2");
    }
  }

  @Test
  void aSchemaCalledDbwThatIsSomeoneElsesIsLeftAlone() {
    db.execute("create schema dbw", "create table dbw.precious (id int)");

    assertThatThrownBy(() -> Tap.on(db.target()))
        .isInstanceOf(DbwException.class)
        .hasMessageContaining("not dbw's");
    assertThat(Traces.all(db)).containsExactly("dbw");
  }

  @Test
  void purgeKeepsWhatOthersPutInTheSchemaAndANewerFormatIsRefused() {
    db.execute("create table t (id int)");
    try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      db.execute(
          "create table dbw.precious (id int)",
          "create or replace function dbw.format_version() returns int language sql as 'select 99'");
      assertThatThrownBy(() -> Tap.on(db.target())).hasMessageContaining("format 99");
      db.execute(
          "create or replace function dbw.format_version() returns int language sql as 'select 1'");

      session.triggers().get(0).purge();
    }
    assertThat(db.query("select count(*) from dbw.precious")).containsExactly("0");
    assertThat(Traces.all(db)).containsExactly("dbw");
  }
}
