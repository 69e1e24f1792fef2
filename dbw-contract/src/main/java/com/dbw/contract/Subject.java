package com.dbw.contract;

import com.dbw.config.Target;
import com.dbw.spi.portable.OwnTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A fresh, empty database for one test of a contract. */
public interface Subject extends AutoCloseable {

  /** What a source may lack. A test that needs it is reported as skipped. */
  enum Capability {
    /** Two transactions can have uncommitted changes at once. */
    CONCURRENT_WRITERS,
    /** The operations of one transaction are told apart from those of the next. */
    TRANSACTIONS,
    /** Rows of a table without a primary key are seen, old values included. */
    KEYLESS_TABLES,
    /** What foreign keys cascade to is seen. */
    CASCADES,
    TRUNCATE,
    /** A column that is added while the source runs is seen from its first change on. */
    SEAMLESS_DDL
  }

  /** Returns how dbw reaches the database, watching all of its tables. */
  Target target();

  /** Opens a connection of the application, in auto-commit. */
  Connection connect() throws SQLException;

  default boolean has(Capability capability) {
    return true;
  }

  /** Returns how the application's connections name one of dbw's tables. */
  default String nameOf(OwnTable table) {
    return table.sqlName();
  }

  /** Starts the source, and returns once it sees changes. */
  default Tap watch() {
    return Tap.on(target());
  }

  /** Runs each statement in auto-commit, on one new connection. */
  default void execute(String... statements) throws SQLException {
    try (Connection connection = connect()) {
      execute(connection, statements);
    }
  }

  /** Runs each statement on a connection. */
  static void execute(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String each : statements) {
        statement.execute(each);
      }
    }
  }

  /** Returns a table's rows in sorted order, each as its values joined by {@code |}. */
  default List<String> rows(String table) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("select * from " + table)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          String text = result.getString(i);
          row.add(text == null ? "NULL" : text);
        }
        rows.add(row.toString());
      }
    }
    rows.sort(null);
    return rows;
  }

  /** Drops the database. */
  @Override
  void close();
}
