package com.dbw.postgres.internal.connection;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.lang.reflect.InvocationTargetException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Turns the driver's errors into one line with cause and remedy. */
public final class PostgresErrors {
  private PostgresErrors() {}

  /** Returns the error for the user. The place names role, server and database. */
  public static DatabaseException explain(SQLException error, String place) {
    // The driver says only that it could not create a class of ours. The reason is two levels down.
    if (error.getCause() instanceof InvocationTargetException wrapper
        && wrapper.getCause() instanceof SQLException reason) {
      return explain(reason, place);
    }
    String state = Objects.requireNonNullElse(error.getSQLState(), "");
    String text = Sql.firstLine(error);
    // The driver and PgBouncer report password faults as plain connection errors.
    boolean aboutPassword =
        state.startsWith("08") && text.matches(".*\\b(password|authentication failed).*");
    if (state.equals("28P01") || aboutPassword) {
      String fault =
          text.contains("no password")
              ? "%s needs a password. Give it in the URL or config, in PGPASSWORD or in .pgpass."
              : "The password for %s is wrong, or there is no such user. Check both.";
      return new DatabaseException(Reason.PASSWORD, fault.formatted(place), error);
    }
    if (error.getCause() instanceof SSLException tls
        && tls.getCause() instanceof CertificateException) {
      return new DatabaseException(Reason.UNAVAILABLE, untrusted(place, tls), error);
    }
    // A function that is dropped while a query calls it gives an internal error, never translated.
    boolean dropped = state.equals("XX000") && text.startsWith("cache lookup failed for function");
    Advice advice = advice(dropped ? "42883" : state, error);
    return new DatabaseException(
        advice.reason, advice.template.formatted(place, text).strip(), error);
  }

  private static String untrusted(String place, Throwable error) {
    Throwable cause = error;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return ("The certificate of %s is not trusted: %s. Check sslrootcert and sslcrl, which default"
            + " to root.crt and root.crl in ~/.postgresql and hold for every sslmode but disable.")
        .formatted(place, cause.getMessage());
  }

  /** The template is formatted with the place, then the server's message. */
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
              : new Advice(Reason.OTHER, "%s reports: %s.");
    };
  }

  /** The driver also uses state 08001 for a bad parameter, and for a server of the wrong kind. */
  private static String unreachable(SQLException error) {
    if (error.getCause() == null) {
      return "Cannot reach %s: %s. Check the URL, and that the server is running.";
    }
    return error.getCause() instanceof UnknownHostException
        ? "Cannot reach %s: the host is not known. Check its name."
        : "Cannot reach %s. Check the host and the port, and that the server is running.";
  }
}
