package com.dbw.jdbc.internal.proxy;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** What a statement's last execution left behind: on itself, on its twin, or on dbw's commit. */
final class StatementResults {
  private final Statement original;
  private volatile @Nullable RewrittenStatement twin;

  /** The warnings that were taken from earlier entries of a batch, and those of the commit. */
  private @Nullable SQLWarning kept;

  private @Nullable SQLWarning lastKept;

  StatementResults(Statement original) {
    this.original = original;
  }

  void forget() {
    forgetTwin();
    kept = null;
    lastKept = null;
  }

  void forgetTwin() {
    // A volatile write would cost every read.
    if (twin != null) {
      twin = null;
    }
  }

  void comeFrom(RewrittenStatement running) {
    twin = running;
  }

  /** Answers a question about results, counts, keys or warnings. */
  @Nullable Object to(Method method, Object[] arguments) throws SQLException {
    Object answer = narrow(method, JdbcProxy.call(source(), method, arguments));
    if (kept != null && method.getName().equals("clearWarnings")) {
      kept = null;
      lastKept = null;
    }
    return kept != null && method.getName().equals("getWarnings") ? kept : answer;
  }

  @Nullable Object narrow(Method method, @Nullable Object answer) throws SQLException {
    RewrittenStatement answering = twin;
    return answering == null ? answer : answering.narrow(method, answer);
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
    RewrittenStatement answering = twin;
    if (answering != null) {
      answering.statement.cancel();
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
    RewrittenStatement answering = twin;
    return answering == null ? original : answering.statement;
  }
}
