package com.dbw.it.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.config.ConfigFile;
import com.dbw.config.TableList;
import com.dbw.contract.Subject;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResetIT extends MarkedDatabaseTest {
  private static final String USE =
      "update t set v = v + 1; insert into t (v) values (nextval('orm')); insert into u (t) values (1)";

  private Map<String, List<String>> marked = Map.of();

  @BeforeEach
  void createTables() {
    db.execute(
        "create table t (id serial primary key, v int); insert into t (v) values (0), (0)",
        "create table u (id int generated always as identity (cache 5) primary key, t int references t)",
        "create sequence orm increment -50");
    mark("m");
    marked = state();
  }

  @Test
  void eachResetReadsAndWritesTheSameAlsoWithoutTheOlderHistory() {
    for (int round = 1; round <= 3; round++) {
      db.execute(USE);
      assertThat(reset("m")).isEqualTo(4);
      assertThat(state()).isEqualTo(marked);
      assertThat(history()).hasSize(8 * round);
    }
    db.execute("truncate t restart identity cascade");
    reset("m");
    deleteHistory();
    db.execute("select nextval('orm')");

    assertThat(reset("m")).isZero();

    assertThat(state()).isEqualTo(marked);
    db.execute(USE);
    deleteHistory();
    assertRefused("had been deleted", "Set the mark again");
  }

  @Test
  void goesToAndFroBetweenMarksAndFollowsOneThatMoves() {
    db.execute(USE);
    mark("later");
    Map<String, List<String>> later = state();

    for (int round = 0; round < 2; round++) {
      reset("m");
      assertThat(state()).isEqualTo(marked);
      db.execute(USE);
      reset("later");
      assertThat(state()).isEqualTo(later);
    }
    mark("m");
    db.execute(USE);
    reset("m");
    assertThat(state()).isEqualTo(later);
  }

  @Test
  void anUndoTakesAResetBackWithItsSequences() {
    db.execute(USE);
    Map<String, List<String>> used = state();
    reset("m");

    undo();

    assertThat(state()).isEqualTo(used);
    reset("m");
    assertThat(state()).isEqualTo(marked);
  }

  @Test
  void aRowFromBeforeAResetComesBackWithItsSequence() {
    db.execute("insert into t (v) values (1)", "delete from t where id = 3");
    reset("m");

    undo(2, 2);

    assertThat(db.query("select nextval('t_id_seq')")).containsExactly("4");
  }

  @Test
  void aRefusalLeavesTheSequencesToo() {
    db.execute(
        "create table veto (on_ boolean)",
        "create function allows() returns boolean language sql as 'select not exists (table public.veto)'",
        "alter table t add check (allows())");
    try (Session session = onlyTAndU().connect()) {
      session.start();
      session.histories().get(0).mark("m");
      db.execute(USE, "insert into veto values (true)");
      Map<String, List<String>> used = state();

      try (Reset reset = session.reset("m")) {
        assertThatThrownBy(() -> reset.apply(done -> {})).hasMessageContaining("check constraint");
      }

      assertThat(state()).isEqualTo(used);
    }
  }

  @Test
  void takesBackWhatIsWrittenAfterItWasPreparedAndWhatItWaitedFor() throws Exception {
    try (Session session = session().connect();
        Reset reset = session.reset("m");
        Connection open = db.connect()) {
      db.execute(USE);
      Subject.execute(open, "begin", USE);
      FutureTask<Boolean> applying =
          Waiting.background(
              () -> {
                reset.apply(done -> {});
                return true;
              });
      Waiting.until(
          "the reset to wait",
          () ->
              !db.query(
                      "select 1 from pg_locks where mode = 'ExclusiveLock' and not granted and relation = 't'::regclass")
                  .isEmpty());
      Subject.execute(open, "commit");
      applying.get();

      assertThat(reset.summary().total()).isEqualTo(9);
    }
    assertThat(state()).isEqualTo(marked);
  }

  @Test
  void aBusyWriterNeverFailsAndNeverLosesItsPlace() throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    AtomicInteger rounds = new AtomicInteger();
    FutureTask<Boolean> writer =
        Waiting.background(
            () -> {
              try (Connection busy = db.connect()) {
                while (!stop.get()) { // against the order in which a reset locks
                  Subject.execute(
                      busy,
                      "begin",
                      "insert into u (t) values (1)",
                      "insert into t (v) values (1)",
                      "commit");
                  rounds.incrementAndGet();
                }
              }
              return true;
            });
    try {
      for (int round = 0; round < 3; round++) {
        int before = rounds.get();
        Waiting.until("the writer", () -> rounds.get() > before + 3 || writer.isDone());
        reset("m");
      }
    } finally {
      stop.set(true);
    }
    writer.get();

    // What is there was all written after the last reset, with the ids that follow the mark's.
    assertThat(db.query("select count(*) = max(id) from t")).containsExactly("t");
    assertThat(db.query("select count(*) = coalesce(max(id), 0) from u")).containsExactly("t");
    reset("m");
    assertThat(state()).isEqualTo(marked);
  }

  @Test
  void leavesAndNamesTheSequencesThatAnUnwatchedTableMayUse() {
    db.execute("create table other (id int default nextval('t_id_seq'), own serial)");
    try (Session session = onlyTAndU().connect()) {
      session.start();
      session.histories().get(0).mark("m");
      db.execute(USE, "insert into other default values");

      try (Reset reset = session.reset("m")) {
        reset.apply(done -> {});
        assertThat(reset.sequences()).hasToString("[public.u_id_seq]");
        assertThat(reset.notices())
            .singleElement()
            .asString()
            .contains("public.orm, public.t_id_seq are not put back");
      }
    }

    assertThat(db.query("select count(*), nextval('t_id_seq'), nextval('other_own_seq') from t"))
        .containsExactly("2|5|2");
  }

  @Test
  void refusesWhatItCannotCover() {
    db.execute(USE, "delete from dbw.dbw_mark_sequences");
    assertRefused("An earlier dbw set the mark", "undo --since m");

    mark("m");
    db.execute("alter table u disable trigger user", USE, "alter table u enable trigger user");
    assertRefused("public.u", "gap");

    mark("m");
    db.execute("create sequence new");
    assertRefused("sequence public.new", "--rows-only");
  }

  @Test
  void refusesATableThatWasNotWatchedAtTheMark() {
    db.execute("drop schema dbw cascade");
    try (Session session = session().tables(TableList.of(List.of("t"), "tables")).connect()) {
      session.start();
      session.histories().get(0).mark("m");
    }

    assertRefused("has not watched public.u");
  }

  @Test
  void keepsRowsThatWereThereAtTheMarkAndOnlyFoundAfterIt(@TempDir Path dir) throws IOException {
    db.execute("create table older as select 1 as id");
    Path config =
        Files.writeString(
            dir.resolve("t.yml"),
            "{database: {name: d, type: postgresql, connectionString: '%s'}, tables: [t]}"
                .formatted(db.url()));
    try (Session session = Session.builder(ConfigFile.read(config, Map.of())).connect()) {
      session.start();
      session.histories().get(0).mark("m");
    }
    mark("later");
    assertThat(history()).hasSize(1);

    assertThatThrownBy(() -> resetRows("m")).hasMessageContaining("has not watched public.older");
    assertThatThrownBy(
            () -> {
              try (Session session = session().connect();
                  Undo undo = session.undo(new Selection.SinceMark("m"))) {
                undo.rowsOnly().apply(done -> {});
              }
            })
        .hasMessageContainingAll("public.older", "may be older than the mark");

    assertThat(db.query("table older")).containsExactly("1");
  }

  @Test
  void crossesASchemaChangeOnlyForTheRows() {
    db.execute(
        USE,
        "create index on t (v)",
        "create table new (t int references t); insert into new values (3)");
    assertRefused("2 schema changes", "dbw reset --rows-only");

    for (int round = 0; round < 2; round++) {
      resetRows("m");
      assertThat(state()).containsAllEntriesOf(marked);
      assertThat(db.query("table new")).isEmpty();
      db.execute(USE, "insert into new values (3)");
    }
    assertRefused("2 schema changes");

    resetRows("m");
    db.execute("alter table t alter v type int using 7");
    assertThatThrownBy(() -> resetRows("m")).hasMessageContaining("not even --rows-only");
  }

  @Test
  void emptiesANewPartitionOrRefuses() {
    db.execute("create table log (day int) partition by list (day)");
    mark("m");
    db.execute(
        "create table log_1 partition of log for values in (1)", "insert into log values (1)");
    resetRows("m");
    assertThat(db.query("table log")).isEmpty();

    db.execute(
        "create table log_2 as select 2 as day",
        "alter table log attach partition log_2 for values in (2)");

    assertThatThrownBy(() -> resetRows("m"))
        .hasMessageContaining("log_2: this new partition has rows");
  }

  @Test
  void seesASchemaChangeThatCameAfterItWasPrepared() {
    try (Session session = session().connect();
        Reset reset = session.reset("m")) {
      db.execute("alter table t alter v type int using 7");

      assertThatThrownBy(() -> reset.apply(done -> {})).hasMessageContaining("schema change");
    }
  }

  private Session.Builder onlyTAndU() {
    return session().tables(TableList.of(List.of("t", "u"), "tables"));
  }

  private void assertRefused(String... words) {
    Map<String, List<String>> before = state();
    assertThatThrownBy(() -> reset("m"))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContainingAll(words);
    assertThat(state()).isEqualTo(before);
  }
}
