package com.dbw.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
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

    /**
     * Looks up the words of a statement and of the views and functions that it uses, so that masks
     * reach through those. It is called after a result's last row, in the same transaction.
     *
     * @param names in lower case. Most are not those of a table, a view or a function
     */
    List<Definition> definitions(Connection connection, Set<String> names) throws SQLException;
  }

  /** What a name in a statement stands for. */
  sealed interface Definition {
    /** Returns the name, without its schema. */
    String name();

    /** A table, with the names of those that share rows with it: its ancestors and descendants. */
    record Stored(String name, List<String> columns, List<String> related) implements Definition {}

    /** A view. Without its SELECT, any mask hides all its columns. */
    record Derived(String name, List<String> columns, @Nullable String sql) implements Definition {}

    /**
     * A function.
     *
     * @param source in any language; empty if it is not known
     * @param opaque whether it may read tables that its source does not name, as with SQL that is
     *     built at run time. Any mask then hides its result
     */
    record Routine(String name, String source, boolean opaque) implements Definition {
      /** Describes a function that reads only what its source names. */
      public Routine(String name, String source) {
        this(name, source, false);
      }
    }
  }

  /**
   * A column of a result.
   *
   * @param table the table or view that it comes from, without its schema; empty unless certain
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
