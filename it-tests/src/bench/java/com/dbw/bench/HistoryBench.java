package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Timeline;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/**
 * Searching a long history: half of it is one transaction, and half is transactions of four rows.
 * {@code -Ddbw.operations} sets its size.
 */
class HistoryBench extends DatabaseTest {
  static final int OPERATIONS = Integer.getInteger("dbw.operations", 2_000_000);
  private static final int ROUNDS = 5;

  @Test
  void searchesAgainstTheLatestThree() throws Exception {
    fill(db);
    StartBench.warmLauncher();
    String[] latest = {"-l", "3", "-o"};
    String[] rare = {"-l", "20", "-t", "rare", "-o"};
    String[] row = {"--row", "id=5", "--since", "0", "-o"};
    String[] grep = {"--grep", "needle", "--since", "0", "-o"};
    millis("account", latest); // numbers the history
    Figures.note(
        "The first search of %,d operations, which indexes them".formatted(OPERATIONS),
        "ms",
        millis("Needle", rare));
    List<Double> times =
        Figures.medians(
            ROUNDS,
            List.of(
                () -> millis("account", latest),
                () -> millis("Needle", rare),
                () -> millis("Needle", row),
                () -> millis("Needle", grep)));
    Figures.note("`-l 3`", "ms", times.get(0));
    Figures.within("`-l 20 -t rare`, against that", "x", times.get(1) / times.get(0), 3);
    Figures.within("`--row id=5 --since 0`, against that", "x", times.get(2) / times.get(0), 3);
    Figures.note("`--grep needle --since 0`, against that", "x", times.get(3) / times.get(0));
    Figures.note(
        "The first overview, which counts the large transaction",
        "ms",
        Figures.millis(this::overview));
    Figures.within(
        "A later overview: connect, 20 transactions and activity",
        "ms",
        Figures.millis(this::overview),
        1000);
  }

  @Test
  void memoryOfANetEffect() throws Exception {
    int rows = OPERATIONS / 2;
    db.execute(
        "create table item (id int primary key, name text, stock int)",
        "insert into item select n, 'item ' || n, 0 from generate_series(1, %d) n".formatted(rows));
    String psql = db.server().tool("psql").toString();
    Process dbw =
        new ProcessBuilder(
                WatchProcess.launcher().toString(),
                "run",
                db.url(),
                "--keep",
                "--net",
                "--format",
                "json",
                "--",
                psql,
                "-qc",
                "update item set stock = 1",
                db.url())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    double peak = 0;
    while (!dbw.waitFor(50, TimeUnit.MILLISECONDS)) {
      peak = Math.max(peak, peakMegabytes(dbw));
    }
    assertThat(dbw.exitValue()).isZero();
    assertThat(peak).isPositive();
    Figures.within("Memory of `run --net` on %,d rows".formatted(rows), "MB", peak, 150);
  }

  /** Linux keeps the peak of a process's resident memory, until it ends. */
  private static double peakMegabytes(Process process) {
    try {
      return Files.readAllLines(Path.of("/proc", String.valueOf(process.pid()), "status")).stream()
          .filter(line -> line.startsWith("VmHWM"))
          .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
          .sum();
    } catch (IOException ended) {
      return 0;
    }
  }

  static void fill(TestDatabase db) {
    db.execute(
        "create table item (id int primary key, name text)",
        "create table account (id int primary key, balance int)",
        "create table rare (id int primary key, name text)",
        "insert into account select n, 0 from generate_series(1, 100000) n");
    try (Session session = Session.builder(db.target()).connect()) {
      session.start();
    }
    db.execute(
        "insert into rare values (5, 'Needle')",
        "insert into item select n, 'item ' || n from generate_series(1, %d) n"
            .formatted(OPERATIONS / 2),
        """
        do $$ begin for n in 1 .. %d loop
          update account set balance = n where id between mod(n * 4, 99996) + 1 and mod(n * 4, 99996) + 4;
          commit;
        end loop; end $$
        """
            .formatted(OPERATIONS / 8));
  }

  private void overview() {
    try (Session session = Session.builder(db.target()).connect()) {
      Timeline timeline = session.timelines().get(0);
      Timeline.Span span = timeline.span().orElseThrow();
      assertThat(timeline.activity(span.first(), span.last(), 100)).hasSize(100);
      assertThat(timeline.before(Selection.all(), OPERATIONS / 2 + 20, 20).entries()).isNotEmpty();
    }
  }

  private double millis(String expected, String... flags) throws Exception {
    List<String> command =
        new ArrayList<>(List.of(WatchProcess.launcher().toString(), db.url(), "--keep"));
    command.addAll(List.of(flags));
    return Figures.millis(
        () -> assertThat(Programs.run(command).succeeded().output()).contains(expected));
  }
}
