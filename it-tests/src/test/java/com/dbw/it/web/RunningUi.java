package com.dbw.it.web;

import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * One {@code dbw ui} on two databases: a shop with triggers, whose column {@code pin} is masked,
 * and one under logical capture, which has no history. A flag masks a column that only the second
 * has.
 */
final class RunningUi implements AutoCloseable {
  final TestDatabase shop = TestServer.shared().createDatabase();
  final TestDatabase streamed = TestServer.shared().createDatabase();
  final DbwProcess process;
  final URI address;

  RunningUi(Path dir, String... statements) throws IOException {
    shop.execute("create table account (id int primary key, name text, pin text, password text)");
    shop.execute(statements);
    streamed.execute("create table event (id int primary key, note text, api_key text, code text)");
    streamed.server().execute("alter role " + streamed.owner() + " replication");
    Files.writeString(
        dir.resolve("shop.yml"),
        config(shop, "shop", "trigger") + "settings: {maskColumns: [pin]}\n");
    Files.writeString(dir.resolve("stream.yml"), config(streamed, "stream", "logical"));
    process = start(dir, "-c", "shop.yml,stream.yml", "--mask", "event.code");
    address = addressOf(process);
  }

  static DbwProcess start(Path dir, String... target) {
    Stream<String> command = Stream.of("ui", "--port", "0", "--no-open");
    return DbwProcess.start(dir, Stream.concat(command, Stream.of(target)).toArray(String[]::new));
  }

  static URI addressOf(DbwProcess ui) {
    return URI.create(ui.awaitLines(1).get(0));
  }

  /** Commits statements in the shop under an application's name. */
  void write(String application, String sql) {
    shop.execute("set application_name = '" + application + "'", sql);
  }

  private static String config(TestDatabase database, String name, String capture) {
    return "database: {name: %s, capture: %s, connectionString: '%s'}\n"
        .formatted(name, capture, database.url());
  }

  @Override
  public void close() {
    try (shop;
        streamed;
        process) {
      process.interrupt().succeeded();
    }
  }
}
