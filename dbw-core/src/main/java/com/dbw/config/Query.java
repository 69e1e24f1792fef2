package com.dbw.config;

import com.dbw.UsageException;
import com.dbw.internal.text.SqlTokens;
import java.util.List;
import java.util.regex.MatchResult;

/**
 * A query whose result is watched.
 *
 * @param name what its changes show under, in place of a table
 * @param sql one statement, without a closing semicolon
 * @param key the columns by which rows are matched. If empty: {@code _id}, else the whole row
 */
public record Query(String name, String sql, List<String> key) {
  /** The name of a query that was given none. */
  public static final String UNNAMED = "query";

  public Query {
    if (name.isBlank()) {
      throw new UsageException("A query's name is empty. Fill it in.");
    }
    // As --sql "$(cat report.sql)" gives it, a text may start with a byte order mark.
    sql = oneStatement(name, sql.replaceFirst("^\\uFEFF", ""));
    key = List.copyOf(key);
  }

  /** Returns what a message calls it within a sentence. */
  public String subject() {
    return name.equals(UNNAMED) ? "the query" : "query '" + name + "'";
  }

  /** Returns what a message calls it at the start of a sentence. */
  public String title() {
    return title(name);
  }

  private static String title(String name) {
    return name.equals(UNNAMED) ? "The query" : "Query '" + name + "'";
  }

  /** Some drivers would run them all: "select 1; commit; delete …" leaves the read-only mode. */
  private static String oneStatement(String name, String sql) {
    int end = -1;
    for (MatchResult token : SqlTokens.of(sql)) {
      if (token.group().equals(";")) {
        end = end < 0 ? token.start() : end;
      } else if (end >= 0) {
        throw new UsageException(
            title(name) + " has more than one statement. Give a single SELECT.");
      }
    }
    String statement = (end < 0 ? sql : sql.substring(0, end)).strip();
    if (statement.isEmpty()) {
      throw new UsageException(title(name) + " has no SQL. Give a SELECT.");
    }
    return statement;
  }
}
