package com.dbw.bench;

import com.dbw.Output;
import com.dbw.Watcher;
import com.dbw.bench.WatchProcess.Kind;
import com.dbw.it.support.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** From the commit of one UPDATE to its last row printed, each time in a new process. */
class DrainBench {
  private static final int ROUNDS = Integer.getInteger("dbw.rounds", 3);
  private static final Kind JSON = WatchProcess.dbw("--format", "json");
  private static final String UPDATE = "update t set mark = 'DRAINED'";

  private final List<Double> peaks = new ArrayList<>();

  @BeforeAll
  static void warmLauncher() throws Exception {
    StartBench.warmLauncher();
  }

  @Test
  void aHundredThousandRows() throws Exception {
    Shape shape = Shape.TWELVE_COLUMNS;
    List<Double> times =
        Figures.medians(
            ROUNDS,
            List.of(
                drain(shape, 100_000, JSON),
                drain(shape, 100_000, WatchProcess.dbw()),
                drain(shape, 100_000, WatchProcess::wal2json),
                drain(shape, 100_000, WatchProcess::debezium)));
    String measure = "Drain of 100,000 rows of 12 columns, ";
    Figures.versus(measure + "JSON", "ms", times.get(0), "wal2json", times.get(2), 2);
    Figures.versus(measure + "JSON", "ms", times.get(0), "Debezium", times.get(3), 10);
    Figures.versus(measure + "text", "ms", times.get(1), "wal2json", times.get(2), 1.5);
    Figures.within("Peak memory for that", "MB", Math.max(peaks.get(0), peaks.get(1)), 150);
    Figures.note(
        "The same to a Java listener, warm",
        "ms",
        Figures.medians(ROUNDS, List.of(DrainBench::listen)).get(0));
  }

  @Test
  void aMillionRows() throws Exception {
    compare("1,000,000 rows of 12 columns, JSON", Shape.TWELVE_COLUMNS, 1_000_000, 1, 2);
    Figures.within("Peak memory for that", "MB", peaks.get(0), 150);
  }

  @Test
  void otherShapes() throws Exception {
    compare("330,000 rows of 2 columns, JSON", Shape.NARROW, 330_000, 3, 2);
    compare("17,000 rows of 100 columns, JSON", Shape.HUNDRED_COLUMNS, 17_000, 3, 2);
    compare("2,500 rows with 20 kB of jsonb, JSON", Shape.JSON_OF_20_KB, 2_500, 3, 1.5);
  }

  private void compare(String what, Shape shape, int rows, int rounds, double target)
      throws Exception {
    List<Double> times =
        Figures.medians(
            rounds, List.of(drain(shape, rows, JSON), drain(shape, rows, WatchProcess::wal2json)));
    Figures.versus("Drain of " + what, "ms", times.get(0), "wal2json", times.get(1), target);
  }

  private Callable<Double> drain(Shape shape, int rows, Kind kind) {
    return () -> {
      try (TestDatabase db = shape.create(rows);
          WatchProcess follower = kind.start(db)) {
        CompletableFuture<Long> done = follower.expect("DRAINED", rows);
        db.execute(UPDATE);
        long committed = System.nanoTime();
        double millis = (done.get() - committed) / 1e6;
        peaks.add(follower.peakMegabytes());
        return millis;
      }
    };
  }

  private static double listen() throws Exception {
    CompletableFuture<Long> done = new CompletableFuture<>();
    Output counter =
        operation -> {
          if (operation.no() == 100_000) {
            done.complete(System.nanoTime());
          }
        };
    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(100_000);
        Watcher watcher = Watcher.open(db.url(), null, null)) {
      watcher.stream(counter);
      db.execute(UPDATE);
      long committed = System.nanoTime();
      return (done.get() - committed) / 1e6;
    }
  }
}
