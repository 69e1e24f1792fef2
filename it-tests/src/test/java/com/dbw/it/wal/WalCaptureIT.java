package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.CaptureMode;
import com.dbw.config.ConfigFile;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Waiting;
import com.dbw.mine.DatabaseLog;
import com.dbw.spi.LogRange;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** WAL capture where it differs from other sources. The server recycles its WAL early. */
@Tag("contract")
class WalCaptureIT {
  @AutoClose private static final TestServer SERVER = WalSubject.startServer();

  @AutoClose private final TestDatabase db = SERVER.createDatabase();
  @TempDir private Path dir;

  @BeforeEach
  void createTable() {
    db.execute(
        "create table t (id int primary key, note text); alter table t alter note set storage external",
        "insert into t values (1, 'old')");
  }

  @Test
  void installsNothingAndKeepsOldRowsAcrossCheckpointsAndSegments() throws Exception {
    List<String> definitions = db.definitions();
    try (Tap tap = watch();
        Connection slow = db.connect()) {
      slow.setAutoCommit(false);
      Subject.execute(slow, "insert into t values (2, repeat('s', 9000))");
      for (int round = 0; round < 4; round++) {
        db.execute("update t set note = '" + round + "' where id = 1");
        db.executeAsSuperuser("select pg_switch_wal()", "checkpoint");
        tap.await(round + 1);
      }
      Subject.execute(slow, "delete from t where id = 2");
      slow.commit();

      String large = "s".repeat(9000);
      assertThat(tap.awaitBrief(6))
          .containsExactly(
              "update t 1|old -> 1|0",
              "update t 1|0 -> 1|1",
              "update t 1|1 -> 1|2",
              "update t 1|2 -> 1|3",
              "insert t 2|" + large,
              "delete t 2|" + large);
      assertThat(tap.notices()).isEmpty();
      assertThat(db.definitions()).isEqualTo(definitions);
    }
    awaitNoSlot();
  }

  @Test
  void aLargeValueThatAnUpdateLeavesAloneComesFromTheServer() {
    db.execute("update t set note = repeat('n', 9000)");
    db.executeAsSuperuser("checkpoint");
    try (Tap tap = watch()) {
      db.execute("update t set id = 2");

      assertThat(tap.awaitBrief(1))
          .containsExactly("update t 1|%s -> 2|%1$s".formatted("n".repeat(9000)));
    }
  }

  @Test
  void goesOnAfterACrashWithoutWhatWasOpen() throws Exception {
    try (Tap tap = watch();
        Connection lost = db.connect()) {
      lost.setAutoCommit(false);
      Subject.execute(lost, "insert into t values (9, 'lost')");
      db.execute("update t set note = 'before'");
      SERVER.crash();
      SERVER.restart();
      db.execute("update t set note = 'after'");

      assertThat(tap.awaitBrief(2))
          .containsExactly("update t 1|old -> 1|before", "update t 1|before -> 1|after");
      assertThat(tap.gaps()).isEmpty();
      tap.awaitNotice("Watching again");
    }
  }

  @Test
  void followsMigrationsNewTypesAndARewrittenCatalog() {
    try (Tap tap = watch()) {
      db.execute(
          "create type mood as enum ('sad'); alter table t add m mood default 'sad'",
          "alter type mood rename value 'sad' to 'low'",
          "create table u (id int primary key, moods mood[]); insert into u values (1, '{low}')");
      db.executeAsSuperuser("vacuum full pg_class, pg_attribute, pg_enum, pg_type, t");
      db.execute(
          "alter table t rename note to remark",
          "update t set remark = 'new'",
          "begin; truncate u; insert into u values (2); truncate u; commit",
          "drop table u",
          "delete from t");

      assertThat(tap.awaitBrief(6))
          .containsExactly(
              "insert u 1|{low}",
              "update t 1|old|low -> 1|new|low",
              "truncate u",
              "insert u 2|NULL",
              "truncate u",
              "delete t 1|new|low");
      assertThat(tap.notices())
          .extracting(Notice::cause)
          .containsExactly(
              Notice.Cause.COLUMNS_CHANGED,
              Notice.Cause.TABLE_CREATED,
              Notice.Cause.COLUMNS_CHANGED,
              Notice.Cause.TABLE_DROPPED);
    }
  }

  @Test
  void manySavepointsKeepTheirOrderAndTheirFate() {
    try (Tap tap = watch()) {
      db.execute(
          """
          do $$ begin for i in 1 .. 300 loop
            insert into t values (10 * i);
            begin
              begin insert into t values (10 * i + 1); exception when others then end;
              insert into t values (10 * i + 2);
              perform 1 / (i % 3);
            exception when division_by_zero then end;
          end loop; end $$
          """);

      assertThat(tap.await(700))
          .map(each -> each.after().get("id").asString())
          .isEqualTo(db.query("select id from t where id > 1 order by id"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"[t]", "[]"})
  void aParentsNameFindsNewHeirsAndMasksFollowRenames(String tables) throws Exception {
    Path config = dir.resolve("shop.yml");
    Files.writeString(
        config,
        """
        database: {type: postgresql, host: %s, port: %d, name: %s, user: postgres, password: '%s', capture: wal}
        tables: %s
        settings: {maskColumns: [t.note]}
        """
            .formatted(SERVER.host(), db.port(), db.name(), SERVER.password(), tables));
    db.execute("create schema side; create table side.other (id int)");
    long first = Mined.nextId(db);
    try (Tap tap = Tap.on(ConfigFile.read(config, Map.of()))) {
      db.execute(
          "create schema chunks; create table chunks.c1 () inherits (t)",
          "insert into side.other values (1); insert into chunks.c1 values (2, 'secret')",
          "alter table t rename note to n2; alter table t rename to t2",
          "alter table chunks.c1 no inherit t2; create table chunks.c2 () inherits (t2)",
          "insert into t2 values (3, 'secret'); insert into chunks.c1 values (4, 'secret')",
          "insert into chunks.c2 values (5, 'secret')");

      assertThat(tap.awaitBrief(4))
          .map(line -> line.replace("_CHANGED", ""))
          .containsExactly(
              "insert c1 2|MASKED",
              "insert t2 3|MASKED",
              "insert c1 4|MASKED",
              "insert c2 5|MASKED");
    }
    var sources = new DatabaseLog.Sources(ConfigFile.read(config, Map.of()), List.of(), null);
    assertThat(
            Mined.of(sources, new LogRange(Instant.MIN, Instant.MAX, first, Long.MAX_VALUE))
                .lines())
        .as("mining")
        .hasSize(4)
        .allMatch(line -> line.contains("MASKED"));
  }

  @Test
  void aToolsTablesAreLeftAloneUnlessTheyInherit() {
    try (Tap tap = watch()) {
      db.execute(
          "create schema pgroll; create table pgroll.own (id int); create table pgroll.chunk () inherits (t)",
          "insert into pgroll.own values (1); insert into pgroll.chunk values (2)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert chunk 2|NULL");
    }
  }

  @Test
  void aTransactionOlderThanTheCheckpointIsAGap() throws Exception {
    try (Connection early = db.connect()) {
      early.setAutoCommit(false);
      Subject.execute(early, "insert into t values (2, 'unseen')");
      db.executeAsSuperuser("checkpoint");
      try (Tap tap = watch()) {
        early.commit();

        assertThat(tap.awaitNotice("its first changes may be missing").kind())
            .isEqualTo(Notice.Kind.GAP);
      }
    }
  }

  @Test
  void aStalledReaderLosesItsWalAndSaysSo() {
    Tap tap = new Tap();
    try (Session session = tap.start(WalSubject.target(db), new Selection.Nothing());
        tap) {
      String first = db.query("select pg_walfile_name(pg_current_wal_insert_lsn())").get(0);
      Waiting.until(
          "the first segment is recycled",
          () -> {
            db.execute("update t set note = 'missed'");
            db.executeAsSuperuser("select pg_switch_wal()", "checkpoint");
            return !Files.exists(SERVER.dataDirectory().resolve("pg_wal").resolve(first));
          });
      tap.follow(session.follow(new Selection.Nothing(), Duration.ofMillis(100)), () -> {});

      assertThat(tap.awaitNotice("has recycled WAL").kind()).isEqualTo(Notice.Kind.GAP);
      db.execute("delete from t");
      assertThat(tap.awaitBrief(1)).containsExactly("delete t 1|missed");
    }
  }

  @Test
  void aTableThatWasUnloggedForATimeHasAGap() {
    try (Tap tap = watch()) {
      db.execute(
          "begin; alter table t set unlogged; update t set note = 'unseen'; alter table t set logged; commit",
          "begin; create unlogged table loaded as select 1; alter table loaded set logged; commit",
          "create table plain (id int)",
          "delete from t");

      assertThat(tap.awaitBrief(1)).containsExactly("delete t 1|unseen");
      assertThat(tap.notices())
          .filteredOn(notice -> notice.kind() == Notice.Kind.GAP)
          .extracting(notice -> String.valueOf(notice.table()))
          .containsExactly("public.t", "public.loaded");
    }
  }

  @Test
  void tablesOfAnotherAccessMethodAreNamed() {
    db.executeAsSuperuser(
        "create function handler(internal) returns table_am_handler language internal as 'heap_tableam_handler'",
        "create access method other type table handler handler");
    db.execute("create table early (id int) using other");
    try (Tap tap = watch()) {
      db.execute("create table late (id int) using other");

      tap.awaitNotice("Skipping public.early: dbw reads the WAL only of the access method heap");
      tap.awaitNotice("Skipping public.late:");
    }
  }

  /** Only then does the server's timeout take the slot from a frozen dbw. */
  @Test
  void theSlotsSessionIsNeverIdleOutsideATransaction() throws Exception {
    // An open writer makes the start take a while.
    try (Connection early = db.connect()) {
      early.setAutoCommit(false);
      Subject.execute(early, "delete from t");
      db.executeAsSuperuser("checkpoint");
      CompletableFuture<Tap> starting = CompletableFuture.supplyAsync(this::watch);
      Set<String> states = new HashSet<>();
      try (Connection admin = db.connectAsSuperuser();
          Statement statement = admin.createStatement()) {
        boolean isLast;
        do {
          isLast = starting.isDone();
          ResultSet rows =
              statement.executeQuery(
                  "select (select state from pg_stat_get_activity(active_pid)) from pg_replication_slots");
          while (rows.next()) {
            states.add(rows.getString(1));
          }
        } while (!isLast);
      } finally {
        starting.get().close();
      }

      assertThat(states).contains("idle in transaction").doesNotContain("idle");
    }
  }

  @Test
  void aKilledWatchHoldsNoWal() throws Exception {
    try (DbwProcess dbw = DbwProcess.start(dir, db.superuserUrl(), "--capture", "wal")) {
      dbw.awaitErr("1 table by WAL capture");
      assertThat(slots()).hasSize(1);
      dbw.kill();
    }
    awaitNoSlot();
  }

  @Test
  void aRoleNeedsOnlyTheGrantThatItIsToldOf() {
    Target owner = db.target().withCapture(CaptureMode.WAL);
    String grant =
        "GRANT EXECUTE ON FUNCTION pg_read_binary_file(text, bigint, bigint, boolean) TO "
            + db.owner();
    try (Session session = Session.builder(owner).connect()) {
      assertThatThrownBy(session::start).hasMessageEndingWith(grant);
    }
    db.executeAsSuperuser(grant);
    db.execute("create unlogged table scratch (id int)");

    try (Tap tap = Tap.on(owner)) {
      db.execute("delete from t");

      assertThat(tap.awaitBrief(1)).containsExactly("delete t 1|old");
      tap.awaitNotice("ALTER ROLE " + db.owner() + " REPLICATION");
      tap.awaitNotice("Skipping public.scratch");
    }
  }

  private Tap watch() {
    return Tap.on(WalSubject.target(db));
  }

  private List<String> slots() {
    return db.query("select slot_name from pg_replication_slots");
  }

  private void awaitNoSlot() {
    Waiting.until("the slot is gone", () -> slots().isEmpty());
  }
}
