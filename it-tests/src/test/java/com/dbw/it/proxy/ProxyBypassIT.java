package com.dbw.it.proxy;

import static com.dbw.contract.Contract.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Column;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.proxy.ProxySubject.Engine;
import com.dbw.jdbc.JdbcWatcher;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PgArray;

/** The ways by which a write, a commit or a cancel could get around the proxy. */
class ProxyBypassIT extends ItemsTest {

  @ParameterizedTest
  @EnumSource
  void aResultLeadsBackToTheProxy(Engine engine) throws Exception {
    items(engine);
    Tap tap = db.watch();

    try (Connection connection = db.connect();
        Statement plain = connection.createStatement();
        PreparedStatement prepared = connection.prepareStatement("select 1")) {
      connection.setAutoCommit(false);
      plain.execute(insert(1));
      prepared.executeQuery().getStatement().getConnection().rollback();
      plain.executeQuery("select 1").getStatement().execute(insert(2));
      assertThat(plain.getGeneratedKeys().getStatement()).isSameAs(plain);
      plain.execute("select 1");
      assertThat(plain.getResultSet()).isSameAs(plain.getResultSet());
      plain.getResultSet().getStatement().getConnection().commit();
    }

    assertThat(briefs(tap)).containsExactly("insert item 2|NULL|NULL");
    assertThat(tap.notices()).isEmpty();
  }

  @Test
  void soDoesAResultOfMetadata() throws Exception {
    items(Engine.POSTGRES);
    Tap tap = db.watch();

    try (Connection connection = db.connect()) {
      connection.getMetaData().getTableTypes().getStatement().execute(insert(1));
    }

    assertThat(briefs(tap)).containsExactly("insert item 1|NULL|NULL");
  }

  @Test
  void showsNothingThatWasRolledBackThroughACursorsStatement() throws Exception {
    items(Engine.POSTGRES);
    Tap tap = db.watch();

    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      Subject.execute(connection, insert(1), "declare c cursor for select 1");
      ResultSet outer = statement.executeQuery("select 'c'::refcursor");
      outer.next();
      ((ResultSet) outer.getObject(1)).getStatement().getConnection().rollback();
      connection.commit();
    }

    assertThat(tap.operations()).isEmpty();
    assertThat(tap.notices()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void saysOnceThatTheDriversConnectionIsOutAndShowsNothingThatItRolledBack(Engine engine)
      throws Exception {
    items(engine);
    Tap tap = db.watch();
    Class<? extends Connection> type =
        engine == Engine.H2 ? JdbcConnection.class : BaseConnection.class;

    try (Connection connection = db.connect()) {
      connection.setAutoCommit(false);
      Subject.execute(connection, insert(1));
      connection.unwrap(type).rollback();
      Subject.execute(connection.unwrap(type), insert(2));
      Subject.execute(connection, insert(3));
      connection.commit();
    }

    assertThat(briefs(tap)).containsExactly("insert item 3|NULL|NULL");
    assertThat(tap.gaps()).hasSize(2);
    assertThat(tap.gaps().get(0)).contains("unwrap");
    assertThat(tap.gaps().get(1)).contains("A transaction's changes are not shown");
  }

  @ParameterizedTest
  @EnumSource
  void saysWhenATransactionOutlivesTheClose(Engine engine) throws Exception {
    items(engine);
    Tap tap = new Tap();
    JdbcWatcher watcher = JdbcWatcher.builder().listener(tap).build();

    try (Connection ended = watcher.wrap(db.direct())) {
      ended.setAutoCommit(false);
      Subject.execute(ended, insert(1));
    }
    assertThat(tap.notices()).isEmpty();
    try (Connection real = db.direct()) {
      real.setAutoCommit(false);
      // As a transaction manager's handle does.
      Connection handle =
          (Connection)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {Connection.class},
                  (self, method, arguments) ->
                      method.getName().equals("close") ? null : method.invoke(real, arguments));
      try (Connection connection = watcher.wrap(handle)) {
        Subject.execute(connection, insert(2));
      }
      real.commit();
    }

    assertThat(tap.gaps()).singleElement().asString().contains("outlived");
  }

  @Test
  void anArraysResultLeadsBackToTheProxyAndTheArrayStaysTheDrivers() throws Exception {
    items(Engine.POSTGRES);
    Tap tap = db.watch();
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      ResultSet result = statement.executeQuery("select array[1, 2] as numbers");
      result.next();
      List<Array> arrays =
          List.of(
              result.getArray(1),
              result.getArray("numbers"),
              (Array) result.getObject(1),
              result.getObject(1, Array.class),
              connection.createArrayOf("int4", new Integer[] {1, 2}));
      for (int i = 0; i < arrays.size(); i++) {
        assertThat(arrays.get(i)).isExactlyInstanceOf(PgArray.class);
        assertThat((Object[]) arrays.get(i).getArray()).containsExactly(1, 2);
        arrays.get(i).getResultSet().getStatement().execute(insert(i));
      }
    }

    assertThat(tap.operations()).hasSize(5);
    assertThat(tap.notices()).isEmpty();
  }

  @Test
  void aTablesNameCoversItsPartitionsAndTheTablesThatInheritFromIt() throws Exception {
    items(
        Engine.POSTGRES,
        "create table child (extra int) inherits (item); create table grandchild () inherits (child)",
        "create table t (id int) partition by list (id)",
        "create table t0 partition of t for values in (0); create table t1 partition of t default");
    Tap tap = db.watch(builder -> builder.tables("item", "t", "~t1").mask("item.name"));

    try (Connection connection = db.connect();
        PreparedStatement prepared =
            connection.prepareStatement("insert into child values (?, 'hush', 2, 3)")) {
      prepared.setInt(1, 1);
      prepared.execute();
      Subject.execute(
          connection,
          "insert into grandchild (id) values (2)",
          "update grandchild set extra = 4",
          "insert into t0 values (0)",
          "insert into t1 values (1)");
    }

    assertThat(briefs(tap))
        .containsExactly(
            "insert child 1|MASKED|2|3",
            "insert grandchild 2|MASKED|NULL|NULL",
            "update grandchild 2|MASKED|NULL|NULL -> 2|MASKED|NULL|4",
            "insert t 0");
    assertThat(tap.notices()).isEmpty();
  }

  @Test
  void showsAParentsOwnRowsAndSaysWhenAWriteReachesAChilds() throws Exception {
    items(
        Engine.POSTGRES,
        "create table child (extra int) inherits (item); insert into child (id) values (2)");
    Tap tap = db.watch(builder -> builder.tables("item"));

    db.execute(insert(1), "update item set amount = 5 where id = 1");
    assertThat(tap.notices()).isEmpty();
    db.execute("update item set amount = 6", "delete from item", "truncate item");

    assertThat(briefs(tap))
        .containsExactly("insert item 1|NULL|NULL", "update item 1|NULL|NULL -> 1|NULL|5");
    assertThat(tap.gaps()).hasSize(3).allMatch(gap -> gap.contains("inherit"));
  }

  @Test
  void saysWhenAnotherNameLeadsToAWatchedTable() throws Exception {
    items(
        Engine.POSTGRES,
        "create view shown as select * from item",
        "create view outermost as select * from shown",
        "create table t (id int) partition by list (id)",
        "create table t0 partition of t for values in (0)",
        "create table t1 partition of t for values in (1)",
        "create table u (id int) partition by list (id)",
        "create table u0 partition of u default",
        "create table u1 partition of u for values in (9)",
        "create table other (id int)");
    Tap tap = db.watch(builder -> builder.tables("item", "t", "u0", "~t1", "~u1"));
    List<String> statements =
        List.of(
            "insert into outermost (id) values (1)",
            "with gone as (delete from t0 returning id) select count(*) from gone",
            "insert into other values (1); insert into t0 values (0)",
            "create view fresh as select * from item; delete from fresh",
            "insert into u values (1)");

    db.execute("insert into other values (1)", "insert into t1 values (1)");
    assertThat(tap.notices()).isEmpty();
    db.execute(statements.toArray(String[]::new));
    try (Connection connection = db.connect();
        Statement batch = connection.createStatement();
        PreparedStatement prepared = connection.prepareStatement("delete from shown")) {
      batch.addBatch("truncate t0");
      batch.executeBatch();
      connection.setAutoCommit(false);
      prepared.execute();
      connection.rollback();
      prepared.execute();
      connection.commit();
    }

    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).hasSize(statements.size() + 2);
    assertThat(tap.gaps().get(0)).contains("outermost", "public.item");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void seesATableThatTheApplicationAttachesAfterItsFirstWrite(boolean autoCommit) throws Exception {
    items(
        Engine.POSTGRES,
        "create table t (id int) partition by list (id)",
        "create table staged (id int)");
    Tap tap = db.watch(builder -> builder.tables("t"));
    db.execute("insert into staged values (1)");

    try (Connection connection = db.connect();
        PreparedStatement older = connection.prepareStatement("delete from staged where id = 1")) {
      connection.setAutoCommit(autoCommit);
      older.execute();
      Subject.execute(
          connection,
          "alter table t attach partition staged default",
          "insert into staged values (2)");
      older.execute();
      connection.setAutoCommit(true);
    }
    db.execute("insert into staged values (3)");

    assertThat(briefs(tap)).containsExactly("insert t 2", "insert t 3");
    assertThat(tap.gaps()).singleElement().asString().contains("since it was prepared");
  }

  @Test
  void seesATableThatAnotherClientAttachesAndSaysWhatItMayHaveMissed() throws Exception {
    items(
        Engine.POSTGRES,
        "create table t (id int) partition by list (id)",
        "create table staged (id int)");
    Tap tap = db.watch(builder -> builder.tables("t"));
    try (Connection connection = db.connect();
        Connection other = db.direct()) {
      Subject.execute(connection, "insert into staged values (0)");
      Subject.execute(other, "alter table t attach partition staged default");

      tap.until(
          "a captured write",
          () -> {
            Subject.execute(connection, "insert into staged values (1)");
            return !tap.operations().isEmpty();
          });
    }

    boolean hasMissed = db.rows("t").size() > 1 + tap.operations().size();
    assertThat(tap.gaps()).hasSize(hasMissed ? 1 : 0);
  }

  @Test
  void doesNotLookAnUnwatchedNameUpForEachWrite() throws Exception {
    items(Engine.POSTGRES, "create table other (id int)");
    db.watch(builder -> builder.tables("item"));
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (int i = 0; i < 200; i++) {
        statement.execute("insert into other values (1)");
      }

      ResultSet scans =
          statement.executeQuery(
              "select pg_stat_get_xact_numscans('pg_class_relname_nsp_index'::regclass) + pg_stat_get_xact_numscans('pg_class'::regclass)");
      scans.next();
      assertThat(scans.getInt(1)).isLessThan(200);
    }
  }

  @Test
  void aColumnsIdIsItsAttnum() throws Exception {
    items(Engine.POSTGRES, "alter table item drop name");
    Tap tap = db.watch();

    db.execute(insert(1));

    assertThat(tap.operations().get(0).table().columns()).map(Column::id).containsExactly(1, 3);
  }

  @Test
  void aCancelFromOutsideStopsTheWriteAndFailsItsTransaction() throws Exception {
    items(Engine.POSTGRES, insert(1));
    Tap tap = db.watch();
    String waiters =
        "pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";

    try (Connection holder = db.direct();
        Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      holder.setAutoCommit(false);
      connection.setAutoCommit(false);
      Subject.execute(holder, "update item set amount = 1");
      statement.execute("set statement_timeout = '10min'");
      FutureTask<?> write = new FutureTask<>(() -> statement.execute("update item set amount = 2"));
      new Thread(write).start();
      tap.until("a statement that waits", () -> !db.rows(waiters).isEmpty());
      db.execute("select pg_cancel_backend(pid) from " + waiters);
      holder.rollback();

      assertThatThrownBy(write::get).hasMessageContaining("canceling statement");
      assertThatThrownBy(() -> statement.execute("select 1")).hasMessageContaining("aborted");
    }
    assertThat(tap.notices()).isEmpty();
  }

  @Test
  void aStatementTimeoutInDbwsOwnReadDoesNotFailTheWrite() throws Exception {
    items(
        Engine.POSTGRES,
        insert(1),
        "create sequence s",
        "create view slow_once as select pg_sleep(case nextval('s') when 1 then 60 else 0 end)::text as t");
    Tap tap = db.watch();

    db.execute(
        "set statement_timeout = 1000",
        "update item set amount = 2 where (select t from slow_once) = ''");

    assertThat(db.rows("item")).containsExactly("1|NULL|2");
    assertThat(tap.gaps()).singleElement().asString().contains("57014");
  }
}
