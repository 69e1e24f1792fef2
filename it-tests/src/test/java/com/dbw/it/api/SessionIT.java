package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Recording;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.config.CaptureMode;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What Java programs can do beyond a {@link Watcher}'s captures. */
class SessionIT extends DatabaseTest {

  @BeforeEach
  void createTable() {
    db.execute("create table t (id int primary key, v int)", "insert into t values (1, 0)");
  }

  @Test
  void recordsByLogicalCaptureAndPutsTheTableBack() {
    db.executeAsSuperuser("alter role " + db.owner() + " replication");
    List<String> definitions = db.definitions();
    Tap shown = new Tap();

    try (Session session = Session.builder(db.target().withCapture(CaptureMode.LOGICAL)).connect();
        Recording recording = session.record()) {
      db.execute("update t set v = 1", "update t set v = 2");
      recording.end();
      recording.showNet(shown);

      assertThat(session.histories()).isEmpty();
      assertThatThrownBy(recording::undo).hasMessageContaining("logical capture");
    }

    assertThat(shown.operations()).map(Tap::brief).containsExactly("update t 1|0 -> 1|2");
    assertThat(db.definitions()).isEqualTo(definitions);
  }

  @Test
  void aWatcherReadsAndUndoesWhatWasStoredBeforeItOpened() {
    mark("before");
    db.execute("update t set v = 1");

    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      Changes stored = watcher.history(new Selection.SinceMark("before"));
      assertThat(stored.operations()).map(Tap::brief).containsExactly("update t 1|0 -> 1|1");
      watcher.undo(stored);
    }

    assertThat(db.query("select v from t")).containsExactly("0");
  }

  @Test
  void aPreparedUndoIgnoresWhatIsWrittenAfterIt() {
    mark("before");
    db.execute("update t set v = 1");

    try (Session session = Session.builder(db.target()).connect();
        Undo undo = session.undo(new Selection.LastTransaction())) {
      db.execute("insert into t values (2, 2)");
      undo.apply(done -> {});
    }

    assertThat(db.query("select v from t order by id")).containsExactly("0", "2");
  }

  @Test
  void anUndoByTimeDoesNotTakeBackAPartOfATransaction() {
    mark("before");
    db.execute("insert into t select n, 0 from generate_series(2, 1000) n");

    try (Session session = Session.builder(db.target()).connect()) {
      Instant midway = session.changes(new Selection.Numbers(900, 900)).operations().get(0).at();

      assertThatThrownBy(() -> session.undo(new Selection.SinceTime(midway)))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContaining("under way at the selection's time");
    }
  }

  private void mark(String name) {
    try (Session session = Session.builder(db.target()).connect()) {
      session.start();
      session.histories().get(0).mark(name);
    }
  }
}
