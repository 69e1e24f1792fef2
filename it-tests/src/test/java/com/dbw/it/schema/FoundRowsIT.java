package com.dbw.it.schema;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Session;
import com.dbw.Watcher;
import com.dbw.config.TableList;
import com.dbw.contract.Tap;
import com.dbw.it.support.Waiting;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("contract")
class FoundRowsIT extends SchemaTest {

  @Test
  void aNewTablesRowsAreInsertsWithoutAWriter() {
    db.execute("create table old as select 1 as id");
    try (Watcher watcher = Watcher.builder(db.dataSource()).withQueries().open()) {
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "create table t (t int primary key, at timestamptz) partition by list (t)",
                      "create table part partition of t default",
                      "insert into t values (1, '2020-01-01 12:00+01')"));

      Operation found = changes.operations().get(0);
      assertThat(changes.operations())
          .map(Tap::brief)
          .containsExactly("insert t 1|2020-01-01 11:00:00+00");
      assertThat(found.found()).isTrue();
      assertThat(found.key()).containsOnlyKeys("t");
      assertThat(found.query()).isNull();
      assertThat(found.transaction().user()).isNull();
      assertThat(found.transaction().app()).isNull();
    }
  }

  @Test
  void anInheritedRowShowsOnceAndTooManyRowsAreAGap() {
    mark();
    db.execute(
        "create table parent (id int)",
        "create table heir () inherits (parent)",
        "insert into heir values (1)",
        "create table many as select generate_series(1, 10001) as id",
        "create table wide as select repeat('x', 9000000) as body",
        "create table hidden as select 1 as id",
        "alter table hidden enable row level security, force row level security");

    assertThat(stream(SINCE_MARK))
        .filteredOn(line -> !line.contains("created table"))
        .map(line -> line.replaceFirst(" (held|had) .*", ""))
        .containsExactlyInAnyOrder(
            "found insert heir 1",
            "GAP The new table many",
            "GAP The new table wide",
            "GAP The new table hidden");
  }

  @Test
  void aTableThatOnlyJoinsAListIsNotNew() {
    db.execute("create table listed (id int)");
    try (Watcher narrow = Watcher.builder(db.dataSource()).tables("listed").open()) {
      narrow.capture(() -> db.execute("create table other as select 1 as id"));
      try (Session wide = Session.builder(db.target()).tables(TableList.ALL).connect()) {
        wide.start();

        assertThat(wide.histories().get(0).stored().isEmpty()).isTrue();
      }
    }
  }

  @Test
  void noWriteIsLostOrDoubledWhileTheTableIsTakenUp() throws Exception {
    try (Tap tap = Tap.on(db.target())) {
      FutureTask<Integer> writer =
          Waiting.background(
              () -> {
                try (Connection connection = db.connect();
                    Statement statement = connection.createStatement()) {
                  statement.execute("create table t as select 1 as id");
                  int id = 1;
                  while (tap.operations().stream().allMatch(Operation::found) && id < 9000) {
                    statement.execute(
                        "insert into t values (" + ++id + "); select pg_sleep(0.002)");
                  }
                  return id;
                }
              });

      List<Operation> seen = tap.await(writer.get());
      assertThat(seen.get(0).found()).isTrue();
      assertThat(seen.get(seen.size() - 1).found()).isFalse();
      assertThat(seen)
          .map(operation -> operation.row().get("id").asString())
          .containsExactlyElementsOf(db.query("select id from t order by id"));
      assertThat(tap.gaps()).isEmpty();
    }
  }
}
