package com.dbw.it.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Watcher;
import com.dbw.config.ColumnList;
import com.dbw.config.Retention;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.copy.Copy;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A watched database into the events table. */
class CopyDatabaseIT extends CopyTest {
  private static final String FILM = "create table film (id int primary key, secret text)";

  @AutoClose private final TestDatabase shop = TestServer.shared().createDatabase();

  @BeforeEach
  void createFilm() {
    shop.execute(FILM);
  }

  private Copy.Result once(Copy.Builder copy, Target... targets) {
    return from(targets).apply(copy.oneOff().build());
  }

  private static void insert(TestDatabase in, int first, int last) {
    in.execute("insert into film select generate_series(%d, %d), 'clear'".formatted(first, last));
  }

  private Target shopWith(ColumnList mask, Retention retention) {
    Target all = shop.target();
    return new Target(
        null, all.database(), all.capture(), all.tables(), all.ignore(), mask, retention);
  }

  /** Returns each source's film ids, oldest source first. */
  private List<String> idsBySource() {
    return db.query(
        "select string_agg(psn || ':' || (payload #>> '{key,id}'), ' ' order by psn) from events"
            + " group by source order by max(timestamp)");
  }

  @Test
  void anOperationBecomesAnEventWithItsMasks() {
    Target masked = shopWith(new ColumnList(List.of("secret")), null);
    once(copy(), masked);
    shop.execute("insert into film values (1, 'clear')", "update film set secret = 'clearer'");
    once(copy(), masked);

    assertThat(
            db.query(
                "select semantics, name, seq, psn, payload -> 'after' from events order by psn"))
        .containsExactly(
            "insert|film|1|1|{\"id\": 1, \"secret\": \"***\"}",
            "update|film|2|2|{\"id\": 1, \"secret\": \"***\"}");
    assertThat(db.dump().toString()).doesNotContain("clear").contains(shop.name() + "@");
    assertThat(
            db.query(
                "select 'epoch'::timestamptz + timestamp * interval '1 us'"
                    + " = (payload ->> 'at')::timestamptz from events"))
        .containsOnly("t");
  }

  @Test
  void eachDatabaseResumesByItselfAndAWiderSubscriptionFillsIn() {
    db.execute(FILM);
    Target[] both = {shop.target(), db.target()};
    once(copy(), both);
    shop.execute("insert into film values (1)", "delete from film");
    insert(db, 1, 3);

    String deletes = "{\"source\":\"%s\",\"semantics\":\"delete\"}".formatted(shop.name());
    assertThat(once(copy().subscribe(deletes), both).stored()).isEqualTo(1);
    assertThat(once(copy(), both)).isEqualTo(new Copy.Result(4, 1, 0, 0));
    assertThat(once(copy(), both)).isEqualTo(new Copy.Result(0, 0, 0, 0));
    assertThat(once(copy().fromStart(), both)).isEqualTo(new Copy.Result(0, 5, 0, 0));
    assertThatThrownBy(() -> once(copy(), shop.target(), shop.target().withTables(TableList.ALL)))
        .hasMessageContaining("Two targets lead to database");
  }

  @Test
  void bothEndsComeBackAfterACrash() {
    try (TestServer server = TestServer.start(Map.of());
        TestDatabase source = server.createDatabase();
        TestDatabase destination = server.createDatabase()) {
      source.execute(FILM);
      try (Running running = start(copyTo(destination).maxBatchRecords(5), from(source.target()))) {
        awaitMessage("Copying to");
        insert(source, 1, 2000);
        awaitCount(destination, 5);
        server.crash();
        awaitMessage("keeps trying");
        server.restart();
        insert(source, 2001, 2010);
        awaitCount(destination, 2010);
        assertThat(running.result()).isNotDone();
      }
      assertThat(tally(destination)).isEqualTo("2010|2010|1|2010");
      assertThat(destination.query("select count(distinct source) from events"))
          .containsExactly("1");
    }
  }

  @Test
  void aLimitDeletesOnlyWhatTheDestinationHasCommitted() throws SQLException {
    String stored = "select count(*) from dbw.dbw_audit where server <> 0";
    try (Running running = start(copy(), from(shopWith(ColumnList.NONE, new Retention(5, 0))));
        Connection blocker = db.connect()) {
      awaitMessage("Copying to");
      blocker.setAutoCommit(false);
      blocker.createStatement().execute("lock table events in share mode");
      insert(shop, 1, 20);
      awaitMessage("holds a lock");
      assertThat(shop.query(stored)).containsExactly("20");

      blocker.commit();
      await("the deletion", () -> shop.query(stored).equals(List.of("0")));
      assertThat(tally(db)).isEqualTo("20|20|1|20");
      assertThat(running.result()).isNotDone();
    }
  }

  @Test
  void deletedOperationsAreAGapThatIsKept() {
    once(copy(), shop.target());
    insert(shop, 1, 1);
    once(copy(), shop.target());
    insert(shop, 2, 5);
    shop.execute("select dbw.advance()", "select dbw.delete_through(3)");

    assertThat(once(copy(), shop.target())).isEqualTo(new Copy.Result(2, 0, 0, 1));
    assertThat(db.query("select reason, convert_from(content, 'UTF8') from events_rejected").get(0))
        .startsWith("gap|")
        .contains("No. 2 to 3");
  }

  @Test
  void aNewInstallationWhileCopyingGetsANewSource() {
    try (Running running = start(copy(), from(shop.target()))) {
      awaitMessage("Copying to");
      insert(shop, 1, 2);
      awaitCount(db, 2);
      shop.execute(
          "truncate dbw.dbw_state, dbw.dbw_chunk, dbw.dbw_audit;"
              + " insert into film select generate_series(3, 5)");
      awaitCount(db, 5);
      assertThat(running.result()).isNotDone();
    }
    assertThat(idsBySource()).containsExactly("1:1 2:2", "1:3 2:4 3:5");
    assertThat(messages).anyMatch(message -> message.contains("GAP: The history was removed"));
  }

  @Test
  void aRestoreGetsANewSourceAndRepeatsNothing() {
    once(copy(), shop.target());
    insert(shop, 1, 2);
    once(copy(), shop.target());
    String restored = shop.name() + "_restored";
    shop.server().execute("create database %s template %s".formatted(restored, shop.name()));
    insert(shop, 3, 4);
    once(copy(), shop.target());
    shop.server()
        .execute(
            "drop database " + shop.name() + " with (force)",
            "alter database %s rename to %s".formatted(restored, shop.name()),
            "alter database %s owner to %s".formatted(shop.name(), shop.owner()));
    insert(shop, 13, 15);

    once(copy(), shop.target());
    once(copy().fromStart(), shop.target());

    assertThat(idsBySource()).containsExactly("1:1 2:2 3:3 4:4", "3:13 4:14 5:15");
  }

  @Test
  void aHistoryWoundBackInItsLineageGetsANewSource() {
    once(copy(), shop.target());
    insert(shop, 1, 1);
    insert(shop, 2, 2);
    once(copy(), shop.target());
    // What a failover to a replica that lagged leaves behind.
    shop.execute(
        "delete from dbw.dbw_chunk where last_no = 2; update dbw.dbw_state set last_no = 1");
    insert(shop, 12, 13);

    once(copy(), shop.target());
    once(copy(), shop.target());

    assertThat(idsBySource()).containsExactly("1:1 2:2", "2:12 3:13");
  }

  @Test
  void noWatchCapturesTheTablesOfACopy() {
    db.execute(FILM, "create table old (" + COLUMNS + ")");
    try (Watcher other = Watcher.open(db.dataSource())) {
      Changes changes =
          other.capture(
              () -> {
                insert(db, 1, 2);
                copy().table("old").build().run(input(lines(0, 1) + "bad\n"));
                once(copy(), db.target());
              });
      Changes later =
          other.capture(
              () -> {
                once(copy(), db.target());
                db.execute(
                    "delete from old", "delete from old_rejected", "update events set seq = 0");
              });

      assertThat(changes.operations()).hasSize(2);
      assertThat(later.operations()).isEmpty();
      assertThat(db.query("select distinct tgrelid::regclass from pg_trigger"))
          .containsExactly("film");
      assertThat(tally(db)).isEqualTo("2|2|1|2");
    }
  }

  @Test
  void aRoleThatCannotExemptAWatchedTableDoesNotWriteToIt() {
    String role = shop.createRole();
    shop.execute(
        "create table events (" + COLUMNS + ")", "grant select, insert on events to " + role);
    once(copy(), shop.target());

    assertThatThrownBy(() -> Copy.to(shop.urlAs(role)).build().run(input(lines(0, 1))))
        .hasMessageContaining("Run the copy once as the table's owner");
    copyTo(shop).build().run(input(""));
    assertThat(Copy.to(shop.urlAs(role)).build().run(input(lines(0, 1))).stored()).isEqualTo(1);
  }
}
