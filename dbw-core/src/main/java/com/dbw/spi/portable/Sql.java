package com.dbw.spi.portable;

import com.dbw.spi.Link;
import com.dbw.spi.RowReader;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Plain JDBC on a {@link Link}. Any method may throw {@link com.dbw.spi.DatabaseException}. */
public final class Sql {
  private static final int FETCH_SIZE = 500;

  private final Link link;
  private final @Nullable Backend backend;

  public Sql(Link link) {
    this(link, null);
  }

  /** Puts the backend's own schema before each name that starts with {@code dbw_}. */
  Sql(Link link, @Nullable Backend backend) {
    this.link = link;
    this.backend = backend;
  }

  String qualified(String sql) {
    return Optional.ofNullable(backend)
        .flatMap(Backend::ownSchema)
        .map(schema -> sql.replace(" dbw_", " " + schema + ".dbw_"))
        .orElse(sql);
  }

  String firstNumberQuery() {
    return Objects.requireNonNull(backend).firstNumberQuery();
  }

  public Link link() {
    return link;
  }

  /** Runs a query, and reads its result. */
  public <T> T query(String sql, RowReader<T> reader, @Nullable Object... values) {
    return link.call(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(qualified(sql))) {
            statement.setFetchSize(FETCH_SIZE);
            bind(statement, values);
            try (ResultSet result = statement.executeQuery()) {
              return reader.read(result);
            }
          }
        });
  }

  /** Runs a query, and reads each row. */
  public <T> List<T> list(String sql, RowReader<T> row, @Nullable Object... values) {
    return query(sql, result -> RowReader.each(result, row), values);
  }

  /** Runs a query, and reads its first row. */
  public <T> Optional<T> first(String sql, RowReader<T> row, @Nullable Object... values) {
    return query(
        sql, result -> result.next() ? Optional.of(row.read(result)) : Optional.empty(), values);
  }

  /** Returns the first column of each row. */
  public List<String> texts(String sql, @Nullable Object... values) {
    return list(sql, row -> row.getString(1), values);
  }

  /** Returns a query's one number, with 0 for NULL or no row. */
  public long number(String sql, @Nullable Object... values) {
    return first(sql, row -> row.getLong(1), values).orElse(0L);
  }

  /** Runs a statement with values. */
  public void update(String sql, @Nullable Object... values) {
    batch(sql, List.<Object[]>of(values));
  }

  /** Runs a statement as it is, with no parameters or escapes, and counts the rows it changed. */
  public int execute(String sql) {
    return execute(sql, Duration.ZERO);
  }

  /** Like {@link #execute(String)}, but has the driver cancel it after some whole seconds. */
  public int execute(String sql, Duration longest) {
    return link.call(
        connection -> {
          try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setQueryTimeout((int) longest.toSeconds());
            statement.execute(qualified(sql));
            return statement.getUpdateCount();
          }
        });
  }

  /** Runs a statement once for each list of values. */
  void batch(String sql, List<Object[]> rows) {
    link.run(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(qualified(sql))) {
            for (Object[] values : rows) {
              bind(statement, values);
              statement.addBatch();
            }
            statement.executeBatch();
          }
        });
  }

  /** Runs work as one transaction. */
  public <T> T transaction(Supplier<T> work) {
    return link.call(
        connection -> {
          connection.setAutoCommit(false);
          T result;
          try {
            result = work.get();
            connection.commit();
          } catch (Throwable e) {
            try {
              connection.rollback();
              connection.setAutoCommit(true);
            } catch (SQLException lost) {
              e.addSuppressed(lost);
            }
            throw e;
          }
          connection.setAutoCommit(true);
          return result;
        });
  }

  /** Like {@link #transaction}, for work without a result. */
  public void atomically(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        });
  }

  private static void bind(PreparedStatement statement, @Nullable Object... values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      if (values[i] == null) {
        statement.setNull(i + 1, Types.VARCHAR);
      } else {
        statement.setObject(i + 1, values[i]);
      }
    }
  }
}
