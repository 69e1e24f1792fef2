package com.dbw.it.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.Watcher;
import com.dbw.it.support.Programs;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Undo without a selection. The table has no key, so no guard would stop a wrong choice. */
class WalkBackIT extends MarkedDatabaseTest {

  @BeforeEach
  void createTable() {
    db.execute("create table t (n int)", "insert into t values (1), (2), (3), (4)");
    mark("m");
  }

  @Test
  void walksBackAndCountsAChangeThatWasMadeAgain() {
    db.execute(delete("1"), "update t set n = n where n = 4", delete("2"));

    undo(); // No. 4 takes back No. 3
    undo(); // writes nothing
    undo(); // No. 5 takes back No. 1
    assertThat(rows()).containsExactly("1", "2", "3", "4");
    assertThat(undo()).isZero();

    for (int round = 0; round < 2; round++) {
      try (Session session = session().connect();
          Undo redo = session.undo(new Selection.Numbers(4, 4))) {
        assertThat(redo.isRedo()).isTrue();
        redo.apply(done -> {});
      }
      assertThat(rows()).containsExactly("1", "3", "4");
      undo();
      assertThat(rows()).containsExactly("1", "2", "3", "4");
    }
    assertThat(undo()).isZero();
  }

  @Test
  void takesTheRestOfAPartlyUndoneTransactionAlsoByItsNumbers() {
    db.execute(delete("1, 2, 3"));
    undo(2, 2);

    try (Session session = session().connect();
        Undo rest = session.undo(new Selection.LastTransaction())) {
      assertThat(rest.summary().total()).isEqualTo(2);
      undo(rest.numbers().orElseThrow().first(), rest.numbers().orElseThrow().last());
    }

    assertThat(rows()).containsExactly("1", "2", "3", "4");
    assertThat(undo()).isZero();
  }

  @Test
  void takingBackAPartOfAnUndoIsAChangeOfItsOwn() {
    db.execute(delete("1, 2"));
    undo();
    undo(3, 3);

    assertThat(undo()).isOne();

    assertThat(rows()).containsExactly("1", "2", "3", "4");
    assertThat(undo()).isZero();
  }

  @Test
  void aPrintedScriptAndAWatcherCountButAWriterCalledDbwDoesNot() throws Exception {
    db.execute("set application_name = 'dbw'; " + delete("1"), delete("2"));
    ByteArrayOutputStream script = new ByteArrayOutputStream();
    try (Session session = session().connect();
        Undo undo = session.undo(new Selection.LastTransaction())) {
      undo.printScript(script);
    }
    Programs.psql(db, script.toString(UTF_8)).succeeded();
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      watcher.undo(watcher.capture(() -> db.execute(delete("3"))).byAnyone());
    }

    undo();

    assertThat(rows()).containsExactly("1", "2", "3", "4");
    db.execute("drop schema dbw cascade", delete("2"));
    Programs.psql(db, script.toString(UTF_8)).succeeded();
    assertThat(rows()).containsExactly("1", "2", "3", "4");
  }

  @Test
  void eachUndoToAMarkReadsOnlyWhatCameAfterTheLast() {
    for (int round = 0; round < 3; round++) {
      db.execute("update t set n = -n");
      assertThat(undo(new Selection.SinceMark("m"))).isEqualTo(4);
    }

    assertThat(undo(new Selection.SinceMark("m"))).isZero();
    assertThat(undo()).isZero();
  }

  @Test
  void aWriteBesideAnUndoToAMarkIsLeftForTheNext() {
    db.execute(delete("1"));
    try (Session session = session().connect();
        Undo undo = session.undo(new Selection.SinceMark("m"))) {
      db.execute(delete("2"));
      undo.apply(done -> {});
    }

    undo(new Selection.SinceMark("m"));

    assertThat(rows()).containsExactly("1", "2", "3", "4");
  }

  private static String delete(String numbers) {
    return "delete from t where n in (" + numbers + ")";
  }

  private List<String> rows() {
    return db.query("select n from t order by n");
  }
}
