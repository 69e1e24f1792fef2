package com.dbw.h2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.h2.api.Trigger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Undo and reset, where H2 itself writes columns and rows. */
public class UndoTest {
  @AutoClose private final H2Database db = H2Database.inMemory("");

  private List<String> rows(String... tables) throws SQLException {
    List<String> all = new ArrayList<>();
    for (String table : tables) {
      db.rows(table).forEach(row -> all.add(table + " " + row));
    }
    return all;
  }

  /** Takes statements back, and then takes that back. */
  private void undoAndRedo(String statements, String... tables) throws SQLException {
    List<String> before = rows(tables);
    try (Watcher watcher = db.watcher()) {
      Changes changes = watcher.capture(() -> db.execute(statements));
      List<String> after = rows(tables);
      Changes undo = watcher.capture(() -> watcher.undo(changes));
      assertThat(rows(tables)).isEqualTo(before).isNotEqualTo(after);
      watcher.undo(undo);
      assertThat(rows(tables)).isEqualTo(after);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"delete from t", "update t set n = 7", "update t set hidden = 1"})
  void restoresIdentityGeneratedInvisibleAndOnUpdateColumns(String change) throws Exception {
    db.execute(
        """
        create table t (id int generated always as identity primary key, n int,
          twice int generated always as (2 * n), hidden int invisible default 3,
          touched uuid default random_uuid() on update random_uuid());
        insert into t (n) values (1), (2);
        create view every as select *, hidden from t""");
    undoAndRedo(change, "every");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from a",
        "update a set id = id + 10",
        "update a set id = 5 where id = 1; delete from b where n = 2; update a set id = 1 where id = 5",
        "insert into a values (3); insert into b values (3, 1); update a set id = 4 where id = 3"
      })
  void takesCascadesBack(String change) throws Exception {
    createCascades();
    undoAndRedo(change, "a", "b", "c", "d");
  }

  private void createCascades() throws SQLException {
    db.execute(
        """
        create table a (id int primary key);
        create table b (a int references a on delete cascade on update cascade, n int,
          primary key (a, n));
        create table c (n int, a int,
          foreign key (n, a) references b (n, a) on delete cascade on update cascade);
        create table d (a int references a on delete set null on update set null);
        insert into a values (1), (2);
        insert into b values (1, 1), (1, 2), (2, 1);
        insert into c values (2, 1), (2, 1), (1, 2);
        insert into d values (1), (2)""");
  }

  @ParameterizedTest
  @ValueSource(strings = {"b values (5, 9)", "c values (1, 5)", "d values (5)"})
  void refusesToTakeALaterRowAlongWithAKey(String later) throws Exception {
    createCascades();
    try (Watcher watcher = db.watcher()) {
      Changes changes = watcher.capture(() -> db.execute("update a set id = 5 where id = 1"));
      db.execute("insert into " + later);
      List<String> rows = rows("a", "b", "c", "d");
      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContaining("refer");
      assertThat(rows("a", "b", "c", "d")).isEqualTo(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update t set id = id + 1",
        "update t set u = 9 where id = 1; update t set u = 1 where id = 2; update t set u = 2 where id = 1",
        "update t set u = u - 1"
      })
  void takesBackAStatementWhoseRowsTookEachOthersKeys(String change) throws Exception {
    db.execute(
        "create table t (id int primary key, u int not null unique); insert into t values (1, 1), (2, 2), (3, 3)");
    undoAndRedo(change, "t");
  }

  /** An application's trigger. */
  public static final class Idle implements Trigger {
    @Override
    public void fire(Connection connection, Object[] before, Object[] after) {}
  }

  @Test
  void refusesAStatementThatWouldFireAnApplicationsTrigger() throws Exception {
    db.execute(
        "create table t (n int)",
        "create trigger mine after delete on t for each row call '" + Idle.class.getName() + "'");
    try (Watcher watcher = db.watcher()) {
      Changes changes = watcher.capture(() -> db.execute("insert into t values (1)"));
      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContaining("MINE would fire");
    }
  }

  @Test
  void anUndoWithoutASelectionWalksBack() throws Exception {
    db.execute("create table t (n int)");
    try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      db.execute(
          "insert into t values (1)", "insert into t values (2)", "insert into t values (3)");
      Tap.undo(session, new Selection.LastTransaction());
      Tap.undo(session, new Selection.LastTransaction());
      assertThat(db.rows("t")).containsExactly("1");
    }
  }

  private static long reset(Session session) {
    try (Reset reset = session.reset("clean")) {
      reset.apply(done -> {});
      return reset.summary().total();
    }
  }

  @Test
  void aResetPutsRowsAndSequencesBackAtTheCostOfWhatChangedSinceTheLast() throws Exception {
    db.execute(
        """
        create sequence down increment by -5;
        create table t (id int generated by default as identity primary key,
          n int default next value for down);
        insert into t default values""");
    try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      session.histories().get(0).mark("clean");
      for (int round = 0; round < 3; round++) {
        db.execute("insert into t default values");
        assertThat(db.rows("t")).containsExactly("1|-1", "2|-6");
        assertThat(reset(session)).isEqualTo(1);
      }
      Tap.undo(session, new Selection.LastTransaction());
      db.execute("insert into t default values");
      assertThat(db.rows("t")).containsExactly("1|-1", "2|-6", "3|-11");
    }
  }

  @Test
  void aResetThatIsRefusedHalfwayChangesNothing() throws Exception {
    db.execute("create table t (n int primary key); create table u (n int)");
    try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      session.histories().get(0).mark("clean");
      db.execute("insert into t values (0)");
      try (Reset reset = session.reset("clean")) {
        db.execute("insert into u select x from system_range(1, 300)");
        assertThatThrownBy(
                () ->
                    reset.apply(
                        done -> {
                          throw new UndoRefusedException("halfway");
                        }))
            .hasMessageContaining("halfway");
      }
      assertThat(rows("t", "u")).hasSize(301);
    }
  }

  @Test
  void aResetTakesInWhatWasWrittenSinceItRead() throws Exception {
    db.execute("create table t (n int)");
    try (Session session = new Tap().start(db.target(), new Selection.Nothing());
        Connection writer = db.connect()) {
      session.histories().get(0).mark("clean");
      try (Reset reset = session.reset("clean")) {
        Subject.execute(writer, "insert into t values (1)");
        reset.apply(done -> {});
      }
      assertThat(db.rows("t")).isEmpty();
      db.execute("insert into t values (2)", "truncate table t");
      assertThatThrownBy(() -> reset(session))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContaining("truncated");
    }
  }
}
