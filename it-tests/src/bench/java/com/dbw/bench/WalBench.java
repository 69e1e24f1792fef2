package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code dbw wal} beside test_decoding, each from the start of its program to its last line. */
class WalBench {
  private static final int ROUNDS = 3;

  @TempDir private Path dir;

  @BeforeAll
  static void warmLauncher() throws Exception {
    StartBench.warmLauncher();
  }

  @Test
  void oneLargeUpdate() throws Exception {
    compare(
        "one update of 300,000 rows of 12 columns",
        Shape.TWELVE_COLUMNS,
        300_000,
        "update t set mark = 'MINED'");
  }

  @Test
  void manySmallTransactions() throws Exception {
    compare(
        "200,000 transactions of one row of 12 columns",
        Shape.TWELVE_COLUMNS,
        200_000,
        "do $$ begin for i in 1 .. 200000 loop update t set mark = 'MINED' where id = 1 + i * 7919::bigint % 200000; commit; end loop; end $$");
  }

  /**
   * Both get old and new rows, for which test_decoding needs the level logical and a full identity.
   */
  private void compare(String what, Shape shape, int rows, String work) throws Exception {
    try (TestServer server = TestServer.start(Map.of("max_wal_size", "4GB", "autovacuum", "off"))) {
      TestDatabase db = shape.create(server, rows);
      db.executeAsSuperuser(
          "alter table t replica identity full",
          "select pg_switch_wal()",
          "checkpoint",
          "select pg_create_logical_replication_slot('peer', 'test_decoding')");
      db.execute(work);
      String end = db.query("select pg_current_wal_lsn()").get(0);
      Callable<Double> dbw =
          () ->
              time(
                  rows,
                  WatchProcess.launcher().toString(),
                  "wal",
                  db.superuserUrl(),
                  "--format",
                  "json");
      Callable<Double> query =
          () ->
              time(
                  rows,
                  server.tool("psql").toString(),
                  db.superuserUrl(),
                  "-Xc",
                  "copy (select data from pg_logical_slot_peek_changes('peer', null, null)) to stdout");
      Callable<Double> stream =
          () -> {
            String slot = "copy_" + System.nanoTime();
            db.executeAsSuperuser(
                "select pg_copy_logical_replication_slot('peer', '%s')".formatted(slot));
            return time(
                rows,
                server.tool("pg_recvlogical").toString(),
                "-d",
                db.superuserUrl(),
                "--slot",
                slot,
                "--start",
                "--endpos",
                end,
                "--no-loop",
                "-f",
                "-");
          };
      List<Double> times = Figures.medians(ROUNDS, List.of(dbw, query, stream));
      Figures.versus("Mining " + what, "ms", times.get(0), "test_decoding by SQL", times.get(1), 2);
      Figures.versus(
          "Mining " + what, "ms", times.get(0), "test_decoding by pg_recvlogical", times.get(2), 2);
    }
  }

  private double time(int rows, String... command) throws Exception {
    Path out = dir.resolve("out");
    Path err = dir.resolve("err");
    Files.deleteIfExists(out);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    double millis =
        Figures.millis(
            () -> assertThat(builder.start().waitFor()).as(Files.readString(err)).isZero());
    try (Stream<String> lines = Files.lines(out)) {
      assertThat(lines.filter(line -> line.contains("MINED")).count()).isEqualTo(rows);
    }
    return millis;
  }
}
