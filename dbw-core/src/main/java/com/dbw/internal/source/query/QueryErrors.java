package com.dbw.internal.source.query;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.Query;
import com.dbw.internal.connection.Connector;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * Explains why a query has failed, without showing a masked value.
 *
 * <p>No SQLSTATE proves a message harmless: a function can raise any, and {@code pin::regclass}
 * fails with "relation "1234" does not exist". So under a mask the database's words are shown only
 * if the query fails in the same way when it is merely prepared, which reads no row.
 */
record QueryErrors(Query query, Connector connector, boolean hasMasks) {
  /** A syntax error, an unknown name, or a write. Not a missing right, which others can grant. */
  private static final Pattern USERS_MISTAKE = Pattern.compile("42(?!501).*|3F000|25006|0A000");

  private static final int PING_SECONDS = 5;
  private static final Map<String, String> MEANINGS =
      Map.of(
          "25006", ": it must be a SELECT that writes nothing",
          "42501", ": permission denied",
          "40P01", ": deadlock",
          "55P03", ": a lock was not available",
          "57014", ": cancelled or timed out");

  /** Takes the connection after its rollback. */
  DbwException explain(SQLException error, Connection connection) throws SQLException {
    DatabaseException explained = connector.explain(error);
    if (explained.reason() == Reason.UNAVAILABLE
        && !(hasMasks && connection.isValid(PING_SECONDS))) {
      return explained;
    }
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    boolean isMistake = USERS_MISTAKE.matcher(state).matches();
    if (!hasMasks) {
      return quoting(error, isMistake);
    }
    if (isMistake) {
      try (PreparedStatement statement = connection.prepareStatement(query.sql())) {
        statement.getMetaData();
      } catch (SQLException withoutRows) {
        if (state.equals(withoutRows.getSQLState())) {
          return quoting(withoutRows, true);
        }
      }
    }
    String code = state.isEmpty() ? "error " + error.getErrorCode() : "SQLSTATE " + state;
    String message =
        ("%s failed (%s%s). The database's words could show a masked value: run the query there to"
                + " read them.")
            .formatted(query.title(), code, MEANINGS.getOrDefault(state, ""));
    return isMistake ? new UsageException(message) : new DbwException(message);
  }

  /** A dialect's advice is about dbw's own SQL, so it is left out. */
  private DbwException quoting(SQLException error, boolean isMistake) {
    DatabaseException explained = connector.explain(error);
    Throwable cause = explained.getCause(); // none if the driver's message holds a password
    String firstLine =
        String.valueOf((cause == null ? explained : error).getMessage())
            .replaceFirst("(?s)\\.?(\\R.*)?$", "");
    String message =
        "%s failed: %s. It must be a SELECT that this user may run, and that writes nothing."
            .formatted(query.title(), firstLine);
    return isMistake ? new UsageException(message, cause) : new DbwException(message, cause);
  }
}
