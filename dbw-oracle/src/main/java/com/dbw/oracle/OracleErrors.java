package com.dbw.oracle;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;

/** Turns the driver's errors into one line with cause and remedy. */
final class OracleErrors {
  /** dbw's own error number, for a transaction that was open before a trigger was enabled. */
  static final int OPEN_TRANSACTION = 20054;

  private OracleErrors() {}

  /** A template takes the place, then Oracle's words. */
  private record Advice(Reason reason, String template) {}

  static DatabaseException explain(SQLException error, String place) {
    // Further lines may quote a row. A connection's id would make each retry's message differ, and
    // so be printed again.
    String text =
        String.valueOf(error.getMessage())
            .replaceFirst("(?s)\\R.*", "")
            .replaceAll(",? *(\\(CONNECTION_ID=[^)]*\\)|\\w+ lapse \\d+ ms\\.?)", "")
            .replaceFirst("[.\\s]+$", "");
    Advice advice = advice(error);
    return new DatabaseException(advice.reason, advice.template.formatted(place, text), error);
  }

  /** Returns the number of the ORA error behind an exception, or 0. */
  static int code(DatabaseException error) {
    return error.getCause() instanceof SQLException cause ? cause.getErrorCode() : 0;
  }

  private static Advice advice(SQLException error) {
    return switch (error.getErrorCode()) {
      case 1005, 1017 ->
          new Advice(
              Reason.PASSWORD,
              "The password for %s is wrong or missing, or there is no such user. Give it in the"
                  + " config or the URL.");
      case 28000, 28001 ->
          new Advice(Reason.OTHER, "Cannot log in as %s: %s. Have the account reset.");
      case 1031, 1045, 1536, 1950 ->
          new Advice(
              Reason.OTHER,
              "%s lacks a privilege: %s. dbw needs CREATE SESSION, TABLE, SEQUENCE, PROCEDURE and"
                  + " TRIGGER, and a tablespace quota.");
      case 6550 ->
          new Advice(
              Reason.OTHER,
              "A PL/SQL block does not compile for %s: %s. The user needs EXECUTE on DBMS_UTILITY.");
      case 17056 ->
          new Advice(
              Reason.OTHER,
              "The driver lacks the character set of %s. Get Oracle's orai18n.jar, and start dbw as"
                  + " java -cp dbw.jar:orai18n.jar com.dbw.app.Dbw.");
      case 942 ->
          new Advice(
              Reason.NOT_INSTALLED,
              "A table is missing or out of reach for %s: %s. Starting a watch creates dbw's own.");
      // 1013 is the end of a statement's timeout.
      case 54, 60, 1013, 4020, 4021, 8177, 30006, OPEN_TRANSACTION ->
          new Advice(Reason.BLOCKED, "Another session holds a lock in %s: %s. Let it finish.");
      case 955, 1408, 2289, 4043, 4080, 4081 ->
          new Advice(
              Reason.BLOCKED,
              "Another dbw is changing its objects in %s, or something else has their name: %s.");
      case 12154, 12505, 12514, 12541, 17820, 17868 ->
          new Advice(
              Reason.UNAVAILABLE,
              "Cannot reach %s: %s. Check host, port and service, and that the server is running.");
      // The session has ended, the server is starting or stopping, or the network has failed.
      case 28, 1012, 2396 -> lost();
      case 1033, 1034, 1089, 1109, 12516, 12519, 12520, 12528 -> lost();
      case 3113, 3114, 3135, 12170, 12537, 17002, 17008, 17800 -> lost();
      default ->
          error instanceof SQLRecoverableException
                  || String.valueOf(error.getSQLState()).startsWith("08")
              ? lost()
              : new Advice(Reason.OTHER, "%s reports: %s.");
    };
  }

  private static Advice lost() {
    return new Advice(Reason.UNAVAILABLE, "No connection to %s: %s.");
  }
}
