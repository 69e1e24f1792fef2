package com.dbw.it.proxy;

import static com.dbw.contract.Contract.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Operation;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.proxy.ProxySubject.Engine;
import com.dbw.jdbc.Execution;
import com.dbw.jdbc.JdbcWatcher;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.h2.api.Trigger;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the proxy follows, and where it says that it cannot. */
class ProxyIT extends ItemsTest {

  @ParameterizedTest
  @EnumSource
  void followsARowThroughABatch(Engine engine) throws Exception {
    items(engine, "insert into item values (1, 'a', 0), (2, 'b', 0)");
    Tap tap = db.watch();

    batch("update item set amount = amount + 1 where id = ?", 1, 2, 1);
    batch("update item set id = id + 10 where id = ?", 1, 2);
    db.execute("update item set id = id * 2");
    batch("delete from item where id >= ?", 24, 0);

    assertThat(briefs(tap))
        .containsExactly(
            "update item 1|a|0 -> 1|a|1",
            "update item 2|b|0 -> 2|b|1",
            "update item 1|a|1 -> 1|a|2",
            "update item 1|a|2 -> 11|a|2",
            "update item 2|b|1 -> 12|b|1",
            "update item 11|a|2 -> 22|a|2",
            "update item 12|b|1 -> 24|b|1",
            "delete item 24|b|1",
            "delete item 22|a|2");
    assertThat(tap.notices()).isEmpty();
  }

  @Test
  void doesNotTrustOldRowsThatATriggerHasChangedWithinABatch() throws Exception {
    items(
        Engine.POSTGRES,
        "insert into item values (1, 'a', 0), (2, 'b', 0)",
        "create function f() returns trigger language plpgsql as $$ begin update item set name = 'x' where id = 2; return null; end $$",
        "create trigger t after update of amount on item for each row when (new.id = 1) execute function f()");
    Tap tap = db.watch();

    batch("update item set amount = 1 where id = ?", 1, 2);

    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).singleElement().asString().contains("a trigger or cascade");
  }

  /** Renames row 2 when row 1 changes. */
  public static final class Renaming implements Trigger {
    @Override
    public void fire(Connection connection, Object[] before, Object[] after) throws SQLException {
      if (before[0].equals(1)) {
        Subject.execute(connection, "update item set name = 'x' where id = 2");
      }
    }
  }

  @Test
  void doesNotTrustOldRowsThatAnH2TriggerHasChangedWithinABatch() throws Exception {
    items(Engine.H2, "insert into item values (1, 'a', 0), (2, 'b', 0)");
    Tap tap = db.watch();

    db.execute(
        "create trigger t after update on item for each row call '"
            + Renaming.class.getName()
            + "'");
    batch("update item set amount = 1 where id = ?", 1, 2);

    assertThat(db.rows("item")).contains("2|x|1");
    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).singleElement().asString().contains("a trigger or cascade");
  }

  @Test
  void doubtsABatchOnH2OnlyIfACascadeLeadsBackToItsTable() throws Exception {
    items(
        Engine.H2,
        "create table part (id int primary key, item int references item on delete cascade)",
        "insert into item values (1, 'a', null), (2, 'b', 1), (3, 'c', null), (4, 'd', null)",
        "insert into part values (1, 1)");
    Tap tap = db.watch();

    batch("delete from item where id = ?", 3, 4);
    db.execute("alter table item add foreign key (amount) references part on delete set null");
    batch("delete from item where id = ?", 1, 2);

    assertThat(briefs(tap)).containsExactly("delete item 3|c|NULL", "delete item 4|d|NULL");
    assertThat(tap.gaps()).singleElement().asString().contains("a trigger or cascade");
  }

  @Test
  void describesAnH2TableAgainOnlyAfterDdl() throws Exception {
    items(
        Engine.H2,
        "create table t (a int not null)",
        "create schema s",
        "create table s.t (b int)",
        "set query_statistics true");
    Tap tap = db.watch();

    try (Connection connection = db.connect();
        Connection other = db.direct()) {
      Subject.execute(connection, "insert into t values (1)", "insert into t values (2)");
      assertThat(
              db.rows(
                  "(select execution_count from information_schema.query_statistics where sql_statement = 'SELECT * FROM t WHERE FALSE')"))
          .containsExactly("1");
      int id = 3;
      for (String ddl :
          List.of(
              "add primary key (a)", "alter a rename to c", "alter c bigint", "drop primary key")) {
        Subject.execute(other, "alter table t " + ddl);
        Subject.execute(connection, "insert into t values (" + id++ + ")");
      }
      connection.setSchema("S");
      Subject.execute(connection, "insert into t values (7)");
    }

    assertThat(tap.operations())
        .extracting(Operation::table)
        .extracting(
            table ->
                "%s %s %s %s"
                    .formatted(
                        table.name(),
                        table.columnNames(),
                        table.columns().get(0).type(),
                        table.key()))
        .containsExactly(
            "PUBLIC.T [A] INTEGER []",
            "PUBLIC.T [A] INTEGER []",
            "PUBLIC.T [A] INTEGER [0]",
            "PUBLIC.T [C] INTEGER [0]",
            "PUBLIC.T [C] BIGINT [0]",
            "PUBLIC.T [C] BIGINT []",
            "S.T [B] INTEGER []");
  }

  @Test
  void givesANoticeForAnInsertingMergeOnAnH2Server() throws Exception {
    Server server = Server.createTcpServer("-tcpPort", "0", "-ifNotExists").start();
    Tap tap = new Tap();
    try (Connection real =
        DriverManager.getConnection(
            "jdbc:h2:tcp://localhost:" + server.getPort() + "/mem:served")) {
      Subject.execute(
          JdbcWatcher.builder().listener(tap).build().wrap(real),
          "create table t (id int primary key)",
          "merge into t values (1)",
          "alter table t add n int",
          "merge into t values (1, 2)");
    } finally {
      server.stop();
    }

    assertThat(briefs(tap)).containsExactly("update t 1|NULL -> 1|2");
    assertThat(tap.gaps()).singleElement().asString().contains("only an embedded H2");
  }

  @Test
  void leavesWritesToASqlAsciiDatabaseUntouched() throws Exception {
    db = new ProxySubject(Engine.POSTGRES);
    db.postgres
        .server()
        .execute(
            "drop database " + db.postgres.name(),
            "create database %s owner %s template template0 encoding 'SQL_ASCII' locale 'C'"
                .formatted(db.postgres.name(), db.postgres.owner()));
    db.execute("create table t (s text)");
    Tap tap = db.watch();

    // The server would refuse to send this byte back, and so fail the write.
    db.execute("insert into t values (convert_from('\\xff', 'SQL_ASCII'))");

    assertThat(db.postgres.query("select ascii(s) from t")).containsExactly("255");
    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).singleElement().asString().contains("SQL_ASCII");
  }

  @Test
  void aTimeoutThatPassedWhileReadingAheadIsNotGrantedAgain() throws Exception {
    items(Engine.POSTGRES, insert(1));
    Tap tap = new Tap();
    List<Object> timeouts = new ArrayList<>();

    try (Connection holder = db.direct();
        Connection real = db.direct();
        PreparedStatement own = real.prepareStatement("update item set amount = 2")) {
      PreparedStatement spied =
          (PreparedStatement)
              Proxy.newProxyInstance(
                  ProxyIT.class.getClassLoader(),
                  new Class<?>[] {PreparedStatement.class},
                  (self, method, arguments) -> {
                    if (method.getName().equals("executeUpdate")) {
                      timeouts.add(own.getQueryTimeout());
                      holder.rollback();
                    }
                    return method.invoke(own, arguments);
                  });
      Connection spying =
          (Connection)
              Proxy.newProxyInstance(
                  ProxyIT.class.getClassLoader(),
                  new Class<?>[] {Connection.class},
                  (self, method, arguments) ->
                      arguments != null && "update item set amount = 2".equals(arguments[0])
                          ? spied
                          : method.invoke(real, arguments));
      holder.setAutoCommit(false);
      Subject.execute(holder, "update item set amount = 1");
      PreparedStatement update =
          JdbcWatcher.builder()
              .listener(tap)
              .build()
              .wrap(spying)
              .prepareStatement("update item set amount = 2");
      update.setQueryTimeout(2);

      assertThat(update.executeUpdate()).isOne();
      assertThat(update.getQueryTimeout()).isEqualTo(2);
    }
    assertThat(timeouts).containsExactly(1);
    assertThat(tap.gaps()).singleElement().asString().contains("57014");
  }

  @Test
  void followsMergesOnH2() throws Exception {
    items(Engine.H2, "insert into item values (1, 'a', 0)");
    Tap tap = db.watch();

    batch("merge into item values (?, 'b', 1)", 1, 2);
    db.execute(
        "update item set name = 'c' where id = 2",
        "merge into item (id, name) key (name) values (7, 'c'), (8, 'd')",
        "merge into item t using (values (1), (9)) s (id) on t.id = s.id when matched then update set amount = 5 when not matched then insert (id) values (s.id)");

    assertThat(tap.notices()).isEmpty();
    assertThat(briefs(tap))
        .containsExactly(
            "update item 1|a|0 -> 1|b|1",
            "insert item 2|b|1",
            "update item 2|b|1 -> 2|c|1",
            "update item 2|c|1 -> 7|c|1",
            "insert item 8|d|NULL",
            "update item 1|b|1 -> 1|b|5",
            "insert item 9|NULL|NULL");
  }

  @Test
  void doesNotTakeAMergeOfAKeyInAnotherCaseForAnInsert() throws Exception {
    items(
        Engine.H2,
        "create table tag (name varchar_ignorecase primary key)",
        "insert into tag values ('a')");
    Tap tap = db.watch();

    db.execute("merge into tag values ('A')");

    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).singleElement().asString().contains("look alike");
  }

  @Test
  void doesNotTakeAMergeThatLostARaceToAnOutsiderForAnInsert() throws Exception {
    items(Engine.H2);
    Tap tap = db.watch();

    behind(db.direct(), insert(1), "merge into item values (1, 'b', 2)", tap);

    assertThat(db.rows("item")).containsExactly("1|b|2");
    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).singleElement().asString().contains("meanwhile");
  }

  @Test
  void doesNotTakeAMergeThatLostARaceForAnInsert() throws Exception {
    items(Engine.H2);
    Tap tap = db.watch();

    behind(insert(1), "merge into item values (1, 'b', 2)", tap);

    assertThat(briefs(tap)).containsExactly("insert item 1|NULL|NULL");
    assertThat(tap.gaps()).singleElement().asString().contains("meanwhile");
  }

  @ParameterizedTest
  @EnumSource
  void showsWhatStandsAfterADeadlock(Engine engine) throws Exception {
    items(engine, "insert into item values (1, 'a', 0), (2, 'b', 0)");
    Tap tap = db.watch();

    try (Connection one = db.connect();
        Connection two = db.connect()) {
      one.setAutoCommit(false);
      two.setAutoCommit(false);
      Subject.execute(one, "update item set amount = 1 where id = 1");
      Subject.execute(two, "update item set amount = 2 where id = 2");
      FutureTask<?> first =
          blocked(() -> commits(one, "update item set amount = 1 where id = 2"), tap);
      boolean secondWon = commits(two, "update item set amount = 2 where id = 1");

      assertThat(first.get()).isEqualTo(!secondWon);
    }
    // The winner's second write is a notice if dbw's own read was the one to be turned away.
    assertThat(tap.operations().size() + tap.gaps().size()).isEqualTo(2);
    assertThat(db.rows("item"))
        .containsAll(tap.operations().stream().map(each -> Tap.text(each.after())).toList());
  }

  /** Commits even after a failure, as a careless application would. */
  private static boolean commits(Connection connection, String sql) throws SQLException {
    try {
      Subject.execute(connection, sql);
      return true;
    } catch (SQLException e) {
      assertThat(e.getSQLState()).startsWith("40");
      return false;
    } finally {
      connection.commit();
    }
  }

  @Test
  void givesANoticeForEachWriteOnAnUnknownDatabase() throws Exception {
    items(Engine.H2);
    Tap tap = new Tap();

    try (Connection real = db.direct()) {
      DatabaseMetaData renamed =
          answering(DatabaseMetaData.class, real.getMetaData(), "getDatabaseProductName", "Other");
      Connection foreign = answering(Connection.class, real, "getMetaData", renamed);
      Subject.execute(
          JdbcWatcher.builder().listener(tap).build().wrap(foreign), insert(1), "select 1");
    }

    assertThat(db.rows("item")).hasSize(1);
    assertThat(tap.gaps()).singleElement().asString().contains("does not know this database");
  }

  private static <T> T answering(Class<T> type, T target, String name, Object answer) {
    return type.cast(
        Proxy.newProxyInstance(
            ProxyIT.class.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) ->
                method.getName().equals(name) ? answer : method.invoke(target, arguments)));
  }

  @Test
  void givesH2sValuesInCanonicalText() throws Exception {
    items(
        Engine.H2,
        "create table t (b boolean, z timestamp with time zone, raw blob, d date, n numeric(5, 2), j json, c clob)");
    Tap tap = db.watch();

    db.execute(
        "insert into t values (true, '2020-01-01 00:30:00.5+02', X'00ff', '2020-01-02', 1.5, json '[1]', 'x')",
        "insert into t default values");

    assertThat(briefs(tap))
        .containsExactly(
            "insert t t|2019-12-31 22:30:00.5+00|\\x00ff|2020-01-02|1.50|[1]|x",
            "insert t NULL|NULL|NULL|NULL|NULL|NULL|NULL");
  }

  @Test
  void knowsThatDdlCommitsOnH2() throws Exception {
    items(Engine.H2);
    Tap tap = db.watch();

    try (Connection connection = db.connect()) {
      connection.setAutoCommit(false);
      Subject.execute(connection, insert(1), "create table other (n int)", insert(2), "set @n = 1");
      connection.rollback();
    }

    assertThat(briefs(tap)).containsExactly("insert item 1|NULL|NULL");
    assertThat(db.rows("item")).containsExactly("1|NULL|NULL");
  }

  @Test
  void knowsThatTruncatingAnUnwatchedTableCommitsOnH2() throws Exception {
    items(Engine.H2, "create table other (n int)");
    Tap tap = db.watch(builder -> builder.tables("item"));

    db.execute("begin", insert(1), "truncate table other", "rollback");

    assertThat(db.rows("item")).containsExactly("1|NULL|NULL");
    assertThat(briefs(tap)).containsExactly("insert item 1|NULL|NULL");
  }

  @Test
  void needsADeclaredKeyWhereH2sRowsAreAlike() throws Exception {
    items(Engine.H2, "create table note (a int, b int)", "insert into note values (1, 1), (2, 2)");
    String shift = "update note set a = a + 1, b = b";

    Tap keyless = db.watch();
    db.execute(shift);
    Tap keyed = db.watch(builder -> builder.key("note", "b"));
    db.execute("update note set a = a + 1 where b in (select x from system_range(2, 2))");

    assertThat(keyless.operations()).isEmpty();
    assertThat(keyless.gaps()).singleElement().asString().contains("no unchanged key");
    assertThat(briefs(keyed)).containsExactly("update note 3|2 -> 4|2");
    assertThat(keyed.operations().get(0).key()).containsOnlyKeys("B");
  }

  @ParameterizedTest
  @EnumSource
  void followsAnotherConnectionsDdl(Engine engine) throws Exception {
    items(engine, insert(1));
    Tap tap = db.watch();

    try (Connection connection = db.connect();
        Connection other = db.direct();
        PreparedStatement update = connection.prepareStatement("update item set amount = ?")) {
      for (int i = 0; i < 8; i++) {
        update.setInt(1, i);
        if (i == 7) {
          Subject.execute(
              other,
              "alter table item drop column name",
              "alter table item add extra boolean default true");
        }
        update.executeUpdate();
      }
    }

    assertThat(briefs(tap)).hasSize(8).endsWith("update item 1|6|t -> 1|7|t");
    assertThat(tap.operations().get(7).after().get("extra").asBoolean()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void readsTheOldRowUnderLock(Engine engine) throws Exception {
    items(engine, "insert into item values (1, 'a', 0)");
    Tap tap = db.watch();

    behind("update item set amount = 5", "update item set amount = amount + 1", tap);

    assertThat(briefs(tap))
        .containsExactly("update item 1|a|0 -> 1|a|5", "update item 1|a|5 -> 1|a|6");
  }

  @Test
  void doesNotTakeAnUpsertThatLostARaceForAnInsert() throws Exception {
    items(Engine.POSTGRES);
    Tap tap = db.watch();

    behind(insert(1), insert(1) + " on conflict (id) do update set amount = 1", tap);

    assertThat(briefs(tap)).containsExactly("insert item 1|NULL|NULL");
    assertThat(tap.gaps()).singleElement().asString().contains("added meanwhile");
  }

  @Test
  void aCancelReachesAWriteThatWaitsForItsRows() throws Exception {
    items(Engine.POSTGRES, insert(1));
    Tap tap = db.watch();

    try (Connection holder = db.direct();
        Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      holder.setAutoCommit(false);
      Subject.execute(holder, "update item set amount = 1");
      FutureTask<?> waiting = blocked(() -> statement.execute("update item set amount = 2"), tap);
      statement.cancel();

      assertThatThrownBy(waiting::get).hasMessageContaining("canceling statement");
      holder.rollback();
      statement.execute("update item set amount = 3");
    }
    assertThat(briefs(tap)).containsExactly("update item 1|NULL|NULL -> 1|NULL|3");
  }

  @Test
  void saysWhatItCannotFollow() throws Exception {
    items(
        Engine.POSTGRES,
        "create view shown as select * from item",
        "create table wide (body text)");
    Tap tap = db.watch(builder -> builder.rowLimit(5));
    List<String> statements =
        List.of(
            "with gone as (delete from item returning id) select count(*) from gone",
            "do $$ begin insert into item (id) values (1); end $$",
            "select 1; " + insert(2),
            "insert into shown (id) values (3)",
            "insert into item (id) select generate_series(10, 20)",
            "update item set amount = 1",
            "delete from item",
            "insert into wide select string_agg(md5(g::text), '') from generate_series(1, 99999) g",
            "insert into wide values ((select string_agg(md5(g::text), '') from generate_series(1, 99999) g))",
            "truncate item, wide");

    db.execute(statements.toArray(String[]::new));

    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).hasSameSizeAs(statements);
    assertThat(tap.gaps().get(8)).contains("more than 2 MiB");
  }

  @Test
  void saysWhenAScriptMayHaveRolledBack() throws Exception {
    items(Engine.POSTGRES);
    Tap tap = db.watch();

    db.execute("begin", insert(1), "rollback; begin", "commit");

    assertThat(tap.operations()).isEmpty();
    assertThat(tap.gaps()).first().asString().contains("A transaction's changes are not shown");
  }

  @Test
  void showsAPartitionUnderItsRootAndItsMasks() throws Exception {
    items(
        Engine.POSTGRES,
        "create table t (id int primary key, pin text) partition by hash (id)",
        "create table t0 partition of t for values with (modulus 1, remainder 0)");
    Tap tap = db.watch(builder -> builder.mask("t.pin"));

    db.execute("insert into t0 values (1, 'x')", "update t set id = 2");
    batch("update t set pin = pin where id = ?", 2, 3);
    db.execute("delete from t");

    assertThat(briefs(tap))
        .containsExactly(
            "insert t 1|MASKED",
            "update t 1|MASKED -> 2|MASKED",
            "update t 2|MASKED -> 2|MASKED",
            "delete t 2|MASKED");
  }

  @ParameterizedTest
  @EnumSource
  void watchesOnlyTheChosenTables(Engine engine) throws Exception {
    items(
        engine,
        "create schema billing",
        "create table billing.item (n int)",
        "create table note (n int)");
    Tap tap = db.watch(builder -> builder.tables("billing.*", "note", "~public.note"));

    db.execute(
        insert(1),
        "insert into note values (2)",
        "insert into billing.item values (3)",
        engine == Engine.H2
            ? "set schema billing"
            : "select set_config('search_path', 'billing', false)",
        "delete from item");

    assertThat(briefs(tap)).containsExactly("insert item 3", "delete item 3");
    assertThat(tap.notices()).isEmpty();
  }

  @Test
  void tellsStatementListenersAndSurvivesListenersThatFail() throws Exception {
    items(Engine.H2);
    List<Execution> seen = new ArrayList<>();
    Tap tap =
        db.watch(
            builder ->
                builder
                    .withQueries()
                    .listener(
                        operation -> {
                          throw new AssertionError("expected by the test");
                        })
                    .statementListener(seen::add));

    batch("insert into item (id) values (?)", 1, 2);
    assertThatThrownBy(() -> db.execute("select 1 / 0")).isInstanceOf(SQLException.class);

    assertThat(tap.operations())
        .extracting(Operation::query)
        .containsOnly("insert into item (id) values (?)");
    assertThat(seen)
        .extracting(Execution::sql)
        .containsExactly("insert into item (id) values (?)", "select 1 / 0");
    assertThat(seen).extracting(Execution::sqlState).containsExactly(null, "22012");
    assertThat(seen.get(0).parameters()).containsExactly(Map.of(1, 1), Map.of(1, 2));
    assertThat(seen.get(0).duration()).isPositive();
  }

  @Test
  void aMaskHidesStatementsAndParameters() throws Exception {
    items(Engine.H2);
    List<Execution> seen = new ArrayList<>();
    Tap tap =
        db.watch(builder -> builder.mask("amount").withQueries().statementListener(seen::add));

    batch("insert into item (id, name, amount) values (1, 'x', ?)", 987654321);

    assertThat(List.of(seen, tap.operations()).toString())
        .contains("MASKED")
        .doesNotContain("987654321", "insert into");
  }

  @Test
  void aMaskHoldsWhenItsColumnIsRenamed() throws Exception {
    items(Engine.POSTGRES);
    Tap tap = db.watch(builder -> builder.mask("amount"));

    db.execute(
        "insert into item values (1, 'a', 7)",
        "alter table item rename amount to total",
        "insert into item values (2, 'b', 8)");

    assertThat(briefs(tap)).containsExactly("insert item 1|a|MASKED", "insert item 2|b|MASKED");
  }

  @Test
  void aMisspeltMaskHidesTheColumnThatWasMeant() throws Exception {
    items(Engine.H2);
    Tap tap = db.watch(builder -> builder.mask("amont", "other.nam", "nam*x"));

    db.execute("insert into item values (1, 'a', 7)", "insert into item values (2, 'b', 8)");

    assertThat(briefs(tap)).containsExactly("insert item 1|a|MASKED", "insert item 2|b|MASKED");
    assertThat(tap.notices()).singleElement().asString().contains("'amont'", "ITEM.AMOUNT");
  }

  /** Runs a batch in one transaction, which on H2 it would not be in auto-commit. */
  private void batch(String sql, int... values) throws SQLException {
    try (Connection connection = db.connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      connection.setAutoCommit(false);
      for (int value : values) {
        statement.setInt(1, value);
        statement.addBatch();
      }
      statement.executeBatch();
      connection.commit();
    }
  }

  /** Commits the first statement once the second waits for it. */
  private void behind(String first, String second, Tap tap) throws Exception {
    behind(db.connect(), first, second, tap);
  }

  private void behind(Connection holder, String first, String second, Tap tap) throws Exception {
    try (holder;
        Connection waiter = db.connect();
        Statement statement = waiter.createStatement()) {
      holder.setAutoCommit(false);
      Subject.execute(holder, first);
      FutureTask<?> waiting = blocked(() -> statement.execute(second), tap);
      holder.commit();
      waiting.get();
    }
  }

  private FutureTask<?> blocked(Callable<?> call, Tap tap) {
    FutureTask<?> task = new FutureTask<>(call);
    new Thread(task).start();
    String waiters =
        db.engine == Engine.H2
            ? "information_schema.sessions where blocker_id is not null"
            : "pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
    tap.until("a statement that waits", () -> !db.rows(waiters).isEmpty());
    return task;
  }
}
