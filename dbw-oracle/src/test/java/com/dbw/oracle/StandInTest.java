package com.dbw.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.oracle.standin.StandIn;
import com.dbw.oracle.standin.StandInDriver;
import java.lang.reflect.Method;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** All of the dialect's Java and plain SQL, on H2. None of its PL/SQL runs here. */
class StandInTest implements OracleContract {

  @Override
  public Subject createSubject() throws SQLException {
    return new StandIn();
  }

  @AfterAll
  static void everyStatementThatWasSentParsesAsOracle() {
    Grammar.assertAllParse(StandInDriver.SENT);
  }

  @Test
  void enablesNoTriggerThatDoesNotCompile() throws Exception {
    try (Subject db = items()) {
      db.execute("insert into rejected values (':NEW')");

      assertThatThrownBy(db::watch).hasMessageContainingAll("APP.ITEM", "PLS-00201");
      assertThat(db.rows("user_triggers")).isEmpty();
    }
  }

  @Test
  void leavesADoubtfulTypeUnknownIfItsTriggerDoesNotCompile() throws Exception {
    try (Subject db = createSubject()) {
      db.execute(
          "create table doc (id integer, body clob)", "insert into rejected values ('put_clob(n')");
      try (Tap tap = db.watch()) {
        db.execute("insert into doc values (1, 'text')");

        assertThat(tap.awaitBrief(1)).containsExactly("insert doc 1|UNKNOWN");
      }
    }
  }

  @Test
  void tellsOfAGapThatItCouldNotStoreAtFirst() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      db.execute(
          "alter table dbw_gap add constraint no_room check (id is null)",
          "alter table item add extra integer");
      tap.awaitNotice("NO_ROOM");
      db.execute("alter table dbw_gap drop constraint no_room");

      tap.awaitNotice("was altered");
      assertThat(db.rows("dbw_gap")).filteredOn(row -> !row.startsWith("schema ")).hasSize(1);
    }
  }

  @Test
  void aLaterRunTellsOfAGapThatWasNeverStored() throws Exception {
    try (Subject db = items()) {
      try (Tap tap = db.watch()) {
        db.execute(
            "alter table dbw_gap add constraint no_room check (id is null)",
            "alter table item add extra integer");
        tap.awaitNotice("NO_ROOM");
      }
      db.execute("alter table dbw_gap drop constraint no_room");

      db.watch().close();

      assertThat(db.rows("dbw_gap")).filteredOn(row -> !row.startsWith("schema ")).hasSize(1);
    }
  }

  @Test
  void leavesAQueueTableAlone() throws Exception {
    try (Subject db = items()) {
      db.execute(
          "create table jobs (id integer)", "insert into all_queue_tables values ('APP', 'JOBS')");

      db.watch().close();

      assertThat(db.rows("(select table_name from user_triggers)")).containsExactly("ITEM");
    }
  }

  @Test
  void refusesASessionInAnotherSchema() throws Exception {
    try (Subject db = items()) {
      String url = db.target().database().connectionString();
      Target elsewhere = Target.ofUrl(url.replace(";SCHEMA=APP", ";SCHEMA=PUBLIC"));

      assertThatThrownBy(() -> new Tap().start(elsewhere, new Selection.Nothing()))
          .hasMessageContaining("current schema of APP to PUBLIC");
    }
  }

  @Test
  void namesTheGrantThatIsMissing() throws Exception {
    try (Subject db = items()) {
      db.execute("delete from session_privs");

      assertThatThrownBy(db::watch).hasMessageContaining("GRANT CREATE TRIGGER TO APP");
      assertThat(db.rows(OWN_OBJECTS)).isEmpty();
    }
  }

  @Test
  void puttingTheTriggersBackAfterAnExitNeedsNoJooq() throws Exception {
    try (Subject db = items();
        WithoutJooq loader = new WithoutJooq()) {
      Method watch = loader.loadClass(WithoutJooq.class.getName()).getMethod("watch", String.class);
      String url = db.target().database().connectionString();
      assertThatThrownBy(() -> watch.invoke(null, url)).hasCauseInstanceOf(LinkageError.class);
      WithoutJooq.watch(url);

      assertThat(watch.invoke(null, url)).isEqualTo(1);
    }
  }

  @Test
  void anUnchangedStartSkipsThePlan() throws Exception {
    try (Subject db = items()) {
      db.watch().close();
      db.execute("drop table \"PUBLIC\".all_mviews"); // only a full plan reads it

      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        assertThat(session.sources().get(0).tables()).hasSize(1);
      }
    }
  }
}
