package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Selection;
import com.dbw.contract.Tap;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What capture costs pgbench's transaction of four writes, with two clients at full speed. */
class PgbenchBench {
  private static final int ROUNDS = 7;
  private static final int CLIENTS = 2;

  @BeforeAll
  static void warmLauncher() throws Exception {
    StartBench.warmLauncher();
  }

  @ParameterizedTest
  @CsvSource({"off, 10000", "on, 1000"})
  void costOfCapture(String fsync, int each) throws Exception {
    try (TestServer server = TestServer.start(Map.of("wal_level", "replica", "fsync", fsync));
        TestDatabase plain = filled(server);
        TestDatabase audited = filled(server);
        TestDatabase triggered = filled(server);
        TestDatabase watched = filled(server)) {
      WriteCostBench.addTextbookTriggers(audited);
      new Tap().start(triggered.target(), new Selection.Nothing()).close();
      server.execute("alter role " + plain.owner() + " superuser"); // to read the WAL
      List<Double> micros =
          Figures.medians(
              ROUNDS,
              List.of(
                  () -> micros(plain, each),
                  () -> micros(audited, each),
                  () -> micros(triggered, each),
                  () -> microsWhileShown(watched, each),
                  () -> microsWhileWalIsHeld(plain, each)));
      String operations = String.valueOf(4 * ROUNDS * CLIENTS * each);
      assertThat(audited.query("select count(*) from audit")).containsExactly(operations);
      assertThat(triggered.query("select count(*) from dbw.dbw_audit where op in ('I', 'U')"))
          .containsExactly(operations);

      String load = "pgbench, fsync " + fsync + ": ";
      Figures.note(load + "a transaction, unwatched", "µs", micros.get(0));
      Figures.versus(
          load + "added by triggers",
          "µs",
          micros.get(2) - micros.get(0),
          "textbook trigger",
          micros.get(1) - micros.get(0),
          1 / 1.25);
      Figures.versus(
          load + "with a live watcher", "µs", micros.get(3), "triggers alone", micros.get(2), 0.9);
      Figures.versus(
          load + "WAL capture, paused", "µs", micros.get(4), "unwatched", micros.get(0), 0.97);
    }
  }

  private static TestDatabase filled(TestServer server) {
    TestDatabase db = server.createDatabase();
    Programs.run(server, "pgbench", "-iq", "-s", "4", db.url()).succeeded();
    return db;
  }

  /** Returns the time between two commits. */
  private static double micros(TestDatabase db, int each) {
    db.executeAsSuperuser("vacuum pgbench_accounts, pgbench_tellers, pgbench_branches");
    String report =
        Programs.run(db.server(), "pgbench", "-n", "-c" + CLIENTS, "-t" + each, db.url())
            .succeeded()
            .output();
    return 1e6 / Double.parseDouble(report.replaceFirst("(?s).*tps = ([\\d.]+).*", "$1"));
  }

  private static double microsWhileShown(TestDatabase db, int each) throws Exception {
    try (WatchProcess dbw = WatchProcess.dbw("--keep").start(db)) {
      CompletableFuture<Long> shown = dbw.expect("| pgbench_history | INSERT |", CLIENTS * each);
      double micros = micros(db, each);
      shown.get();
      return micros;
    }
  }

  private static double microsWhileWalIsHeld(TestDatabase db, int each) throws Exception {
    try (WatchProcess dbw = WatchProcess.dbw("--capture", "wal").start(db)) {
      CompletableFuture<Long> shown = dbw.expect("| pgbench_history | INSERT |", CLIENTS * each);
      dbw.pause();
      double micros = micros(db, each);
      dbw.resume();
      shown.get();
      return micros;
    }
  }
}
