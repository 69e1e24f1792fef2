package com.dbw.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * How a kind of database runs a watched query, where plain JDBC would not give its canonical text.
 * A dialect may offer it as a {@link java.util.ServiceLoader} service. It holds no state.
 */
public interface QuerySupport {
  /** Returns the {@link Dialect#type()} that it serves. */
  String type();

  /** Returns a reader for one query. It is used by one thread at a time. */
  Reader reader(Link link);

  /** Prepares and describes each run of a query. */
  interface Reader {
    /** Starts a read-only transaction. The caller rolls back and restores auto-commit. */
    void begin(Connection connection) throws SQLException;

    /** Describes a column of a result, counted from 1, before any row is read. */
    Field field(ResultSet result, int position) throws SQLException;
  }

  /**
   * A column of a result.
   *
   * @param table the table that it comes from, without its schema; empty if that is not known
   * @param origin its name in that table; empty if that is not known
   */
  record Field(Column column, String table, String origin, Cell cell) {}

  /** Reads one column of the current row. */
  @FunctionalInterface
  interface Cell {
    /** Returns the canonical text in UTF-8, or null for NULL. */
    byte @Nullable [] read() throws SQLException;

    /** Returns a text as {@link #read} does. */
    static byte @Nullable [] of(@Nullable String text) {
      return text == null ? null : text.getBytes(UTF_8);
    }
  }
}
