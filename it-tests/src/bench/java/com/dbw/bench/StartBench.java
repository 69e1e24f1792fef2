package com.dbw.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Traces;
import java.io.File;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** Whole commands, through the launcher. */
class StartBench extends CliTest {
  private static final int WARM_UP_RUNS = 6;

  /** The least that a Java program can do with a database. */
  public static final class SelectOne {
    public static void main(String[] args) throws SQLException {
      try (Connection connection = DriverManager.getConnection(args[0], args[1], args[2]);
          ResultSet result = connection.createStatement().executeQuery("select 1")) {
        result.next();
        System.out.println(result.getInt(1));
      }
    }
  }

  /** The launcher builds its class-data archive from a user's first few runs. */
  static void warmLauncher() throws Exception {
    try (TestDatabase db = Shape.NARROW.create(3)) {
      for (int run = 0; run < WARM_UP_RUNS; run++) {
        launch(
            Path.of("target"),
            db.url(),
            "--keep",
            "-l3",
            "-o",
            "--format",
            run % 2 == 0 ? "text" : "json");
        db.execute("update t set mark = " + run);
        Thread.sleep(1500);
      }
    }
  }

  @Test
  void latestThree() throws Exception {
    db.execute("create table t (id int primary key)");
    String config = config("x.yml", db, "");
    launch(dir, "-c", config, "-l0", "-o");
    db.execute("insert into t select generate_series(1, 1000)");
    for (int run = 0; run < WARM_UP_RUNS; run++) {
      launch(dir, "-c", config, "-l3", "-o");
      Thread.sleep(1500);
    }
    String classPath =
        home(org.postgresql.Driver.class) + File.pathSeparator + home(SelectOne.class);

    List<Double> times =
        Figures.medians(
            21,
            List.of(
                () ->
                    Figures.millis(
                        () ->
                            assertThat(launch(dir, "-c", config, "-l", "3", "-o"))
                                .contains("No. 998", "No. 1000")),
                () ->
                    Figures.millis(
                        () ->
                            run(
                                dir,
                                WatchProcess.java(),
                                "-cp",
                                classPath,
                                SelectOne.class.getName(),
                                db.jdbcUrl(),
                                db.owner(),
                                db.password()))));

    Figures.versus(
        "`./dbw -c x.yml -l 3 -o`", "ms", times.get(0), "bare JDBC `select 1`", times.get(1), 1);
  }

  @Test
  void manyTables() throws Exception {
    double[] few = startAndPurge(500);
    double[] many = startAndPurge(2000);
    Figures.versus(
        "First start with 2,000 tables", "ms", many[0], "4 times that of 500", 4 * few[0], 0.9);
    Figures.versus("Purge of 2,000 tables", "ms", many[1], "4 times that of 500", 4 * few[1], 0.9);
  }

  /** With a URL, each run installs dbw and removes it again. */
  @Test
  void aRunThatLeavesNothing() throws Exception {
    for (int tables : List.of(50, 500)) {
      try (TestDatabase own = withTables(tables)) {
        Callable<Double> run =
            () -> Figures.millis(() -> launch(dir, "run", own.url(), "--", "true"));
        for (int round = 0; round < WARM_UP_RUNS && tables == 50; round++) {
          run.call();
          Thread.sleep(1500);
        }
        double millis = Figures.medians(5, List.of(run)).get(0);
        assertThat(Traces.triggered(own)).isEmpty();
        Figures.note("`dbw run URL -- true` on " + tables + " tables", "ms", millis);
      }
    }
  }

  @Test
  void undo() throws Exception {
    undoBesideItsChange("100,000 rows", 100_000, "update t set mark = 'oops'");
    undoBesideItsChange(
        "one row changed 30,000 times",
        1,
        "do $$ begin for i in 1..30000 loop update t set mark = i; commit; end loop; end $$");
  }

  /** The undo's time is that of the whole command. */
  private void undoBesideItsChange(String what, int rows, String change) throws Exception {
    try (TestDatabase own = Shape.TWELVE_COLUMNS.create(rows)) {
      launch(dir, "mark", own.url(), "m");
      double changing = Figures.millis(() -> own.execute(change));
      double undoing =
          Figures.millis(() -> launch(dir, "undo", own.url(), "--since", "m", "--apply"));
      assertThat(own.query("select distinct mark from t")).containsExactly("");
      Figures.note("Undo of " + what, "ms", undoing);
      Figures.within("The same, against the watched change itself", "x", undoing / changing, 2);
    }
  }

  private double[] startAndPurge(int tables) throws Exception {
    try (TestDatabase own = withTables(tables)) {
      double start = Figures.millis(() -> launch(dir, own.url(), "--keep", "-l0", "-o"));
      assertThat(Traces.triggered(own)).hasSize(tables);
      return new double[] {start, Figures.millis(() -> launch(dir, own.url(), "-p", "-y"))};
    }
  }

  private TestDatabase withTables(int tables) {
    TestDatabase own = db.server().createDatabase();
    own.execute(
        "do $$ begin for i in 1..%d loop execute 'create table t' || i || ' (id int primary key)'; commit; end loop; end $$"
            .formatted(tables));
    return own;
  }

  private static String home(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  private static String launch(Path folder, String... args) throws Exception {
    return run(folder, with(new String[] {WatchProcess.launcher().toString()}, args));
  }

  private static String run(Path folder, String... command) throws Exception {
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
