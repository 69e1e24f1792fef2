package com.dbw.it.api;

import com.dbw.Changes;
import com.dbw.it.support.DatabaseTest;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A database with two small tables. */
abstract class ApiTest extends DatabaseTest {

  @BeforeEach
  void createTables() {
    db.execute(
        "create table item (id int primary key, name text, stock int)",
        "create table note (body text)",
        "insert into item values (1, 'mug', 10), (2, 'tea', 20)");
  }

  HikariDataSource pool(int size, boolean autoCommit) {
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(db.dataSource());
    pool.setMaximumPoolSize(size);
    pool.setAutoCommit(autoCommit);
    return pool;
  }

  List<String> tablesWithTriggers() {
    return db.query(
        "select distinct tgrelid::regclass::text from pg_trigger where not tgisinternal");
  }

  boolean isInstalled() {
    return !db.query("select from pg_namespace where nspname = 'dbw'").isEmpty();
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static String note(Object body) {
    return "insert into note values ('" + body + "')";
  }

  static List<String> notes(Changes changes) {
    return changes.table("note").operations().stream()
        .map(operation -> operation.row().get("body").asString())
        .toList();
  }
}
