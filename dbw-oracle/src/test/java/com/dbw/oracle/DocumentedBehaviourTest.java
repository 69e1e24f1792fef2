package com.dbw.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Watcher;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.oracle.standin.StandIn;
import com.dbw.oracle.standin.StandInDriver;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What dbw does about behaviour that Oracle documents, and that the stand-in imitates. */
class DocumentedBehaviourTest {
  private Subject db;

  @BeforeEach
  void createDatabase() throws SQLException {
    db = new StandIn();
    db.execute("create table item (id integer primary key, name caseless_text)");
  }

  @AfterEach
  void dropDatabase() {
    db.close();
  }

  @AfterAll
  static void everyStatementThatWasSentParsesAsOracle() {
    Grammar.assertAllParse(StandInDriver.SENT);
  }

  @Test
  void startsOnlyWhenTheTransactionsFromBeforeTheTriggerHaveEnded() throws Exception {
    db.execute("insert into pending_dml values ('ITEM')");
    try (Tap tap = db.watch()) {
      tap.awaitNotice("a transaction is open on APP.ITEM");
      assertThat(db.rows("dbw_listing")).isEmpty();

      db.execute("delete from pending_dml");
      tap.awaitNotice("Now watching APP.ITEM");
      db.execute("insert into item values (1, 'a')");
      assertThat(tap.awaitBrief(1)).containsExactly("insert item 1|a");
    }
  }

  @Test
  void leavesNoTriggerBehindWhileItWaits() throws Exception {
    db.execute("insert into pending_dml values ('ITEM')");

    db.watch().close();

    assertThat(db.rows("user_triggers")).isEmpty();
  }

  @Test
  void leavesOraclesJournalTablesAlone() throws Exception {
    db.execute(
        "create table sys_journal_7312 (id integer)",
        "create table sys_reservjrnl_78947 (id integer)",
        "create table sys_journal_entry (id integer)");

    db.watch().close();

    assertThat(db.rows("(select table_name from user_triggers)"))
        .containsExactly("ITEM", "SYS_JOURNAL_ENTRY");
  }

  @Test
  void takesAPrivilegeThatIsGrantedForOneSchema() throws Exception {
    upgradeTo23();
    db.execute(
        "delete from session_privs",
        "insert into session_schema_privs values ('CREATE ANY TRIGGER', 'HR')");
    assertThatThrownBy(db::watch).hasMessageContaining("GRANT CREATE TRIGGER");

    db.execute("insert into session_schema_privs values ('CREATE ANY TRIGGER', 'APP')");
    db.watch().close();

    assertThat(db.rows("(select table_name from user_triggers)")).containsExactly("ITEM");
  }

  @Test
  void undoRefusesToAssignAReservableColumnOnly() throws Exception {
    upgradeTo23();
    db.execute(
        "alter table item add stock integer",
        "insert into reservable values ('STOCK')",
        "insert into item values (1, 'a', 5)");
    try (Watcher watcher = watcher()) {
      watcher.undo(watcher.capture(() -> db.execute("update item set name = 'b'")));
      Changes sale = watcher.capture(() -> db.execute("update item set stock = stock - 1"));

      assertThatThrownBy(() -> watcher.undo(sale)).hasMessageContaining("STOCK is RESERVABLE");
      assertThat(db.rows("item")).containsExactly("1|a|4");
    }
  }

  @Test
  void undoRefusesADeleteThatCouldCascadeIntoAHiddenTable() throws Exception {
    db.execute("insert into all_col_privs values ('HR', 'APP', 'ITEM', 'REFERENCES')");
    try (Watcher watcher = watcher()) {
      Changes insert = watcher.capture(() -> db.execute("insert into item values (1, 'a')"));

      assertThatThrownBy(() -> watcher.undo(insert)).hasMessageContaining("READ ANY TABLE");

      db.execute("insert into session_privs values ('READ ANY TABLE')");
      watcher.undo(insert);
      assertThat(db.rows("item")).isEmpty();
    }
  }

  @Test
  void undoSeesALaterChangeThatTheCollationIgnores() throws Exception {
    try (Watcher watcher = watcher()) {
      Changes insert = watcher.capture(() -> db.execute("insert into item values (1, 'pen')"));
      db.execute("update item set name = 'PEN'");

      assertThatThrownBy(() -> watcher.undo(insert)).hasMessageContaining("has changed since");
      assertThat(db.rows("item")).containsExactly("1|PEN");
    }
  }

  @Test
  void eachTruncateIsAGapAndLeavesTheTriggerInPlace() throws Exception {
    try (Tap tap = db.watch()) {
      List<String> trigger = db.rows("(select text from user_source where type = 'TRIGGER')");
      truncate();
      assertThat(tap.awaitNotice("truncated").cause())
          .isEqualTo(Notice.Cause.STATEMENT_NOT_CAPTURED);
      truncate();
      tap.until("a second gap", () -> tap.gaps().size() == 2);
      db.execute("insert into item values (1, 'a')");

      assertThat(tap.awaitBrief(1)).containsExactly("insert item 1|a");
      assertThat(db.rows("dbw_gap")).hasSize(2);
      assertThat(db.rows("(select text from user_source where type = 'TRIGGER')"))
          .isEqualTo(trigger);
    }
  }

  @Test
  void aTruncateWhileNoDbwRanIsAGapInTheHistory() throws Exception {
    db.watch().close();
    db.execute("insert into item values (1, 'a')");
    truncate();

    assertThat(Tap.history(db.target(), new Selection.SinceNo(0)).gaps())
        .anyMatch(gap -> gap.contains("APP.ITEM was truncated"));
  }

  private void truncate() throws SQLException {
    db.execute("truncate table item", "insert into truncated values ('ITEM')");
  }

  private void upgradeTo23() throws SQLException {
    db.execute(
        "update server_version set major = 23",
        "create table \"PUBLIC\".session_schema_privs (privilege varchar(50), schema varchar(50))");
  }

  private Watcher watcher() {
    return Watcher.open(db.target().database().connectionString(), null, null);
  }
}
