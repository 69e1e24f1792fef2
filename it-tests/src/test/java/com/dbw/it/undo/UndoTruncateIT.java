package com.dbw.it.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.contract.Subject;
import com.dbw.feed.View;
import java.io.OutputStream;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("contract")
class UndoTruncateIT extends MarkedDatabaseTest {
  private static final String KEPT =
      "select (select count(*) from dbw.dbw_truncation) + (select count(*) from dbw.dbw_truncated_rows)";

  @Test
  void bringsBackRowsAndIdentitiesFromOneOperationPerTable() {
    db.execute(
        "create table p (id int generated always as identity primary key, at timestamptz, f float8, v text)",
        "create table c (id serial, p int references p on delete cascade)",
        "insert into p (at, f, v) select now(), 1.0 / n, repeat('\"\\', 300) from generate_series(1, 1500) n",
        "insert into c (p) values (1), (null)");
    mark("m");
    Map<String, List<String>> before = state();
    db.execute(
        "set timezone = 'Asia/Tokyo'; set extra_float_digits = -3; truncate p restart identity cascade; reset all");
    assertThat(history()).containsExactly("truncate p", "truncate c");

    assertThat(undo()).isEqualTo(2);

    assertThat(state().equals(before)).as("rows and sequences are as before").isTrue();
    deleteHistory();
    assertThat(db.query(KEPT)).containsExactly("0");
  }

  @Test
  void coversPartitionsAndInheritanceInAnyOrder() {
    db.execute(
        "create table t (id int, v text) partition by list (id)",
        "create table t1 (v text, id int); alter table t attach partition t1 for values in (1)",
        "create table t2 partition of t for values in (2, 3) partition by list (id)",
        "create table t22 partition of t2 default",
        "insert into t values (1, 'a'), (2, 'b'), (3, null)",
        "create table base (id int); create table heir (more text) inherits (base)",
        "insert into base values (1); insert into heir values (2, 'x')");
    mark("m");
    Map<String, List<String>> before = db.dump();

    for (String tables : List.of("t", "t1", "t22, t1, t", "t, t2", "t2", "base", "only base")) {
      db.execute("truncate " + tables);
      undo();
      assertThat(db.dump()).as(tables).isEqualTo(before);
    }
    db.execute("do $$ begin truncate t1; insert into t values (1, 'z'); truncate t; end $$");
    undo();
    assertThat(db.dump()).isEqualTo(before);
  }

  /** One query for all partitions takes long to plan, and no deadline can interrupt that. */
  @Test
  void readsManyPartitionsOneByOne() {
    db.execute(
        "create table t (id int) partition by list (id)",
        "do $$ begin for n in 1 .. 500 loop"
            + " execute format('create table t%1$s partition of t for values in (%1$s)', n);"
            + " end loop; end $$",
        "insert into t select generate_series(1, 500)");
    mark("m");
    // The small stack stands in for the clock: it is too small for such a query.
    db.executeAsSuperuser("set max_stack_depth = 100; truncate t");

    undo();

    assertThat(db.query("select count(distinct id) from t")).containsExactly("500");
  }

  @Test
  void theTruncateOfAPartitionDoesNotWaitForItsRoot() throws Exception {
    assumeTrue(db.server().major() > 13, "PostgreSQL 13 itself locks the root");
    db.execute(
        "create table t (id int) partition by list (id)",
        "create table t1 partition of t for values in (1)",
        "insert into t values (1)");
    mark("m");

    try (Connection migration = db.connect()) {
      Subject.execute(migration, "begin", "create table t2 partition of t for values in (2)");
      db.execute("set statement_timeout = '20s'", "truncate t1");
    }

    undo();
    assertThat(db.query("table t")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set transaction isolation level repeatable read",
        "alter table t enable row level security, force row level security",
        "revoke select on t from current_user",
        "delete from t; insert into t select repeat(n::text, 23000000) from generate_series(1, 3) n",
        "create function f() returns trigger language plpgsql as 'begin insert into t values (2); return null; end';"
            + " create trigger z before truncate on t execute function f()",
        "alter table dbw.dbw_truncated_rows add check (false)"
      })
  void theTruncateGoesOnWhereTheRowsCannotBeKept(String obstacle) {
    db.execute("create table t (v text)", "insert into t values ('a')");
    mark("m");
    db.execute("begin; " + obstacle + "; truncate t; commit");

    assertThatThrownBy(() -> undo(new Selection.Latest(1)))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContaining("the rows that a TRUNCATE removed are not known");
    assertThat(db.query("select pg_relation_size('t')")).containsExactly("0");
  }

  @Test
  void aMaskedValueStaysMasked() {
    db.execute("create table t (id int, secret text)", "insert into t values (1, 'hunter2')");
    mark("m");
    db.execute("truncate t");

    try (Session session = session().view(View.ALL.withMasked("secret")).connect();
        Undo undo = session.undo(new Selection.LastTransaction())) {
      assertThat(undo.outline().toString()).contains("secret=***").doesNotContain("hunter2");
      assertThatThrownBy(() -> undo.printScript(OutputStream.nullOutputStream()))
          .hasMessageContaining("masked column public.t.secret");
      undo.apply(done -> {});
    }

    assertThat(db.query("table t")).containsExactly("1|hunter2");
  }
}
