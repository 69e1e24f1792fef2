package com.dbw.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.copy.Copy;
import com.dbw.copy.Databases;
import com.dbw.copy.EventSource;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.DbwProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A copy beside batched {@code INSERT … ON CONFLICT DO NOTHING}, into the same table, with a commit
 * per batch. dbw also reads and parses a file, whereas the peer has its values ready in memory. dbw
 * uses two connections for a backlog, the peer one.
 */
class CopyBench extends DatabaseTest {
  private static final int EVENTS = 100_000;
  private static final int BATCH = 1024;
  private static final int SOURCES = 4;
  private static final int ROUNDS = 5;

  @TempDir Path dir;

  @Test
  void foreignEvents() throws Exception {
    List<String> payloads = IntStream.range(0, EVENTS).mapToObj(CopyBench::payload).toList();
    Path file = write(payloads);
    Copy.to(db.url()).build().run(EventSource.file(file));

    List<Double> times =
        Figures.medians(
            ROUNDS,
            List.of(
                () -> timed(() -> Copy.to(db.url()).build().run(EventSource.file(file))),
                () -> timed(() -> insert(payloads)),
                () ->
                    timed(
                        () ->
                            DbwProcess.run(dir, "copy", "--from", file.toString(), "--to", db.url())
                                .succeeded())));

    Figures.versus(
        "Copy 100,000 events from a file, Java API",
        "ms",
        times.get(0),
        "batched INSERT",
        times.get(1),
        2);
    Figures.note("The same by dbw copy, start of the JVM included", "ms", times.get(2));
  }

  @Test
  void operations() throws Exception {
    db.execute("create table item (id int primary key, name text, price numeric, at timestamptz)");
    copyOperations();
    db.execute(
        "insert into item select n, md5(n::text), n / 100.0, now() from generate_series(1, %d) n"
            .formatted(EVENTS));

    Figures.note(
        "Copy 100,000 operations of a watched database",
        "ms",
        Figures.medians(ROUNDS, List.of(() -> timed(this::copyOperations))).get(0));
  }

  private void copyOperations() {
    try (Databases databases = Databases.connect(db.target())) {
      Copy.to(db.url()).oneOff().build().run(databases);
    }
  }

  private double timed(Figures.Work work) throws Exception {
    db.execute("truncate events");
    double millis = Figures.millis(work);
    assertThat(db.query("select count(payload) from events")).containsExactly("" + EVENTS);
    return millis;
  }

  private void insert(List<String> payloads) throws SQLException {
    try (Connection connection = db.connect();
        PreparedStatement insert =
            connection.prepareStatement(
                "insert into events values (?, ?, ?, ?, ?, ?, ?::jsonb) on conflict do nothing")) {
      connection.setAutoCommit(false);
      for (int i = 0; i < EVENTS; i++) {
        insert.setString(1, "node" + i % SOURCES);
        insert.setString(2, "machine");
        insert.setString(3, "press");
        insert.setLong(4, i);
        insert.setLong(5, i / SOURCES);
        insert.setLong(6, timestamp(i));
        insert.setString(7, payloads.get(i));
        insert.addBatch();
        if ((i + 1) % BATCH == 0 || i + 1 == EVENTS) {
          insert.executeBatch();
          connection.commit();
        }
      }
    }
  }

  private Path write(List<String> payloads) throws IOException {
    String line =
        "{\"stream\":{\"source\":\"node%d\",\"semantics\":\"machine\",\"name\":\"press\"},"
            + "\"lamport\":%d,\"offset\":%d,\"timestamp\":%d,\"payload\":%s}";
    return Files.write(
        dir.resolve("events.jsonl"),
        IntStream.range(0, EVENTS)
            .mapToObj(
                i -> line.formatted(i % SOURCES, i, i / SOURCES, timestamp(i), payloads.get(i)))
            .toList());
  }

  private static long timestamp(int i) {
    return 1_700_000_000_000_000L + i * 1000L;
  }

  private static String payload(int i) {
    return "{\"type\":\"reading\",\"order\":\"A-%d\",\"celsius\":%d.5,\"ok\":true}"
        .formatted(i, i % 90);
  }
}
