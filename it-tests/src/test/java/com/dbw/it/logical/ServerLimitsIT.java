package com.dbw.it.logical;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Feed;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.contract.Tap;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Capture beside a server's own replication, foreign tables and disk. */
class ServerLimitsIT {
  @AutoClose private final TestDatabase db = LogicalSubject.createDatabase();

  @Test
  void triggersAreNotInstalledWhereTheyWouldStopASubscriber() {
    db.execute("create table t (id int primary key)");
    db.executeAsSuperuser(
        "create publication everything for all tables",
        "select pg_create_logical_replication_slot(current_database(), 'pgoutput')");
    Selection all = new Selection.SinceNo(0);

    assertThatThrownBy(() -> Tap.history(db.target(), all))
        .hasMessageContainingAll("stops replicating", "CREATE SCHEMA dbw");
    assertThat(db.query("select to_regnamespace('dbw')")).containsExactly("null");

    db.execute("create schema dbw");
    Tap.history(db.target(), all);
    db.execute("insert into t values (1)");
    assertThat(Tap.history(db.target(), all).operations()).hasSize(1);
  }

  @Test
  void aTableWithAForeignPartitionIsSkippedAndNamed() {
    db.executeAsSuperuser(
        "create foreign data wrapper nowhere; create server far foreign data wrapper nowhere",
        "grant usage on foreign server far to " + db.owner());
    db.execute(
        "create table t (id int)",
        "create table log (day int) partition by list (day)",
        "create foreign table old partition of log default server far");
    try (Tap tap = Tap.on(LogicalSubject.target(db))) {
      assertThat(tap.notices().toString()).contains("has a partition that is a foreign table");
    }
  }

  @Test
  void aWatchThatIsNotReadLetsGoOfTheWal() {
    try (TestServer server =
            TestServer.start(Map.of("max_wal_size", "32MB", "min_wal_size", "32MB"));
        TestDatabase small = server.createDatabase();
        Tap tap = new Tap()) {
      server.execute("alter role " + small.owner() + " replication");
      small.execute("create table t (s text)");
      Session session = tap.start(LogicalSubject.target(small), new Selection.Nothing());
      Feed unread = session.follow(new Selection.Nothing(), Duration.ofMillis(100));
      small.execute("insert into t select repeat('x', 100000) from generate_series(1, 100)");

      // Slowly, since each round takes 16 MB of disk for as long as the slot is there.
      Awaitility.await("no slot")
          .pollInterval(Duration.ofMillis(300))
          .atMost(Duration.ofSeconds(20))
          .dontCatchUncaughtExceptions()
          .until(
              () -> {
                small.executeAsSuperuser("insert into t values ('')", "select pg_switch_wal()");
                return small
                    .query("select count(*) from pg_replication_slots")
                    .equals(List.of("0"));
              });

      tap.follow(unread, session::close);
      assertThat(tap.awaitNotice("too much WAL").kind()).isEqualTo(Notice.Kind.GAP);
      tap.awaitNotice("Watching again");
    }
  }
}
