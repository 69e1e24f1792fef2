package com.dbw.bench;

import com.dbw.bench.WatchProcess.Kind;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A running watch: how soon a change shows, and what watching costs while nothing happens. */
class LatencyBench {
  private static final Kind DBW = WatchProcess.dbw();

  private final Random random = new Random(1);

  @Test
  void commitToScreen() throws Exception {
    List<Double> times =
        Figures.medians(
            2,
            List.of(
                () -> latency(DBW),
                () -> latency(WatchProcess::debezium),
                () -> latency(WatchProcess::wal2json),
                () -> latency(WatchProcess.dbwByWal())));
    Figures.versus("Commit to screen", "ms", times.get(0), "Debezium, 5 ms poll", times.get(1), 1);
    Figures.note("The same for wal2json, which the server pushes to", "ms", times.get(2));
    Figures.within("Commit to screen under WAL capture", "ms", times.get(3), 5);
    Figures.versus(
        "Commit to screen under WAL capture",
        "ms",
        times.get(3),
        "Debezium, 5 ms poll",
        times.get(1),
        1);

    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(1000);
        WatchProcess dbw = DBW.start(db)) {
      Figures.note("Commit to screen after 4 idle seconds", "ms", latency(db, dbw, 7, 4000));
    }
  }

  @Test
  void idle() throws Exception {
    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(1000);
        WatchProcess dbw = DBW.start(db)) {
      Thread.sleep(6000);
      long backend =
          Long.parseLong(
              db.query("select pid from pg_stat_activity where application_name = 'dbw'").get(0));
      double before = cpuMillis(dbw.pid()) + cpuMillis(backend);
      double wall = Figures.millis(() -> Thread.sleep(15_000));
      Figures.within(
          "Idle, client and server, of one core",
          "%",
          100 * (cpuMillis(dbw.pid()) + cpuMillis(backend) - before) / wall,
          2);
    }
  }

  @Test
  void steadyLoadOnALongHistory() throws Exception {
    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(1000)) {
      Programs.run(TestServer.shared(), "pgbench", "-iq", "-s", "8", db.url()).succeeded();
      db.execute("create table filler (id int)");
      double fresh = underLoad(db, "pgbench, 8 clients");
      for (int million = 0; million < 10; million++) {
        db.execute("insert into filler select generate_series(1, 1000000)");
      }
      double later = underLoad(db, "The same with 10,000,000 operations stored");
      Figures.versus(
          "Commit to screen with 10,000,000 stored", "ms", later, "with few stored", fresh, 0.8);
    }
  }

  /**
   * Reports how far the output is behind when the load ends, and returns the latency afterwards.
   */
  private double underLoad(TestDatabase db, String measure) throws Exception {
    try (WatchProcess dbw = DBW.start(db)) {
      int transactions = 8 * 4000;
      CompletableFuture<Long> done = dbw.expect("| pgbench_history | INSERT |", transactions);
      Programs.run(db.server(), "pgbench", "-n", "-c", "8", "-t", "4000", db.url()).succeeded();
      long ended = System.nanoTime();
      Figures.within(
          measure + ": behind at the end", "ms", Math.max(0, done.get() - ended) / 1e6, 100);
      return latency(db, dbw, 150, 20);
    }
  }

  private double latency(Kind kind) throws Exception {
    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(1000);
        WatchProcess follower = kind.start(db)) {
      return latency(db, follower, 200, 20);
    }
  }

  /** From sending a one-row UPDATE, in auto-commit, to reading its new value from the output. */
  private double latency(TestDatabase db, WatchProcess follower, int samples, int pauseMs)
      throws Exception {
    List<Double> times = new ArrayList<>();
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      for (int id = 1; id <= samples; id++) {
        Thread.sleep(pauseMs + random.nextInt(20), random.nextInt(1_000_000));
        String marker = "M" + random.nextInt(1_000_000_000);
        CompletableFuture<Long> shown = follower.expect(marker, 1);
        long sent = System.nanoTime();
        statement.execute("update t set mark = '" + marker + "' where id = " + id);
        times.add((shown.get() - sent) / 1e6);
      }
    }
    return Figures.median(times);
  }

  private static double cpuMillis(long pid) throws IOException {
    double nanos = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
      for (Path thread : threads.toList()) {
        nanos += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
      }
    }
    return nanos / 1e6;
  }
}
