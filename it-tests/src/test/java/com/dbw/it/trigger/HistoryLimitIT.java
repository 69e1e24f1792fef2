package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UndoRefusedException;
import com.dbw.config.ConfigFile;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A history that stays is bounded while no dbw is connected. */
@Tag("contract")
class HistoryLimitIT extends DatabaseTest {
  /** Ten times the limit. One row in 256 looks at the size, so one of these is sure to. */
  private static final String FLOOD =
      "insert into t select n, repeat('x', 400) from generate_series(1, 20000) n";

  @TempDir Path dir;
  private Target target;

  @BeforeEach
  void leaveTriggers() throws IOException {
    db.execute("create table t (id int primary key, v text)");
    target = limitedTo("1 MB");
    new Tap().start(target, new Selection.Nothing()).close();
    awaitNoDbw();
  }

  @Test
  void recordingStopsAndTheNextStartReportsTheGap() {
    db.execute("insert into t values (-1)", FLOOD);
    List<String> stored = db.query("select count(*) from dbw.dbw_audit");

    db.execute("insert into t values (-2, repeat('x', 100000))", "delete from t", "truncate t");

    assertThat(db.query("select count(*) from dbw.dbw_audit")).isEqualTo(stored);
    assertThat(Integer.parseInt(stored.get(0))).isBetween(1000, 19_000);
    try (Tap tap = Tap.on(target, new Selection.SinceNo(0))) {
      tap.awaitNotice("Recording had stopped");
      db.execute("insert into t values (-3)");

      List<String> shown = tap.awaitBrief(Integer.parseInt(stored.get(0)));
      assertThat(List.of(shown.get(0), shown.get(shown.size() - 1)))
          .containsExactly("insert t -1|NULL", "insert t -3|NULL");
      assertThat(tap.gaps()).singleElement().asString().contains("1024 kB", "historyLimit");
    }
  }

  @Test
  void aTransactionThatWasCutShortIsNotUndone() throws Exception {
    try (Connection early = db.connect()) {
      early.setAutoCommit(false);
      Subject.execute(early, "insert into t values (-1)");
      db.execute("begin; " + FLOOD + "; rollback");
      Subject.execute(early, "insert into t values (-2)");
      early.commit();
    }

    try (Session session = new Tap().start(target, new Selection.Nothing())) {
      assertThatThrownBy(() -> Tap.undo(session, new Selection.Numbers(1, 1)))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContaining("Recording had stopped");
    }
  }

  @Test
  void eachStopIsReportedThoughAnOldTransactionStaysOpen() throws Exception {
    try (Connection old = db.connect()) {
      old.setAutoCommit(false);
      Subject.execute(old, "select pg_current_xact_id()");
      db.execute("begin; " + FLOOD + "; rollback");
      new Tap().start(target, new Selection.Nothing()).close();
      awaitNoDbw();
      db.execute(FLOOD);

      assertThat(Tap.history(target, new Selection.SinceNo(0)).gaps()).hasSize(2);
    }
  }

  @Test
  void aReaderAsksForNoLockThatAnOpenWriterHolds() throws Exception {
    try (Connection open = db.connect()) {
      open.setAutoCommit(false);
      Subject.execute(open, FLOOD);

      assertThatThrownBy(() -> db.query("select from dbw.advance()"))
          .hasMessageContaining("can go on once the transaction of process");
    }
  }

  @Test
  void aConnectedDbwOrAHigherLimitLetsItGoOn() throws IOException {
    try (Tap tap = Tap.on(target)) {
      db.execute(FLOOD);
      assertThat(tap.await(20_000)).hasSize(20_000);
    }
    new Tap().start(limitedTo("1gb"), new Selection.Nothing()).close();
    awaitNoDbw();

    db.execute("delete from t where id <= 5000");

    Tap history = Tap.history(target, new Selection.SinceNo(20_000));
    assertThat(history.operations()).hasSize(5000);
    assertThat(history.gaps()).isEmpty();
  }

  private Target limitedTo(String size) throws IOException {
    String config = "database:\n  connectionString: %s\nsettings:\n  historyLimit: %s\n";
    return ConfigFile.read(
        Files.writeString(dir.resolve("dbw.yml"), config.formatted(db.url(), size)), Map.of());
  }

  private void awaitNoDbw() {
    String sessions =
        "select pid from pg_stat_activity where datname = current_database() and application_name = 'dbw'";
    Waiting.until("the end of dbw's sessions", () -> db.query(sessions).isEmpty());
  }
}
