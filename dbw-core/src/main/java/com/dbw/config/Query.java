package com.dbw.config;

import com.dbw.UsageException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query whose result is watched.
 *
 * @param name what its changes show under, in place of a table
 * @param sql one statement, without a closing semicolon
 * @param key the columns by which rows are matched. If empty: {@code _id}, else the whole row
 */
public record Query(String name, String sql, List<String> key) {
  /** Quoted text and comments, in which a semicolon means nothing; then any other character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)(?<comment>--[^\\n]*+|/\\*.*?\\*/)|'[^']*+'|\"[^\"]*+\"|`[^`]*+`"
              + "|(?<quote>\\$\\w*+\\$).*?\\k<quote>|\\S");

  public Query {
    if (name.isBlank()) {
      throw new UsageException("A query's name is empty. Fill it in.");
    }
    sql = oneStatement(name, sql);
    key = List.copyOf(key);
  }

  /** Some drivers would run a second statement too, and the first could have ended read-only. */
  private static String oneStatement(String name, String sql) {
    int end = -1;
    Matcher token = TOKEN.matcher(sql);
    while (token.find()) {
      if (token.group().equals(";")) {
        end = end < 0 ? token.start() : end;
      } else if (end >= 0 && token.group("comment") == null) {
        throw new UsageException(
            "Query '%s' has more than one statement. Give a single SELECT.".formatted(name));
      }
    }
    String statement = (end < 0 ? sql : sql.substring(0, end)).strip();
    if (statement.isEmpty()) {
      throw new UsageException("Query '%s' has no SQL. Give a SELECT.".formatted(name));
    }
    return statement;
  }
}
