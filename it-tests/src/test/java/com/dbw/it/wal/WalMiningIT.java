package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.contract.Subject;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What mining knows, and what it says when it does not. */
class WalMiningIT {
  @AutoClose private static final TestServer SERVER = TestServer.start(Mined.DEFAULTS);

  @AutoClose private final TestDatabase db = SERVER.createDatabase();
  @TempDir private Path dir;

  @Test
  void truncatedRewrittenAndDroppedTablesAreStillRead() {
    long first = Mined.nextId(db);
    db.execute(
        "create table t (id int primary key); create table u (id int)",
        "insert into t values (1)",
        "truncate t",
        "insert into t values (2)",
        "alter table t alter id type text",
        "vacuum full t",
        "delete from t",
        "vacuum t",
        "begin; create table v (id int); insert into v values (3); truncate v; commit",
        "create materialized view m as select 1; create temp table x as select 1; create unlogged table y as select 1",
        "drop table t");

    Mined mined = Mined.online(db, first);

    assertThat(mined.lines())
        .containsExactly(
            "INSERT t null -> {id=1}",
            "TRUNCATE t null -> null",
            "INSERT t null -> {id=2}",
            "DELETE t {id=2} -> null",
            "INSERT v null -> {id=3}",
            "TRUNCATE v null -> null");
    assertThat(mined.operations().get(0).key()).containsOnlyKeys("id");
    assertThat(mined.gaps()).isEmpty();
    assertThat(mined.notices()).singleElement().asString().contains("unlogged: public.y");
  }

  @Test
  void aTruncateIsSeenInTheTransactionWhoseSavepointMadeTheTable() {
    long first = Mined.nextId(db);
    db.execute(
        "begin; savepoint s; create table t (id int); insert into t values (1); release s; truncate t; commit");

    assertThat(Mined.online(db, first).lines())
        .containsExactly("INSERT t null -> {id=1}", "TRUNCATE t null -> null");
  }

  @Test
  void aCopysTableIsLeftOutButNotAUsersInTheSchemaDbw() {
    long first = Mined.nextId(db);
    db.execute(
        "create table events (id int); comment on table events is 'Filled by dbw copy, and never captured.'",
        "create schema dbw; create table dbw.t (id int)",
        "insert into events values (1); insert into dbw.t values (2)");

    Mined mined = Mined.online(db, first);

    assertThat(mined.lines()).containsExactly("INSERT t null -> {id=2}");
    assertThat(mined.notices()).isEmpty();
  }

  @Test
  void rowsWhosePageImageIsEarlierAreUnknown() throws Exception {
    db.execute(
        "create table t (id int primary key, name text)",
        "insert into t values (1, 'a'), (2, 'b')");
    String segment;
    try (Connection early = db.connect()) {
      // Every 15 s, the server logs which transactions run. That would vouch for a later one.
      Subject.execute(early, "begin", "select pg_current_xact_id()");
      segment = Mined.switchSegment(db);
      Subject.execute(early, "update t set name = 'c' where id = 1", "commit");
    }
    db.execute("delete from t where id = 2", "insert into t values (3, 'd')");

    Mined mined = offline(segment);

    assertThat(mined.lines())
        .containsExactly(
            "UPDATE t {id=UNKNOWN, name=UNKNOWN} -> {id=UNKNOWN, name=UNKNOWN}",
            "DELETE t {id=UNKNOWN, name=UNKNOWN} -> null",
            "INSERT t null -> {id=3, name=d}");
    assertThat(mined.gaps()).singleElement().asString().contains("may have begun before");
  }

  @Test
  void aTransactionThatBeganBeforeTheFilesIsFlagged() throws Exception {
    db.execute("create table t (id int)");
    String segment;
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("begin; insert into t values (1)");
      segment = Mined.newSegment(db);
      statement.execute("insert into t values (2); commit");
    }

    Mined mined = offline(segment);

    assertThat(mined.lines()).containsExactly("INSERT t null -> {id=2}");
    assertThat(mined.gaps()).singleElement().asString().contains("first changes may be missing");
  }

  @Test
  void otherTypesAreUnknownBesideTheRest() {
    long first = Mined.nextId(db);
    db.execute(
        "create table t (id int, q tsquery, r regclass[], after text)",
        "insert into t values (1, 'a & b', '{t}', 'x')");

    assertThat(Mined.online(db, first).lines())
        .containsExactly("INSERT t null -> {id=1, q=UNKNOWN, r=UNKNOWN, after=x}");
  }

  @Test
  void anOlderDictionaryFollowsTheMigrationsInTheWal() throws IOException {
    db.execute("create table t (id int, a text)");
    String segment = Mined.newSegment(db);
    Path dictionary = Mined.saveDictionary(db, dir.resolve("dict"));
    db.execute(
        "alter table t rename a to b; alter table t add c int",
        "insert into t values (1, 'x', 2)",
        "create table u as select 3 as n");

    Mined mined = Mined.offline(Mined.copy(db, segment, dir.resolve("wal")), dictionary);

    assertThat(mined.lines())
        .containsExactly("INSERT t null -> {id=1, b=x, c=2}", "INSERT u null -> {n=3}");
    assertThat(mined.notices()).isEmpty();
  }

  @Test
  void anOlderDictionaryThatNoLongerFitsIsNoticed() throws IOException {
    db.execute("create table t (id int); create table u (id int)");
    Path dictionary = Mined.saveDictionary(db, dir.resolve("dict"));
    db.execute("alter table t add c int; alter table u alter id type text");
    String segment = Mined.newSegment(db);
    db.execute("insert into t values (1, 2)", "insert into u values ('abc')");

    Mined mined = Mined.offline(Mined.copy(db, segment, dir.resolve("wal")), dictionary);

    assertThat(mined.lines()).containsExactly("INSERT t null -> {id=UNKNOWN}");
    assertThat(mined.gaps())
        .satisfiesExactly(
            gap -> assertThat(gap).contains("dictionary is older", "public.t"),
            gap -> assertThat(gap).contains("does not fit public.t"),
            gap -> assertThat(gap).contains("has no such table"));
    assertThat(mined.damaged()).isTrue();
  }

  @Test
  void aNewerDictionaryThatNoLongerFitsIsNoticed() throws IOException {
    db.execute("create table t (id int, a text, b text)");
    String segment = Mined.newSegment(db);
    db.execute("insert into t values (1, 'a', 'b')");
    Path folder = Mined.copy(db, segment, dir.resolve("wal"));
    db.execute("alter table t rename a to c; alter table t rename b to a");

    Mined mined = Mined.offline(folder, Mined.saveDictionary(db, dir.resolve("dict")));

    assertThat(mined.lines()).containsExactly("INSERT t null -> {id=1, c=UNKNOWN, a=UNKNOWN}");
    assertThat(mined.gaps()).singleElement().asString().contains("does not fit public.t");
  }

  @Test
  void anOlderDictionaryThatSeemsToFitIsAGapExceptForTablesMadeInTheWal() throws IOException {
    db.execute("create table t (a text, b text)");
    Path dictionary = Mined.saveDictionary(db, dir.resolve("dict"));
    db.execute(
        "alter table t rename a to c; alter table t rename b to a; alter table t rename c to b");
    String segment = Mined.newSegment(db);
    db.execute("create table u as select 1 as n", "insert into t (a) values ('a')");

    Mined mined = Mined.offline(Mined.copy(db, segment, dir.resolve("wal")), dictionary);

    assertThat(mined.gaps()).singleElement().asString().contains("dictionary is older", "public.t");
    assertThat(mined.damaged()).isTrue();
  }

  @Test
  void aColumnThatWasDroppedBeforeANewerDictionaryIsAGap() throws IOException {
    db.execute("create table t (id int, a text)");
    String segment = Mined.newSegment(db);
    db.execute("insert into t values (1, 'a')");
    Path folder = Mined.copy(db, segment, dir.resolve("wal"));
    db.execute("alter table t drop a");

    Mined mined = Mined.offline(folder, Mined.saveDictionary(db, dir.resolve("dict")));

    assertThat(mined.gaps()).singleElement().asString().contains("does not fit public.t");
  }

  @Test
  void aTablesNameCoversTheTablesThatInheritFromIt() {
    db.execute(
        "create table one (id int); create table two (id int); create table other (id int)",
        "create table child () inherits (one, two); create table grandchild () inherits (child)",
        "create table former () inherits (one); alter table former no inherit one");
    long first = Mined.nextId(db);
    for (String table : List.of("one", "other", "child", "grandchild", "former")) {
      db.execute("insert into %s values (1)".formatted(table));
    }

    assertThat(tables(first, "two")).containsExactly("child", "grandchild");
    assertThat(tables(first, "one", "~child"))
        .startsWith("one")
        .doesNotContain("child", "grandchild");
    assertThat(tables(first, "~one")).containsExactly("other", "former");
    assertThat(tables(first, "grandchild", "~one")).containsExactly("grandchild");
  }

  private List<String> tables(long first, String... chosen) {
    return Mined.online(db, first, chosen).operations().stream()
        .map(each -> each.table().name().name())
        .toList();
  }

  @Test
  void aColumnsIdIsItsAttnum() {
    db.execute("create table t (a int, b int, c int); alter table t drop b");
    long first = Mined.nextId(db);
    db.execute("insert into t values (1, 2)");

    assertThat(Mined.online(db, first).operations().get(0).table().columns())
        .map(Column::id)
        .containsExactly(1, 3);
  }

  @Test
  void aCrashedTransactionIsLeftOut() throws Exception {
    db.execute("create table t (id int)");
    long first = Mined.nextId(db);
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("begin; insert into t values (1)");
      db.execute(
          "insert into t values (2)", "begin; insert into t values (3); prepare transaction 'p'");
      SERVER.crash();
    }
    SERVER.restart();
    db.execute("insert into t values (4)", "commit prepared 'p'");

    Mined mined = Mined.online(db, first);

    assertThat(mined.lines())
        .containsExactly(
            "INSERT t null -> {id=2}", "INSERT t null -> {id=4}", "INSERT t null -> {id=3}");
    assertThat(mined.notices()).isEmpty();
  }

  @Test
  void aLongTransactionThatIsGivenOutEarlyKeepsItsDeletedValues() throws IOException {
    db.execute(
        "create table t (id int, big text); alter table t alter big set storage external",
        "insert into t select n, repeat(md5(n::text), 100) from generate_series(1, 900) n");
    List<String> expected = db.query("select big from t order by id");
    String segment = Mined.newSegment(db);
    db.execute("delete from t");

    assertThat(offline(segment).operations())
        .map(each -> each.before().get("big").toString())
        .isEqualTo(expected);
  }

  @Test
  void aSingleByteEncodingIsRead() {
    SERVER.execute("create database latin encoding 'LATIN1' template template0");
    String url = db.superuserUrl().replace(db.name(), "latin");
    long first = Mined.nextId(db);
    Programs.run(SERVER, "psql", url, "-Xc", "create table t as select U&'caf\\00E9'::text as name")
        .succeeded();

    Mined mined = Mined.online(url, first);

    assertThat(mined.lines()).containsExactly("INSERT t null -> {name=café}");
  }

  @Test
  void aStandbyIsReadAndAfterItsPromotionTheAbandonedTimelineIsLeftOut() throws Exception {
    try (TestServer server = TestServer.start(Mined.DEFAULTS)) {
      TestDatabase own = server.createDatabase();
      Path wal = server.dataDirectory().resolve("pg_wal");
      own.execute("create table t (id int)");
      String shared = Mined.newSegment(own);
      own.execute("insert into t values (1)");
      byte[] replicated = Files.readAllBytes(wal.resolve(shared));
      own.execute("insert into t values (2)");
      String abandoned = Mined.switchSegment(own);
      own.execute("insert into t values (3)");
      server.crash();
      Path archive = Mined.copyAsTheyAre(own, shared, dir.resolve("archive"));
      Files.write(wal.resolve(shared), replicated);
      Files.delete(wal.resolve(abandoned));
      Files.createFile(server.dataDirectory().resolve("standby.signal"));
      server.restart();

      assertThat(Mined.online(own, 0).lines()).containsExactly("INSERT t null -> {id=1}");

      own.executeAsSuperuser("select pg_promote()");
      own.execute("insert into t values (4)");
      Mined mined =
          Mined.offline(
              Mined.copy(own, "00000002", archive), Mined.saveDictionary(own, dir.resolve("dict")));

      assertThat(mined.lines())
          .containsExactly("INSERT t null -> {id=1}", "INSERT t null -> {id=4}");
      assertThat(mined.gaps()).isEmpty();
    }
  }

  private Mined offline(String segment) throws IOException {
    Path dictionary = Mined.saveDictionary(db, dir.resolve("dict"));
    return Mined.offline(Mined.copy(db, segment, dir.resolve("wal")), dictionary);
  }
}
