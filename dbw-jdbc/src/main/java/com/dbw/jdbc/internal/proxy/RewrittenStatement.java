package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.vendor.GeneratedKeysRequest;
import com.dbw.jdbc.internal.vendor.RewrittenSql;
import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The statement that runs in place of the application's, and also returns the changed rows. */
final class RewrittenStatement {
  final RewrittenSql rewrite;
  final Statement statement;
  private final GeneratedKeysRequest keys;
  private @Nullable Statement unused;

  private RewrittenStatement(RewrittenSql rewrite, Statement statement, GeneratedKeysRequest keys) {
    this.rewrite = rewrite;
    this.statement = statement;
    this.keys = keys;
  }

  static RewrittenStatement of(
      Connection connection, RewrittenSql rewrite, GeneratedKeysRequest keys, Statement original)
      throws SQLException {
    int type = original.getResultSetType();
    Statement statement;
    if (!(original instanceof PreparedStatement)) {
      statement = connection.createStatement(type, ResultSet.CONCUR_READ_ONLY);
    } else if (rewrite.keys() instanceof String[] names) {
      statement = connection.prepareStatement(rewrite.sql(), names);
    } else if (rewrite.keys() instanceof Integer mode) {
      statement = connection.prepareStatement(rewrite.sql(), mode);
    } else {
      statement = connection.prepareStatement(rewrite.sql(), type, ResultSet.CONCUR_READ_ONLY);
    }
    return new RewrittenStatement(rewrite, statement, keys);
  }

  void close() throws SQLException {
    statement.close();
    if (unused != null) {
      unused.close();
    }
  }

  /** Tells whether this is the rewritten statement that a rewrite calls for. */
  boolean isFor(RewrittenSql other) {
    return rewrite.sql().equals(other.sql()) && Objects.deepEquals(rewrite.keys(), other.keys());
  }

  @Nullable Object run(Method method, int timeoutSeconds) throws SQLException {
    if (statement.getQueryTimeout() != timeoutSeconds) {
      statement.setQueryTimeout(timeoutSeconds);
    }
    // With a fetch size, the rows could not be read twice.
    statement.setFetchSize(0);
    try {
      Object result =
          statement instanceof PreparedStatement
              ? JdbcProxy.call(statement, method)
              : runText(method.getName());
      if (method.getName().endsWith("Batch")
          && !rewrite.addition().isEmpty()
          && !keys.areWanted()) {
        // After a batch with RETURNING the driver keeps a count, which it would not have kept.
        statement.getMoreResults();
      }
      return result;
    } catch (BatchUpdateException e) {
      throw withoutAddition(e);
    }
  }

  private @Nullable Object runText(String method) throws SQLException {
    Object request = rewrite.keys();
    try {
      return request == null
          ? JdbcProxy.call(
              statement, Statement.class.getMethod(method, String.class), rewrite.sql())
          : JdbcProxy.call(
              statement,
              Statement.class.getMethod(
                  method, String.class, request instanceof Integer ? int.class : String[].class),
              rewrite.sql(),
              request);
    } catch (NoSuchMethodException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Takes dbw's addition out of the message of a failed batch, which quotes the statement. */
  private BatchUpdateException withoutAddition(BatchUpdateException e) {
    if (rewrite.addition().isEmpty() || e.getMessage() == null) {
      return e;
    }
    BatchUpdateException plain =
        new BatchUpdateException(
            e.getMessage().replace(rewrite.addition(), ""),
            e.getSQLState(),
            e.getErrorCode(),
            e.getLargeUpdateCounts(),
            e.getCause());
    plain.setNextException(e.getNextException());
    return plain;
  }

  /** Returns the result that holds the rows, with all of its columns. */
  ResultSet rows() throws SQLException {
    return rewrite.keys() == null ? statement.getResultSet() : statement.getGeneratedKeys();
  }

  /**
   * Returns a call's result as the application's own statement would have, without dbw's columns.
   */
  @Nullable Object withoutAddedColumns(Method method, @Nullable Object answer) throws SQLException {
    boolean isKeys = method.getName().equals("getGeneratedKeys");
    if (isKeys && !keys.areWanted()) {
      // What the driver gives when there are no keys.
      unused = unused == null ? statement.getConnection().createStatement() : unused;
      return unused.getGeneratedKeys();
    }
    return answer instanceof ResultSet result && isKeys == (rewrite.keys() != null)
        ? new HiddenColumnsResultSet(result, rewrite.hidden()).as(ResultSet.class)
        : answer;
  }
}
