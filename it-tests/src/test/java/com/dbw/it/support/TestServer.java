package com.dbw.it.support;

import static org.junit.jupiter.api.Assumptions.abort;

import com.dbw.postgres.internal.sandbox.ThrowawayPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A real PostgreSQL server. {@code -Ddbw.postgres.bin=FOLDER} chooses which. */
public final class TestServer implements AutoCloseable {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "fsync", "off",
          // At times of its own choosing, it would lock a test's tables and take transaction ids.
          "autovacuum", System.getProperty("dbw.autovacuum", "off"),
          "max_prepared_transactions", "20",
          "wal_level", "logical",
          "max_connections", "200");

  private static TestServer shared;

  private final String host;
  private final int port;
  private final String password;

  /** Null if the server runs in a container. */
  private final ThrowawayPostgres local;

  /** Starts the shared server in a container. */
  interface Provider {
    TestServer start(Map<String, String> settings);
  }

  TestServer(String host, int port, String password, ThrowawayPostgres local) {
    this.host = host;
    this.port = port;
    this.password = password;
    this.local = local;
  }

  /** Returns the server that all tests of this JVM share. It stops when the JVM ends. */
  public static synchronized TestServer shared() {
    if (shared == null) {
      shared = Boolean.getBoolean("dbw.testcontainers") ? inContainer() : start(Map.of());
    }
    return shared;
  }

  /** Starts a server for one test, which closes it. The settings override the shared server's. */
  public static TestServer start(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(SETTINGS);
    all.putAll(settings);
    String bin = System.getProperty("dbw.postgres.bin", "");
    ThrowawayPostgres local = ThrowawayPostgres.start(bin.isEmpty() ? null : Path.of(bin), all);
    return new TestServer("127.0.0.1", local.port(), local.password(), local);
  }

  public TestDatabase createDatabase() {
    return TestDatabase.create(this);
  }

  public String host() {
    return host;
  }

  public int port() {
    return port;
  }

  /** Returns the password of the superuser {@code postgres}. */
  public String password() {
    return password;
  }

  public String jdbcUrl(String database) {
    return "jdbc:postgresql://" + host + ":" + port + "/" + database;
  }

  /** Connects as the superuser. */
  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(jdbcUrl(database), "postgres", password);
  }

  /** Runs each string in auto-commit, as the superuser, in the database {@code postgres}. */
  public void execute(String... sql) {
    Sql.execute(() -> connect("postgres"), sql);
  }

  public int major() {
    String version = Sql.query(() -> connect("postgres"), "SHOW server_version_num").get(0);
    return Integer.parseInt(version) / 10_000;
  }

  /** Returns a program such as psql or pg_dump, or skips the test if this server has none. */
  public Path tool(String name) {
    return Stream.ofNullable(local)
        .flatMap(server -> Stream.of(name, name + ".exe").map(server.bin()::resolve))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> abort("This server comes without " + name));
  }

  public Path dataDirectory() {
    return local == null ? abort("This server's files are in a container") : local.dataDirectory();
  }

  /** Stops the server at once, without a checkpoint. */
  public void crash() {
    own().crash();
  }

  /** Starts the server again on the same port and data. */
  public void restart() {
    own().restart();
  }

  @Override
  public void close() {
    own().close();
  }

  /** By name, since only the profile {@code testcontainers} compiles that class. */
  private static TestServer inContainer() {
    try {
      return Class.forName("com.dbw.it.support.ContainerProvider")
          .asSubclass(Provider.class)
          .getConstructor()
          .newInstance()
          .start(SETTINGS);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Build with -Ptestcontainers", e);
    }
  }

  private ThrowawayPostgres own() {
    synchronized (TestServer.class) {
      if (equals(shared)) {
        throw new IllegalStateException("Other tests use this server. Use TestServer.start.");
      }
    }
    return local;
  }
}
