package com.dbw.it.support;

import com.dbw.config.Target;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** A fresh database, owned by a fresh role that has no special rights. */
public final class TestDatabase implements AutoCloseable {
  /** Occurs nowhere else, so that a test can search any output for it. */
  private static final String PASSWORD = "Zq7-s3cret-Xv9";

  /**
   * That password, hashed with 1 iteration in place of 4,096, which slow each login of a new JVM.
   */
  private static final String VERIFIER =
      "SCRAM-SHA-256$1:ZGJ3LXRlc3Qtc2FsdC0wMQ==$s18d7+P+ON4fwkgGZtohcE/hvp1iXu4NMI8ZXY5S4q8=:7LLrGcOzHr8KF7DrwoZmAVP6hUm0z1HN8g3d/RUYs7E=";

  private static final AtomicInteger NUMBERS = new AtomicInteger();

  private final TestServer server;
  private final String name = "db_" + NUMBERS.incrementAndGet();
  private final String owner;

  private TestDatabase(TestServer server) {
    this.server = server;
    this.owner = createRole();
  }

  static TestDatabase create(TestServer server) {
    TestDatabase database = new TestDatabase(server);
    server.execute("CREATE DATABASE " + database.name + " OWNER " + database.owner);
    return database;
  }

  public TestServer server() {
    return server;
  }

  public String name() {
    return name;
  }

  public String owner() {
    return owner;
  }

  /** Returns the password of the owner and of every role from {@link #createRole}. */
  public String password() {
    return PASSWORD;
  }

  public int port() {
    return server.port();
  }

  /** Returns the owner's URL, password included. */
  public String url() {
    return urlAs(owner());
  }

  /** Returns the target of the owner's URL. */
  public Target target() {
    return Target.ofUrl(url());
  }

  public String urlAs(String role) {
    return url(role, PASSWORD);
  }

  public String superuserUrl() {
    return url("postgres", server.password());
  }

  /** Returns a URL without credentials. */
  public String jdbcUrl() {
    return server.jdbcUrl(name);
  }

  public Connection connect() throws SQLException {
    return connectAs(owner());
  }

  public Connection connectAs(String role) throws SQLException {
    return DriverManager.getConnection(jdbcUrl(), role, PASSWORD);
  }

  public Connection connectAsSuperuser() throws SQLException {
    return server.connect(name);
  }

  /** Returns a source of the owner's connections. */
  public DataSource dataSource() {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(jdbcUrl());
    source.setUser(owner());
    source.setPassword(PASSWORD);
    return source;
  }

  /** Creates a role that may log in and nothing else, and returns its name. */
  public String createRole() {
    String role = "role_" + NUMBERS.incrementAndGet();
    server.execute("CREATE ROLE " + role + " LOGIN PASSWORD '" + VERIFIER + "'");
    return role;
  }

  /** Sends each string in auto-commit, all on one new connection of the owner. */
  public void execute(String... sql) {
    Sql.execute(this::connect, sql);
  }

  public void executeAsSuperuser(String... sql) {
    Sql.execute(this::connectAsSuperuser, sql);
  }

  /** Returns the rows that the owner sees: columns joined by {@code |}, NULL as {@code null}. */
  public List<String> query(String sql) {
    return Sql.query(this::connect, sql);
  }

  /**
   * Returns the sorted row literals, such as {@code (1,"a b",)}, of each table outside schema dbw,
   * by {@code schema.table}. A row is listed once, under the partition or child that stores it.
   */
  public Map<String, List<String>> dump() {
    String tables =
        """
        SELECT format('%I.%I', nspname, relname)
        FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind = 'r' AND nspname !~ '^pg_' AND nspname NOT IN ('dbw', 'information_schema')
        """;
    Map<String, List<String>> dump = new TreeMap<>();
    for (String table : Sql.query(this::connectAsSuperuser, tables)) {
      String rows = "SELECT pg_catalog.format('%s', t.*) FROM ONLY " + table + " t";
      dump.put(table, Sql.query(this::connectAsSuperuser, rows).stream().sorted().toList());
    }
    return dump;
  }

  /** Returns the constraints, and the triggers, rules and row security with their modes. */
  public List<String> definitions() {
    return query(
        """
        SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid))
        FROM pg_constraint WHERE conparentid = 0 AND conrelid >= 16384
        UNION ALL SELECT concat_ws(' ', tgrelid::regclass, tgname, tgenabled) FROM pg_trigger WHERE tgconstrrelid = 0
        UNION ALL SELECT concat_ws(' ', rulename, ev_enabled) FROM pg_rewrite WHERE oid >= 16384
        UNION ALL SELECT relname::text FROM pg_class WHERE relforcerowsecurity
        ORDER BY 1
        """);
  }

  /** Drops the database. Its roles stay, since a copy of the database may still refer to them. */
  @Override
  public void close() {
    server.execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
  }

  private String url(String role, String password) {
    return "postgresql://%s:%s@%s:%d/%s".formatted(role, password, server.host(), port(), name);
  }
}
