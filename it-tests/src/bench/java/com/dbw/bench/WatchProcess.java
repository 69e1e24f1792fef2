package com.dbw.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** A new process that prints a database's changes: dbw, or a peer. Linux only. */
final class WatchProcess implements AutoCloseable {
  private final Process process;
  private final TestDatabase db;
  private final Lock reading = new ReentrantLock();
  private volatile Expectation expectation = new Expectation("", 0, new CompletableFuture<>());

  /** Starts a follower. */
  interface Kind {
    WatchProcess start(TestDatabase db) throws Exception;
  }

  private record Expectation(String marker, long count, CompletableFuture<Long> met) {}

  /** Returns once the process shows a change to the table {@code probe}. */
  private WatchProcess(TestDatabase db, List<String> command) throws IOException {
    this.db = db;
    db.execute("create table if not exists probe (s text)");
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    var unused = Waiting.background(this::read);
    CompletableFuture<Long> ready = expect("READY", 1);
    Waiting.until(
        command.get(0) + " shows changes",
        () -> {
          db.execute("insert into probe select 'READY' from pg_sleep(0.1)");
          return ready.isDone();
        });
  }

  static Path launcher() {
    return DbwProcess.jar().resolveSibling("../../dbw").normalize();
  }

  static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  /** Through the launcher, with its default JVM options. */
  static Kind dbw(String... flags) {
    return db ->
        new WatchProcess(
            db,
            Stream.concat(Stream.of(launcher().toString(), db.url()), Stream.of(flags)).toList());
  }

  /** Like {@link #dbw}, under WAL capture, which needs a superuser. */
  static Kind dbwByWal(String... flags) {
    return db ->
        new WatchProcess(
            db,
            Stream.concat(
                    Stream.of(launcher().toString(), db.superuserUrl(), "--capture", "wal"),
                    Stream.of(flags))
                .toList());
  }

  static WatchProcess wal2json(TestDatabase db) throws IOException {
    fullRows(db);
    allowWal2json(db);
    db.executeAsSuperuser(
        "select pg_create_logical_replication_slot(current_database(), 'wal2json')");
    return new WatchProcess(
        db,
        List.of(
            db.server().tool("pg_recvlogical").toString(),
            "-d",
            db.superuserUrl(),
            "--slot",
            db.name(),
            "--start",
            "-o",
            "format-version=2",
            "-o",
            "include-types=0", // dbw prints no types either
            "-f",
            "-"));
  }

  static WatchProcess debezium(TestDatabase db) throws IOException {
    fullRows(db);
    List<String> command =
        new ArrayList<>(
            List.of(
                java(),
                "-cp",
                System.getProperty("java.class.path"),
                DebeziumPeer.class.getName()));
    command.addAll(
        List.of(db.server().host(), String.valueOf(db.port()), db.name(), db.server().password()));
    return new WatchProcess(db, command);
  }

  /**
   * Returns the value of {@link System#nanoTime} at which a text has been printed so many times.
   */
  CompletableFuture<Long> expect(String marker, long count) {
    expectation = new Expectation(marker, count, new CompletableFuture<>());
    return expectation.met.orTimeout(10, TimeUnit.MINUTES);
  }

  double peakMegabytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
        .sum();
  }

  /** Stops reading the output, as a pager would. */
  void pause() {
    reading.lock();
  }

  void resume() {
    reading.unlock();
  }

  long pid() {
    return process.pid();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
    String slots = " from pg_replication_slots where database = current_database()";
    Waiting.until("the slot is free", () -> db.query("select" + slots + " and active").isEmpty());
    db.executeAsSuperuser("select pg_drop_replication_slot(slot_name)" + slots);
  }

  /** Recent releases of the server load only the output plug-ins that a setting lists. */
  private static void allowWal2json(TestDatabase db) {
    db.executeAsSuperuser(
        """
        do $$ begin
          if current_setting('output_plugin_libraries', true) is not null then
            execute format('alter database %I set output_plugin_libraries = wal2json', current_database());
          end if;
        end $$
        """);
  }

  /** So that a peer prints old rows too, as dbw does. */
  private static void fullRows(TestDatabase db) {
    db.query("select tablename from pg_tables where schemaname = 'public'")
        .forEach(table -> db.execute("alter table " + table + " replica identity full"));
  }

  private Void read() throws IOException {
    InputStream in = process.getInputStream();
    byte[] buffer = new byte[1 << 16];
    Expectation counted = null;
    long seen = 0;
    String tail = "";
    for (int length; (length = in.read(buffer)) >= 0; ) {
      reading.lock();
      reading.unlock();
      Expectation now = expectation;
      seen = now.equals(counted) ? seen : 0;
      counted = now;
      String text = tail + new String(buffer, 0, length, ISO_8859_1);
      int width = Math.max(1, now.marker.length());
      for (int at = text.indexOf(now.marker);
          at >= 0 && at < text.length();
          at = text.indexOf(now.marker, at + width)) {
        seen++;
      }
      tail = text.substring(Math.max(0, text.length() - width + 1));
      if (seen >= now.count) {
        now.met.complete(System.nanoTime());
      }
    }
    expectation.met.completeExceptionally(new IllegalStateException("The process has ended"));
    return null;
  }
}
