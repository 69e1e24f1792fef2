package com.dbw.h2;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.SQLException;
import java.util.Locale;

/** What H2's errors mean. The numbers are those of {@code org.h2.api.ErrorCode}. */
final class H2Errors {
  static final int CANNOT_DROP = 90107;

  private H2Errors() {}

  /** Returns H2's number for an error, or 0. */
  static int code(DatabaseException error) {
    return error.getCause() instanceof SQLException cause ? cause.getErrorCode() : 0;
  }

  /** Tells whether a schema, table, column or function is not there. */
  static boolean isNotFound(int code) {
    return switch (code) {
      case 42102, 42103, 42104, 42122, 90022, 90079 -> true;
      default -> false;
    };
  }

  static DatabaseException explain(SQLException error, String place) {
    // The statement follows H2's own words, and may hold a masked value.
    String text =
        String.valueOf(error.getMessage())
            .replaceFirst("(?s)(; SQL statement:|\\R| \\[\\d+-\\d+]).*", "");
    int code = error.getErrorCode();
    if (isNotFound(code) && text.toLowerCase(Locale.ROOT).matches(".*\"dbw(_\\w+)?\".*")) {
      return new DatabaseException(
          Reason.NOT_INSTALLED, "dbw's objects are missing in %s.".formatted(place), error);
    }
    Meaning meaning = meaning(code);
    // The error of a URL quotes that URL, with its password.
    boolean quotesUrl = code == 90046 || code == 90011;
    return new DatabaseException(
        meaning.reason, meaning.words.formatted(place, text), quotesUrl ? null : error);
  }

  /** The words have a place for the database, and may have one for H2's text. */
  private record Meaning(Reason reason, String words) {}

  private static Meaning meaning(int code) {
    return switch (code) {
      case 28000 ->
          new Meaning(Reason.PASSWORD, "Cannot log in to %s. Check the user and the password.");
      case 50200, 40001, 90131 ->
          new Meaning(
              Reason.BLOCKED,
              "Another transaction holds a lock in %s: %s. Commit it or roll it back.");
      case 90146, 90149, 90013 ->
          new Meaning(Reason.UNAVAILABLE, "There is no database %s. Check the URL.");
      case 90020 ->
          new Meaning(
              Reason.UNAVAILABLE,
              "Another process has %s open. Run dbw in that process, or let both connect to an H2"
                  + " server.");
      case 90067, 90098, 90121, 90007, 8000 ->
          new Meaning(Reason.UNAVAILABLE, "No connection to %s: %s.");
      case 90046, 90011 ->
          new Meaning(
              Reason.OTHER,
              "H2 does not take the URL of %s. Check its form: a path starts with ./, ~/ or /.");
      case 90040, 90096 ->
          new Meaning(
              Reason.OTHER,
              "%s reports: %s. Only an admin can watch tables: connect as one, such as the user who made"
                  + " the database.");
      case 90086, 90134 ->
          new Meaning(
              Reason.OTHER,
              "%s cannot load dbw's trigger: %s. Put com.dbw:dbw-h2 on the class path of the"
                  + " process that has the database open, and in h2.allowedClasses if that is set.");
      case 23503, 23506 ->
          new Meaning(Reason.OTHER, "A row of %s would refer to one that is not there.");
      case 23505 -> new Meaning(Reason.OTHER, "Another row of %s has the same unique key.");
      default -> new Meaning(Reason.OTHER, "%s reports: %s.");
    };
  }
}
