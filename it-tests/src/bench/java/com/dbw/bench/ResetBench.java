package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Reset;
import com.dbw.Session;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Getting a database back after 100 changed rows. {@code -Ddbw.rows} sets its size. */
class ResetBench {
  private static final int ROWS = Integer.getInteger("dbw.rows", 1_000_000);
  private static final int ROUNDS = 3;
  private static final int WARM_UP_RESETS = 50;
  private static final int SAMPLES = 9;

  @TempDir Path dir;

  /** Another mark warms the JVM up, so that the first resets are not slow for that reason. */
  @Test
  void theHundredthAgainstTheFirst() throws Exception {
    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(1_000)) {
      mark(db);
      for (int i = 0; i < WARM_UP_RESETS; i++) {
        throughApi(db);
      }
      mark(db);
      List<Double> times = new ArrayList<>();
      for (int i = 0; i < 100; i++) {
        times.add(throughApi(db));
      }
      double first = Figures.median(times.subList(0, SAMPLES));
      double last = Figures.median(times.subList(100 - SAMPLES, 100));
      Figures.note("The 100th reset to a mark", "ms", last);
      Figures.within("The same, against the first", "x", last / first, 1.2);
    }
  }

  @Test
  void besideADumpAndATemplate() throws Exception {
    try (TestDatabase db = Shape.TWELVE_COLUMNS.create(ROWS)) {
      Path dump = dir.resolve("dump");
      Programs.run(db.server(), "pg_dump", "-Fc", "-Z0", "-f", dump.toString(), db.url())
          .succeeded();
      String copy = db.name() + "_copy";
      db.server().execute("create database %s_template template %1$s".formatted(db.name()));
      db.server().execute("create database " + copy);
      try {
        mark(db);
        StartBench.warmLauncher();
        List<Double> times =
            Figures.medians(
                ROUNDS,
                List.of(
                    () -> Figures.medians(5, List.of(() -> throughCli(db))).get(0),
                    () -> Figures.medians(15, List.of(() -> throughApi(db))).get(0),
                    () -> Figures.millis(() -> restore(db, copy, dump)),
                    () -> Figures.millis(() -> recreate(db, copy, db.name() + "_template"))));
        for (int way = 0; way < 2; way++) {
          String measure =
              "Reset 100 of %,d rows, by %s".formatted(ROWS, way == 0 ? "`./dbw`" : "`Session`");
          Figures.versus(measure, "ms", times.get(way), "`pg_restore`", times.get(2), 10);
          Figures.versus(
              "The same", "ms", times.get(way), "`CREATE DATABASE … TEMPLATE`", times.get(3), 2);
        }
      } finally {
        db.server().execute("drop database " + copy, "drop database " + db.name() + "_template");
      }
    }
  }

  private static void recreate(TestDatabase db, String copy, String template) {
    db.server()
        .execute(
            "drop database " + copy,
            "create database %s owner %s template %s".formatted(copy, db.owner(), template));
  }

  private static void restore(TestDatabase db, String copy, Path dump) {
    recreate(db, copy, "template0");
    String url = db.superuserUrl().replace("/" + db.name(), "/" + copy);
    Programs.run(db.server(), "pg_restore", "-d", url, dump.toString()).succeeded();
  }

  private static void mark(TestDatabase db) {
    try (Session session = Session.builder(db.target()).connect()) {
      session.start();
      session.histories().get(0).mark("m");
    }
  }

  /** The time includes connecting. */
  private static double throughApi(TestDatabase db) throws Exception {
    return timed(
        db,
        () -> {
          try (Session session = Session.builder(db.target()).connect();
              Reset reset = session.reset("m")) {
            reset.apply(done -> {});
          }
        });
  }

  private static double throughCli(TestDatabase db) throws Exception {
    List<String> command =
        List.of(WatchProcess.launcher().toString(), "reset", db.url(), "m", "-y");
    return timed(db, () -> Programs.run(command).succeeded());
  }

  private static double timed(TestDatabase db, Figures.Work reset) throws Exception {
    db.execute("update t set mark = 'used' where id <= 100");
    double millis = Figures.millis(reset);
    assertThat(db.query("select distinct mark from t where id <= 100")).containsExactly("");
    return millis;
  }
}
