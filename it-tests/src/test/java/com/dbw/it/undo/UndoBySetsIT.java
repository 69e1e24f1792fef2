package com.dbw.it.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Watcher;
import com.dbw.it.support.DatabaseTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Undo writes each row's net change once, in an order of its own. */
class UndoBySetsIT extends DatabaseTest {
  private static final String KEYS = "select oid from pg_constraint where contype = 'f' order by 1";

  @Test
  void aRowThatChangedOftenIsWrittenOnce() {
    db.execute("create table t (id int primary key, n int)", "insert into t values (1, 0), (2, 0)");

    Changes undo =
        undo(
            "do $$ begin for i in 1..50 loop update t set n = i where id = 1; end loop; end $$",
            "insert into t values (3); delete from t where id = 3",
            "update t set n = 1 where id = 2; update t set n = 0 where id = 2");

    assertThat(undo).hasToString("public.t: 1 update");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alter table t add unique (v)",
        "create unique index on t (lower(v))",
        "create unique index on t ((v || '')) where id > 0",
        "alter table t add exclude using btree (v with =)",
        "alter table t add g text generated always as (v || '!') stored unique"
      })
  void swapsUniqueValuesOfRowsThatHaveChildren(String index) {
    db.execute(
        "create table t (id int primary key, v text)",
        "create table c (t int references t on delete cascade)",
        "insert into t values (1, 'a'), (2, 'b'), (3, 'c'); insert into c values (1), (2)",
        index);

    undo(
        "update t set v = 'x' where id = 1",
        "update t set v = 'a' where id = 2",
        "update t set v = 'b' where id = 1",
        "delete from t where id = 3; insert into t values (4, 'c')");
  }

  @Test
  void keepsTheForeignKeysThatSomeOrderSatisfies() {
    db.execute(
        "create table p (id int primary key, boss int references p on delete cascade, pet int)",
        "create table c (id int primary key, p int references p on delete cascade)",
        "alter table p add foreign key (pet) references c",
        "insert into p values (1, null), (2, 1), (3, null); insert into c values (1, 2), (2, 3)");
    List<String> keys = db.query(KEYS);

    undo(
        "delete from p where id = 1",
        "insert into p values (4, 3, 2), (5, 4, null); insert into c values (3, 5)");

    assertThat(db.query(KEYS)).isEqualTo(keys);
  }

  @Test
  void takesMoreRowsThanABatchWithoutAKeyAndWithParentsAmongThem() {
    db.execute(
        "create table keyless as select n / 3 n from generate_series(1, 10100) n",
        "create table tree (id int primary key, up int references tree on delete cascade)",
        "insert into tree select n, nullif(n / 2, 0) from generate_series(1, 10100) n",
        "create index on tree (up)");

    undo("update keyless set n = n + 1", "delete from tree");
  }

  @Test
  void aRefusalNamesTheOneRowOfMany() throws Exception {
    db.execute(
        "create table t (id int primary key, n int unique)",
        "insert into t select n, n from generate_series(1, 300) n");
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      Changes changes = watcher.capture(() -> db.execute("update t set n = -n")).byAnyone();

      db.execute("update t set n = 0 where id = 123");
      assertThatThrownBy(() -> watcher.undo(changes))
          .hasMessageContaining("No. 123, public.t id=123: the row has changed since");

      db.execute("update t set n = -123 where id = 123", "insert into t values (0, 77)");
      assertThatThrownBy(() -> watcher.undo(changes))
          .hasMessageContainingAll("No. 77, public.t id=77", "another row is in its place");
      assertThat(db.query("select count(*) from t where n < 0")).containsExactly("300");
    }
  }

  @Test
  void twoChangesOfOneRowWithAnothersBetweenThemAreRefused() {
    db.execute("create table t (id int primary key, n int)", "insert into t values (1, 0)");
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      String mine = "set application_name = 'mine'; update t set n = 1";
      Changes changes =
          watcher.capture(
              () -> db.execute(mine, "set application_name = 'other'; update t set n = 0", mine));

      assertThatThrownBy(() -> watcher.undo(changes.byApp("mine")))
          .hasMessageContaining("changed since");
    }
  }

  /** Makes changes, takes them back, and returns what the undo wrote. */
  private Changes undo(String... statements) {
    Map<String, List<String>> before = db.dump();
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      Changes changes = watcher.capture(() -> db.execute(statements)).byAnyone();
      List<String> definitions = db.definitions();

      Changes undo = watcher.capture(() -> watcher.undo(changes));

      assertThat(db.dump().equals(before)).as("the rows are as before").isTrue();
      assertThat(db.definitions()).isEqualTo(definitions);
      return undo;
    }
  }
}
