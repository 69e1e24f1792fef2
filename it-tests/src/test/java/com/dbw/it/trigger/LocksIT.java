package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The writers' own lock_timeout is the judge: a stall of 0.3 s, or a deadlock, fails them. */
@Isolated
class LocksIT extends CliTest {
  private final AtomicBoolean writing = new AtomicBoolean(true);

  @Test
  void installingAndPurgingBesideTrafficAndAnIdleTransaction() throws Exception {
    db.execute(
        "create table a (id int)",
        "create table held (id int)",
        "create table z (id int) partition by hash (id)",
        "create table z0 partition of z for values with (modulus 2, remainder 0)",
        "create table z1 partition of z for values with (modulus 2, remainder 1)");
    List<Future<Integer>> writers =
        List.of(
            Waiting.background(() -> write("a", "held", "z")),
            Waiting.background(() -> write("z", "held", "a")));
    try (Connection idle = db.connect()) {
      Subject.execute(
          idle, "set application_name = 'forgotten'", "begin", "insert into held values (0)");
      try (Tap tap = Tap.on(db.target())) {
        tap.awaitNotice("public.held until session");
        assertThat(tap.awaitNotice("forgotten").message()).contains("public.held");
        tap.until(
            "the other tables",
            () ->
                tap.operations().stream().map(each -> each.table().name()).distinct().count() == 2);

        Subject.execute(idle, "commit");

        tap.awaitNotice("Now watching public.held");
      }
      Subject.execute(idle, "begin", "select from held limit 1");
      try (DbwProcess purge = DbwProcess.start(dir, db.url(), "-p", "-y")) {
        purge.awaitErr("forgotten");
        Waiting.until("the other tables", () -> Traces.triggered(db).equals(List.of("held")));

        Subject.execute(idle, "commit");

        purge.awaitExit().succeeded();
      }
    } finally {
      writing.set(false);
    }
    assertThat(Traces.all(db)).isEmpty();
    for (Future<Integer> writer : writers) {
      assertThat(writer.get()).isPositive();
    }
  }

  @Test
  void aRunningWatchDoesNotHoldUpACleanerOrAConcurrentIndex() throws Exception {
    db.execute("create table a (id int)");
    try (Tap tap = Tap.on(db.target());
        Connection cleaner = db.connect()) {
      String all =
          String.join(
              ", ",
              db.query(
                  "select schemaname || '.' || tablename from pg_tables where schemaname in ('dbw', 'public')"));
      for (int round = 0; round < 30; round++) {
        Subject.execute(cleaner, "insert into a select generate_series(1, 50)", "truncate " + all);
      }
      Subject.execute(cleaner, "create index concurrently on a (id)", "insert into a values (-1)");

      tap.until(
          "the last insert",
          () -> tap.operations().stream().map(Tap::brief).anyMatch("insert a -1"::equals));
    }
  }

  private int write(String... tables) throws SQLException {
    int transactions = 0;
    try (Connection connection = db.connect()) {
      Subject.execute(connection, "set lock_timeout = 300");
      for (; writing.get(); transactions++) {
        Subject.execute(connection, "begin");
        for (String table : tables) {
          Subject.execute(
              connection,
              "insert into %s select %d from pg_sleep(0.001)".formatted(table, transactions));
        }
        Subject.execute(connection, "commit");
      }
    }
    return transactions;
  }
}
