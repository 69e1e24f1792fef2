package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Notice;
import com.dbw.Transaction;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * After a few captures a watcher keeps its statements and the catalog. It must still see all DDL.
 */
class WarmWatcherIT extends ApiTest {
  private static final String NEW_ITEM = "insert into item values (3, 'jug', 1)";

  private HikariDataSource pool;
  private Watcher watcher;

  @BeforeEach
  void open() {
    pool = pool(1, true);
    watcher = Watcher.open(pool);
  }

  @AfterEach
  void close() {
    watcher.close();
    pool.close();
  }

  @Test
  void seesEveryKindOfDdl() {
    for (String ddl :
        List.of(
            "create table part (id int)",
            "alter table part add column size int",
            "alter table part alter size set default 1",
            "alter table part add constraint big check (size > 0)",
            "alter table part rename constraint big to large",
            "create index by_size on part (size)",
            "alter index by_size rename to sizes",
            "drop table part; create table piece (id int)",
            "drop table piece")) {
      warmUp();
      assertThat(capture(ddl).schemaChanges()).as(ddl).isNotEmpty();
    }
    warmUp();
    Changes unseen =
        capture("alter table item disable trigger user; alter table item enable trigger user");
    assertThat(unseen.notices()).extracting(Notice::kind).contains(Notice.Kind.GAP);
  }

  @Test
  void undoKnowsOfNewTriggersAndKeys() {
    warmUp();
    db.execute(
        "create function log() returns trigger language plpgsql as $$begin %s; return null; end$$"
            .formatted(note("fired")),
        "create trigger log after delete on item execute function log()");
    Map<String, List<String>> before = db.dump();
    watcher.undo(capture(NEW_ITEM));
    assertThat(db.dump()).isEqualTo(before);

    db.execute("drop trigger log on item");
    warmUp();
    db.execute("create table part (item int references item on delete cascade)");
    warmUp();
    Changes parent = capture(NEW_ITEM);
    db.execute("insert into part values (3)");
    assertThatThrownBy(() -> watcher.undo(parent))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContaining("referenced by a row of public.part");
    assertThat(db.query("table part")).containsExactly("3");
  }

  @Test
  void anUndoIsDbwsAndTheConnectionKeepsItsName() throws SQLException {
    // The first is made with prepared statements, and the second with the script.
    for (String sql : List.of(NEW_ITEM, "insert into item select generate_series(3, 200)")) {
      Changes changes = capture(sql);
      assertThat(watcher.capture(() -> watcher.undo(changes)).transactions())
          .extracting(Transaction::app)
          .containsExactly("dbw");
      try (Connection connection = pool.getConnection()) {
        assertThat(connection.getClientInfo("ApplicationName")).isNotEqualTo("dbw");
      }
    }
  }

  @Test
  void aWatcherOfAUrlPreparesItsStatementsToo() {
    watcher.close();
    watcher = Watcher.open(db.jdbcUrl(), db.owner(), db.password());
    // The check runs in the session of the undo.
    db.execute(
        "create function prepares() returns boolean language sql as 'select count(*) > 0 from pg_prepared_statements'",
        "alter table item add check (current_setting('application_name') <> 'dbw' or prepares())");
    warmUp();
    watcher.undo(capture("delete from item"));
    assertThat(db.query("table item")).hasSize(2);
  }

  private Changes capture(String sql) {
    return watcher.capture(() -> db.execute(sql));
  }

  /** The driver prepares a statement on the server at its fifth use. */
  private void warmUp() {
    for (int i = 0; i < 4; i++) {
      watcher.undo(capture(NEW_ITEM));
    }
  }
}
