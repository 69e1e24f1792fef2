package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Scripts;
import com.dbw.UndoRefusedException;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.mine.DatabaseLog;
import com.dbw.mine.LoggedChanges;
import com.dbw.spi.LogRange;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("contract")
class WalSchemaChangesIT {
  @AutoClose private static final TestServer SERVER = TestServer.start(Mined.DEFAULTS);

  @AutoClose private final TestDatabase db = SERVER.createDatabase();

  @Test
  void aMigrationShowsInItsPlaceAmongItsRows() {
    db.execute("create table old (id int)", "create table again (id int)");
    long first = Mined.nextId(db);
    db.execute(
        """
        create table t (id int primary key, note text); insert into t values (1);
        alter table t add vip boolean; alter table t rename note to remark; update t set vip = true;
        drop table old
        """,
        "begin; create table never (id int); rollback",
        "drop table again; create table again (id int, n int)",
        "alter table t drop remark; alter table t rename to u",
        "create table copied as select 1 as id",
        "create schema s; alter table u set schema s",
        "alter schema s rename to z",
        "alter table z.u drop constraint t_pkey");

    assertThat(story(Mined.online(db, first)))
        .containsExactly(
            "public.t: created table (id integer, note text); constraint PRIMARY KEY (id)",
            "INSERT t",
            "public.t: renamed column note to remark; added column vip boolean",
            "UPDATE t",
            "public.old: dropped table",
            "public.again: dropped, and now created again; added column n integer",
            "public.u: renamed from public.t; dropped column remark",
            "public.copied: created table (id integer)",
            "INSERT copied",
            "s.u: renamed from public.u",
            "z.u: renamed from s.u",
            "z.u: dropped constraint PRIMARY KEY");
  }

  @Test
  void aConversionShowsAlsoIfTheTypeStaysButOtherRewritesDoNot() {
    db.execute(
        "create table t (id int primary key, price int default 0, n int)",
        "create table p (id int, price int) partition by list (id)",
        "insert into t values (1, 5, 5)");
    long first = Mined.nextId(db);
    db.execute(
        "alter table t alter price type int using price * 100",
        "vacuum full t",
        "reindex table concurrently t",
        "alter table t alter n set not null, add r float8 default random()",
        "alter table t alter n type bigint",
        "alter table t alter id type int using -id, alter n type bigint using -n",
        "create temporary table scratch (id int primary key)",
        "create table p1 partition of p default",
        "alter table p alter price type int using price * 100",
        "alter table p detach partition p1");

    assertThat(story(Mined.online(db, first)))
        .containsExactly(
            "public.t: converted the values of column price integer",
            "public.t: added column r double precision",
            "public.t: converted column n from integer to bigint",
            "public.t: converted the values of column id integer; converted the values of column n bigint",
            "public.p1: created as a partition of public.p",
            "public.p: converted the values of column price integer",
            "public.p1: detached from public.p");
  }

  @Test
  void onlyTheChosenTablesAndTransactionsShow() {
    db.execute("create table t (id int)");
    long first = Mined.nextId(db);
    db.execute(
        "create table other (id int)",
        // So large that its rows go out before its commit is read.
        """
        alter table t add a int; insert into t select generate_series(1, 30000);
        alter table t add b int
        """);

    List<String> story = story(Mined.online(db, first, "t"));

    assertThat(story).hasSize(30_002);
    assertThat(story.get(0)).isEqualTo("public.t: added column a integer");
    assertThat(story.get(30_001)).isEqualTo("public.t: added column b integer");
  }

  @Test
  void anUndoScriptCrossesAChangeOnlyIfAskedAndNeverOneThatOutdatesItsRows() {
    db.execute("create table ledger (version int primary key)");
    long migration = Mined.nextId(db);
    db.execute("create table t (id int); insert into ledger values (1)");

    assertThatThrownBy(() -> undoLedger(migration, LoggedChanges::scripts))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContainingAll("public.t: created table", "--rows-only");
    assertThat(undoLedger(migration, LoggedChanges::rowsOnlyScripts)).contains("Undoes");

    db.execute("alter table ledger alter version type int using version * 10");

    assertThatThrownBy(() -> undoLedger(migration, LoggedChanges::rowsOnlyScripts))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContaining("converted the values of column version");
  }

  private String undoLedger(long transaction, Function<LoggedChanges, Scripts> scripts) {
    var sources = new DatabaseLog.Sources(Target.ofUrl(db.superuserUrl()), List.of(), null);
    try (DatabaseLog log = new DatabaseLog(sources, place -> Optional.empty())) {
      LoggedChanges changes =
          log.changes(
              new LogRange(Instant.MIN, Instant.MAX, transaction, transaction),
              TableList.of(List.of("ledger"), "-t"),
              View.ALL.whole(),
              done -> {});
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      changes.read(scripts.apply(changes).single(out, Scripts.Direction.UNDO));
      return out.toString(StandardCharsets.UTF_8);
    }
  }

  private static List<String> story(Mined mined) {
    assertThat(mined.notices()).isEmpty();
    return mined.events().stream()
        .map(
            event ->
                event instanceof Operation operation
                    ? operation.kind() + " " + operation.table().name().name()
                    : ((Notice) event).message())
        .toList();
  }
}
