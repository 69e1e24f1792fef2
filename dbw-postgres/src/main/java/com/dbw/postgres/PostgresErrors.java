package com.dbw.postgres;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Objects;

/** Turns the driver's errors into one line with cause and remedy. */
final class PostgresErrors {
  private PostgresErrors() {}

  static DatabaseException explain(SQLException error, String place) {
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    String text = Sql.firstLine(error);
    // The driver and PgBouncer report password faults as plain connection errors.
    boolean aboutPassword =
        state.startsWith("08") && text.matches(".*(password|authentication failed).*");
    if (state.equals("28P01") || aboutPassword) {
      String fault =
          text.contains("no password")
              ? "%s needs a password. Give it in the URL or config, in PGPASSWORD or in .pgpass."
              : "The password for %s is wrong, or there is no such user. Check both.";
      return new DatabaseException(Reason.PASSWORD, fault.formatted(place), error);
    }
    // A function that is dropped while a query calls it gives an internal error, never translated.
    boolean dropped = state.equals("XX000") && text.startsWith("cache lookup failed for function");
    Advice advice = advice(dropped ? "42883" : state, error);
    return new DatabaseException(
        advice.reason, advice.template.formatted(place, text).strip(), error);
  }

  /** A template takes the place, then the server's words. */
  private record Advice(Reason reason, String template) {}

  private static Advice advice(String state, SQLException error) {
    return switch (state) {
      case "08001" -> new Advice(Reason.UNAVAILABLE, unreachable(error));
      case "3D000" ->
          new Advice(Reason.UNAVAILABLE, "Cannot open %s: %s. Check the name, or create it.");
      case "53300" ->
          new Advice(Reason.UNAVAILABLE, "Cannot open %s: %s. Close another connection.");
      case "28000" ->
          new Advice(Reason.OTHER, "Cannot log in as %s: %s. Check the user and pg_hba.conf.");
      case "42501" ->
          new Advice(
              Reason.OTHER,
              "%s lacks a privilege: %s. Connect as the owner, or have the privilege granted.");
      case "25006" ->
          new Advice(
              Reason.OTHER,
              "%s is read-only: %s. Connect to the primary, as a role that may write.");
      case "42P01", "42883", "3F000", "42704" ->
          new Advice(
              Reason.NOT_INSTALLED,
              "dbw's objects are missing from %s: %s. Starting a watch creates them.");
      case "55P03", "40P01" ->
          new Advice(Reason.BLOCKED, "Another session holds a lock in %s: %s. Let it finish.");
      default ->
          state.matches("08...|57P..|25P0[34]") // the last two are time limits that end a session
              ? new Advice(Reason.UNAVAILABLE, "No connection to %s: %s.")
              : new Advice(Reason.OTHER, "%s reports: %s. Run with -d for details.");
    };
  }

  /** The driver also has this state for a bad parameter, and for a server of the wrong kind. */
  private static String unreachable(SQLException error) {
    if (error.getCause() == null) {
      return "Cannot reach %s: %s. Check the URL, and that the server is running.";
    }
    return error.getCause() instanceof UnknownHostException
        ? "Cannot reach %s: the host is not known. Check its name."
        : "Cannot reach %s. Check the host and the port, and that the server is running.";
  }
}
