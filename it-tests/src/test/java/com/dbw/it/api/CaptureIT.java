package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Transaction;
import com.dbw.UndoRefusedException;
import com.dbw.UsageException;
import com.dbw.Value;
import com.dbw.Watcher;
import com.dbw.it.support.TestDatabase;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a watcher captures and takes back. */
class CaptureIT extends ApiTest {

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void poolOfOneIsFreeWhileTheBlockRuns(boolean autoCommit) throws SQLException {
    var before = db.dump();
    try (HikariDataSource pool = pool(1, autoCommit);
        Watcher watcher = Watcher.open(pool)) {
      Changes changes =
          watcher.capture(
              () -> {
                try (Connection connection = pool.getConnection()) {
                  assertThat(connection.getAutoCommit()).isEqualTo(autoCommit);
                  execute(connection, "begin; delete from item where id = 2; commit");
                }
              });
      assertThat(changes).hasToString("public.item: 1 delete");
      assertThat(watcher.capture(() -> watcher.undo(changes))).hasToString("public.item: 1 insert");
    }
    assertThat(db.dump()).isEqualTo(before);
    assertThat(isInstalled()).isFalse();
  }

  @Test
  void holdsWhatWasCommittedWhileTheBlockRan() throws SQLException {
    try (Watcher watcher = Watcher.open(db.jdbcUrl(), db.owner(), db.password());
        Connection other = db.connect()) {
      db.execute(note("earlier"));
      execute(other, "begin; " + note("committed within"));
      Changes changes =
          watcher.capture(() -> execute(other, "commit; begin; " + note("committed later")));
      execute(other, "commit");
      assertThat(notes(changes)).containsExactly("committed within");

      IOException own = new IOException();
      assertThatThrownBy(
              () ->
                  watcher.capture(
                      () -> {
                        throw own;
                      }))
          .isSameAs(own);
    }
  }

  @Test
  void readsAnOpenTransactionAndLeavesItOpen() throws SQLException {
    try (Watcher watcher = Watcher.open(db.dataSource());
        Connection connection = db.connect()) {
      connection.setAutoCommit(false);
      execute(connection, note("earlier"));
      Changes changes =
          watcher.capture(
              connection,
              () -> {
                execute(connection, note("mine"));
                db.execute(note("theirs"));
              });
      assertThat(notes(changes)).containsExactly("mine");
      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContaining("not committed");
      assertThat(db.query("table note")).containsExactly("theirs");
      connection.commit();
      assertThat(db.query("table note")).hasSize(3);
    }
  }

  @Test
  void aCommitInTheBlockAddsNothingEarlier() throws SQLException {
    try (Watcher watcher = Watcher.open(db.dataSource());
        Connection connection = db.connect()) {
      execute(connection, "begin; " + note("earlier"));
      Changes changes =
          watcher.capture(connection, () -> execute(connection, note("mine") + "; commit"));

      assertThat(notes(changes)).containsExactly("mine");
      watcher.undo(changes);
      assertThat(db.query("table note")).containsExactly("earlier");
    }
  }

  @Test
  void beginsNoTransactionOnAGivenConnection() throws SQLException {
    try (Watcher watcher = Watcher.open(db.dataSource());
        Connection connection = db.connect()) {
      connection.setAutoCommit(false);
      String state = "select state from pg_stat_activity where pid = ";
      String session = watcher.sessionOf(connection);
      assertThat(db.query(state + session)).containsExactly("idle");

      assertThat(watcher.capture(connection, () -> {}).isEmpty()).isTrue();
      assertThat(db.query(state + session)).containsExactly("idle");
    }
  }

  @Test
  void narrowsFoldsAndCounts() {
    try (Watcher watcher = Watcher.builder(db.dataSource()).withQueries().open()) {
      db.execute("create table later (id int)");
      Capture capture = watcher.start();
      db.execute(
          "update item set stock = 9 where id = 1",
          "update item set stock = 8 where id = 1",
          note("brief"),
          "delete from note",
          "insert into later values (1)");
      Changes changes = capture.changes();

      assertThat(changes.byTable().keySet())
          .map(t -> t.name())
          .containsExactly("item", "note", "later");
      assertThat(changes.table("~no*", "~LATER").summary().total()).isEqualTo(2);
      assertThat(changes.operations().get(3).query()).isEqualTo("delete from note");
      assertThat(changes.net()).hasToString("public.item: 1 update; public.later: 1 insert");
      Operation folded = changes.net().operations().get(0);
      assertThat(folded.before().get("stock").asInt()).isEqualTo(10);
      assertThat(folded.after().get("STOCK").asInt()).isEqualTo(8);
      assertThatThrownBy(() -> changes.table("itme")).hasMessageContaining("Did you mean 'item'");
      assertThatThrownBy(() -> changes.table("itme*")).isInstanceOf(UsageException.class);

      watcher.undo(changes.net().table("item"));
      assertThat(db.query("select stock from item where id = 1")).containsExactly("10");
      assertThat(db.query("table later")).hasSize(1);
    }
  }

  @Test
  void hiddenColumnsStayHiddenAndAreRestored() {
    var before = db.dump();
    try (Watcher watcher =
        Watcher.builder(db.dataSource()).mask("name").ignore("stock", "id").withQueries().open()) {
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "update item set stock = 0", "update item set name = 'secret' where id = 1"));

      assertThat(changes.operations()).hasSize(1);
      Operation update = changes.operations().get(0);
      assertThat(update.table().columnNames()).containsExactly("id", "name");
      assertThat(update.after().get("name")).isEqualTo(Value.Absent.MASKED_CHANGED);
      assertThat(List.of(changes.operations(), changes.net().operations()).toString())
          .doesNotContain("secret", "mug");
      watcher.undo(changes);
    }
    assertThat(db.dump()).isEqualTo(before);
  }

  @Test
  void undoAsksWhoseChangesAreMeant() {
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Capture capture = watcher.start();
      db.execute("set application_name = 'one'", note("app"));
      db.execute("set dbw.tag = 'two'", note("tag"));
      db.executeAsSuperuser(note("user"));
      db.execute(note("rest"));
      Changes changes = capture.changes();

      assertThatThrownBy(() -> watcher.undo(changes))
          .hasMessageContainingAll("app one", "user postgres", "byApp");
      watcher.undo(changes.byApp("one"));
      watcher.undo(changes.byTag("two"));
      watcher.undo(changes.byUser("postgres"));
      assertThat(db.query("table note")).containsExactly("rest");
      watcher.undo(capture.changes().byAnyone());
      assertThat(db.query("table note")).isEmpty();
    }
  }

  @Test
  void undoRefusesALoneWriterOnAnotherMachine() {
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      for (String here : List.of("null", "'::1'", "'127.0.0.2'")) {
        watcher.undo(watcher.capture(() -> writeAsIfFrom(here)));
      }
      Changes changes = watcher.capture(() -> writeAsIfFrom("'192.0.2.7'"));

      assertThatThrownBy(() -> watcher.undo(changes))
          .hasMessageContainingAll("Another writer", "from 192.0.2.7", "byAnyone");
      assertThat(db.query("table note")).hasSize(1);
      watcher.undo(changes.byAnyone());
      assertThat(db.query("table note")).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "?ApplicationName=shop"})
  void undoTakesOnlyTheWriterOfTheUrlOrDataSource(String options) throws SQLException {
    String url = db.jdbcUrl() + options;
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(url);
      pool.setUsername(db.owner());
      pool.setPassword(db.password());
      pool.setMaximumPoolSize(2);
      try (Watcher pooled = Watcher.open(pool);
          Watcher direct = Watcher.open(url, db.owner(), db.password());
          Connection own = DriverManager.getConnection(url, db.owner(), db.password())) {
        for (Watcher watcher : List.of(pooled, direct)) {
          Changes mine = watcher.capture(() -> execute(own, note("mine")));
          Changes undo = watcher.capture(() -> watcher.undo(mine));
          assertThat(undo.transactions()).map(Transaction::app).containsExactly("dbw");
          watcher.undo(undo);
          watcher.undo(mine);
          try (Connection given = watcher.connect()) {
            assertThat(given.getClientInfo()).isEqualTo(own.getClientInfo());
          }

          Changes theirs =
              watcher.capture(() -> db.execute("set application_name = psql", note("theirs")));
          assertThatThrownBy(() -> watcher.undo(theirs))
              .hasMessageContainingAll("app psql", "byAnyone");
        }
      }
    }
    assertThat(db.query("table note")).containsExactly("theirs", "theirs");
  }

  @Test
  void namesTheOpenTransactionsThatItHasNotRead() throws SQLException {
    db.execute(
        "create table event (id int) partition by list (id)",
        "create table event_1 partition of event default");
    try (Watcher watcher = Watcher.open(db.dataSource());
        Connection one = db.connect();
        Connection other = db.connectAsSuperuser()) {
      Capture capture = watcher.start();
      execute(one, "begin; update item set stock = 0 where false");
      execute(other, "begin; select from item for update");
      assertThat(capture.changes().openTransactions()).isEmpty();

      execute(one, note("pending"));
      execute(other, "insert into event_1 values (1)");
      Changes changes = capture.changes();
      assertThat(changes.byTag("any").openTransactions()).hasSize(2);
      assertThat(changes.table("event").openTransactions())
          .map(Transaction::user)
          .containsExactly("postgres");
      assertThat(changes.byUser("postgres").table("note").openTransactions()).isEmpty();
      assertThat(capture.changesWith(one).openTransactions()).hasSize(1);

      Changes both = capture.changesWith(List.of(one, other));
      assertThat(both.openTransactions()).isEmpty();
      assertThat(both.operations()).map(Operation::no).hasSize(2).doesNotHaveDuplicates();
      assertThatThrownBy(() -> both.table("event").table("note")).hasMessageContaining("narrowed");
    }
  }

  /** The tests have one machine, so the stored address is edited. */
  private void writeAsIfFrom(String address) {
    db.execute(
        note("theirs")
            + "; update dbw.dbw_audit set context[3] = %s where tx = txid_current()"
                .formatted(address));
  }

  @Test
  void undoRefusesStaleAndForeignChanges() {
    try (Watcher watcher = Watcher.open(db.dataSource());
        TestDatabase other = db.server().createDatabase()) {
      Changes changes = watcher.capture(() -> db.execute("update item set stock = 1"));
      db.execute("update item set stock = 2 where id = 1");
      var before = db.dump();
      assertThatThrownBy(() -> watcher.undo(changes)).isInstanceOf(UndoRefusedException.class);
      assertThat(db.dump()).isEqualTo(before);

      other.execute("create table item (id int)");
      try (Watcher elsewhere = Watcher.open(other.dataSource())) {
        assertThatThrownBy(() -> elsewhere.undo(changes)).hasMessageContaining("another database");
      }
    }
  }

  @Test
  void threadsShareOneWatcher() throws Exception {
    try (HikariDataSource pool = pool(2, true);
        Watcher watcher = Watcher.open(pool)) {
      Threads.run(
          4,
          thread -> {
            for (int i = 0; i < 10; i++) {
              String tag = thread + "/" + i;
              Changes own =
                  watcher
                      .capture(() -> db.execute("set dbw.tag = '" + tag + "'", note(tag)))
                      .byTag(tag);
              assertThat(notes(own)).containsExactly(tag);
              watcher.undo(own);
            }
          });
    }
    assertThat(db.query("table note")).isEmpty();
  }

  @Test
  void cleanerThatTruncatesEverythingLeavesAGapInOneCaptureOnly() {
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      String tables =
          db.query(
                  "select string_agg(schemaname || '.' || tablename, ',') from pg_tables"
                      + " where schemaname in ('public', 'dbw')")
              .get(0);
      Changes across = watcher.capture(() -> db.execute(note("lost"), "truncate " + tables));
      assertThat(across.notices()).map(Notice::kind).contains(Notice.Kind.GAP);
      assertThatThrownBy(() -> watcher.undo(across)).isInstanceOf(UndoRefusedException.class);

      db.execute("truncate " + tables);
      Changes after = watcher.capture(() -> db.execute(note("seen")));
      assertThat(after.notices()).isEmpty();
      assertThat(after.operations()).map(Operation::kind).containsExactly(Kind.INSERT);
      watcher.undo(after);
    }
    assertThat(tablesWithTriggers()).isEmpty();
  }

  @Test
  void failsClearlyOnceClosed() {
    Watcher watcher = Watcher.open(db.dataSource());
    Capture capture = watcher.start();
    Changes changes = watcher.capture(() -> db.execute(note("kept")));
    watcher.close();
    watcher.close();

    assertThat(notes(changes.net())).containsExactly("kept");
    for (Runnable call :
        List.<Runnable>of(
            watcher::start,
            capture::changes,
            () -> watcher.undo(changes),
            () -> watcher.listen(c -> {}))) {
      assertThatThrownBy(call::run).isInstanceOf(DbwException.class).hasMessageContaining("closed");
    }
  }
}
