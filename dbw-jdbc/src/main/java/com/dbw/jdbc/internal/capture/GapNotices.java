package com.dbw.jdbc.internal.capture;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.sql.Write;
import java.sql.SQLException;

/** Words the notices. They quote neither statements nor errors, which may hold masked values. */
record GapNotices(Database database) {
  private static final String REMEDY = " Trigger capture can see such changes.";

  Notice statement(String reason) {
    return Notice.now(
        database,
        Notice.Cause.STATEMENT_NOT_CAPTURED,
        null,
        "A statement may have changed rows that are not shown: " + reason + "." + REMEDY);
  }

  Notice write(Write write, TableName table, Exception cause) {
    String reason;
    if (cause instanceof SQLException e) {
      reason = "reading them failed with SQLSTATE " + e.getSQLState();
    } else {
      reason =
          cause instanceof CannotCaptureException
              ? cause.getMessage()
              : "reading them failed with " + cause.getClass().getSimpleName();
    }
    return Notice.now(
        database,
        Notice.Cause.STATEMENT_NOT_CAPTURED,
        table,
        "The rows of one %s on %s are not shown: %s.%s"
            .formatted(write.verb(), table, reason, REMEDY));
  }

  Notice indirectWrite(TableName written, TableName watched) {
    return Notice.now(
        database,
        Notice.Cause.STATEMENT_NOT_CAPTURED,
        watched,
        "The rows of a write to %s are not shown, and may be rows of %s. The proxy captures no write through a view, or through a parent that 'tables' does not list."
            .formatted(written, watched));
  }

  Notice becameRelated(TableName written, TableName watched) {
    return Notice.now(
        database,
        Notice.Cause.STATEMENT_NOT_CAPTURED,
        watched,
        "Another client has made %s lead to rows of %s. Writes to it may be missing, for up to a second after that."
            .formatted(written, watched));
  }

  Notice unwrapped() {
    return Notice.now(
        database,
        Notice.Cause.STATEMENT_NOT_CAPTURED,
        null,
        "The application has taken the driver's own object from a connection with unwrap. What it"
            + " writes, commits or rolls back there is not seen."
            + REMEDY);
  }

  Notice transaction(String reason) {
    return Notice.now(
        database,
        Notice.Cause.STATEMENT_NOT_CAPTURED,
        null,
        "A transaction's changes are not shown, and may be committed: " + reason + "." + REMEDY);
  }
}
