package com.dbw.it.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Recording;
import com.dbw.Scripts;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.config.TableList;
import com.dbw.contract.Tap;
import com.dbw.feed.View;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UndoAcrossMigrationsIT extends SchemaTest {
  private static final Selection FIRST = new Selection.Numbers(1, 1);
  private static final String LEDGER = "insert into ledger values ('0002')";

  @BeforeEach
  void createTables() {
    db.execute(
        "create table ledger (name text primary key)",
        "create table t (id int primary key, price int)",
        "create index by_price on t (price)",
        "insert into t values (1, 5), (2, 7)");
    mark();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter table t add vip boolean; " + LEDGER,
        LEDGER + "; drop index by_price",
        "savepoint s; create index on t (id); release s; " + LEDGER,
        LEDGER + "; savepoint s; alter table t alter price set not null"
      })
  void aTransactionThatChangedTheSchemaIsTakenBackOnlyAsRows(String migration) {
    db.execute("begin; " + migration + "; commit");

    assertCrosses(() -> undo(FIRST, false));
    assertCrosses(() -> undo(new Selection.LastTransaction(), false));
    undo(FIRST, true);
    assertThat(db.query("table ledger")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionIsNotTakenBackWithoutWhatItWroteToANewTable(boolean takenUpSince) {
    db.execute(
        "create table seed (id int)", "begin; " + LEDGER + "; insert into seed values (1); commit");
    if (takenUpSince) {
      mark();
    }

    assertThatThrownBy(() -> undo(FIRST, false))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContaining("-t '~public.seed'");
    assertThat(db.query("table ledger")).hasSize(1);
  }

  @Test
  void theLastTransactionIsNotTakenToBeANewTablesRows() {
    db.execute("create table seed as select 1 as id");
    mark();

    assertThatThrownBy(() -> undo(new Selection.LastTransaction(), false))
        .hasMessageContainingAll("found in the new table public.seed", "--rows-only");
    undo(new Selection.LastTransaction(), true);
    assertThat(db.query("table seed")).isEmpty();
  }

  @Test
  void aLedgerEntryIsNotTakenBackWithoutItsMigration() {
    db.execute("create table flyway_schema_history (version text primary key)");
    mark();
    db.execute("alter table t add vip boolean", "insert into flyway_schema_history values ('2')");

    assertThatThrownBy(() -> undo(new Selection.LastTransaction(), false))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContainingAll("entry in public.flyway_schema_history", "--rows-only");
    undo(new Selection.LastTransaction(), true);
    assertThat(db.query("table flyway_schema_history")).isEmpty();
  }

  @Test
  void aChangeBesideATransactionCountsOnlyInASelectionThatSpansIt() {
    db.execute("alter table t add vip boolean", LEDGER, "create index on t (vip)");

    assertCrosses(() -> undo(SINCE_MARK, false));
    assertCrosses(() -> undo(new Selection.Latest(1), false));
    try (Session narrow =
        Session.builder(db.target()).tables(TableList.of(List.of("ledger"), "test")).connect()) {
      assertCrosses(() -> Tap.undo(narrow, SINCE_MARK));
    }
    try (Session whole = Session.builder(db.target()).view(View.ALL.whole()).connect()) {
      assertCrosses(
          () ->
              whole
                  .read(SINCE_MARK)
                  .run(
                      whole.scripts().single(new ByteArrayOutputStream(), Scripts.Direction.UNDO)));
    }
    undo(new Selection.LastTransaction(), false);
    assertThat(db.query("table ledger")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter table t alter price type int using price * 100",
        "alter table t drop price, add price int",
        "drop table t; create table t (id int primary key, price int)",
        "alter table t rename to old; create table t (like old including all)"
      })
  void nothingPutsARowIntoATableThatWasConvertedReshapedOrMadeAnew(String migration) {
    db.execute("delete from t where id = 1", migration);

    assertThatThrownBy(() -> undo(FIRST, true))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContainingAll("No. 1 is older", "public.");
  }

  @Test
  void aConversionOutdatesTheRowsBeforeItEvenIfItsTransactionBeganFirst() throws Exception {
    try (Connection connection = db.connect();
        Statement migration = connection.createStatement()) {
      connection.setAutoCommit(false);
      migration.execute("select pg_current_xact_id()");
      db.execute("delete from t where id = 1");
      migration.execute("alter table t alter price type int using price * 100");
      connection.commit();
    }
    db.execute("delete from t where id = 2");

    assertThatThrownBy(() -> undo(FIRST, true)).hasMessageContaining("converted");
    undo(new Selection.Numbers(2, 2), false);
    assertThat(db.query("select price from t")).containsExactly("700");
  }

  @Test
  void aPreparedUndoKnowsOfALaterConversion() {
    db.execute("delete from t where id = 1");
    try (Session session = session();
        Undo undo = session.undo(FIRST)) {
      db.execute("alter table t alter price type int using price * 100");

      assertThatThrownBy(() -> undo.apply(done -> {})).hasMessageContaining("converted");
    }
  }

  @Test
  void aRecordingOfNothingButASchemaChangeIsRefused() {
    try (Session session = session()) {
      session.start();
      try (Recording recording = session.record()) {
        db.execute("alter table t add vip boolean");
        recording.end();
        try (Undo undo = recording.undo()) {
          assertCrosses(() -> undo.apply(done -> {}));
        }
      }
    }
  }

  @Test
  void aWatcherTakesBackTheRowsOfAMigrationWhenToldTo() {
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Changes changes =
          watcher.capture(() -> db.execute("create table seed as select 1 as id", LEDGER));

      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContaining("seed: created table");
      assertThatThrownBy(() -> watcher.undoRows(changes)).hasMessageContaining("unknown writer");
      watcher.undoRows(changes.byAnyone());
      assertThat(db.query("select name from ledger union all select id::text from seed")).isEmpty();
    }
  }

  private void undo(Selection selection, boolean rowsOnly) {
    try (Session session = session();
        Undo undo = session.undo(selection)) {
      (rowsOnly ? undo.rowsOnly() : undo).apply(done -> {});
    }
  }

  private void assertCrosses(ThrowingCallable undo) {
    assertThatThrownBy(undo)
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContainingAll("schema change", "public.t: ", "use dbw undo --rows-only");
  }
}
