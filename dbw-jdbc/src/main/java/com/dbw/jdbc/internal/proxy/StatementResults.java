package com.dbw.jdbc.internal.proxy;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The results, counts, keys and warnings of a statement's last execution. They come from the
 * application's statement, or from the rewritten one that ran in its place.
 */
final class StatementResults {
  private final Statement original;
  private volatile @Nullable RewrittenStatement rewritten;

  /** The warnings that were taken from earlier entries of a batch, and those of the commit. */
  private @Nullable SQLWarning kept;

  private @Nullable SQLWarning lastKept;

  StatementResults(Statement original) {
    this.original = original;
  }

  void reset() {
    forgetRewritten();
    kept = null;
    lastKept = null;
  }

  void forgetRewritten() {
    // A volatile write would cost every read.
    if (rewritten != null) {
      rewritten = null;
    }
  }

  void use(RewrittenStatement running) {
    rewritten = running;
  }

  /** Answers a question about results, counts, keys or warnings. */
  @Nullable Object get(Method method, Object[] arguments) throws SQLException {
    Object answer = withoutAddedColumns(method, JdbcProxy.call(source(), method, arguments));
    if (kept != null && method.getName().equals("clearWarnings")) {
      kept = null;
      lastKept = null;
    }
    return kept != null && method.getName().equals("getWarnings") ? kept : answer;
  }

  @Nullable Object withoutAddedColumns(Method method, @Nullable Object answer) throws SQLException {
    RewrittenStatement current = rewritten;
    return current == null ? answer : current.withoutAddedColumns(method, answer);
  }

  /** Saves the warnings so far from the next entry of a batch. */
  void keepWarnings() throws SQLException {
    Statement source = source();
    SQLWarning warnings = source.isClosed() ? null : source.getWarnings();
    if (warnings != null) {
      source.clearWarnings();
      keep(warnings);
    }
  }

  /** Adds warnings after those of the statement. */
  void warnLast(SQLWarning warnings) {
    try {
      keepWarnings();
    } catch (SQLException e) {
      // A statement that cannot give its warnings will tell the application so itself.
    }
    keep(warnings);
  }

  void cancel() throws SQLException {
    RewrittenStatement current = rewritten;
    if (current != null) {
      current.statement.cancel();
    }
  }

  private void keep(SQLWarning warnings) {
    if (lastKept == null) {
      kept = warnings;
    } else {
      lastKept.setNextWarning(warnings);
    }
    lastKept = warnings;
  }

  private Statement source() {
    RewrittenStatement current = rewritten;
    return current == null ? original : current.statement;
  }
}
