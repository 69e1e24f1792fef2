package com.dbw.internal.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts the SQL that a user typed, of any dialect, into words, quoted texts and signs. */
public final class SqlTokens {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?sU)(--[^\\n]*+|/\\*.*?\\*/)|[eE]'(?:[^'\\\\]++|\\\\.|'')*+'|'[^']*+'"
              + "|(?:\"[^\"]*+\")++|`[^`]*+`|(\\$\\w*+\\$).*?\\2|\\w[\\w$]*+|\\S");
  private static final Pattern COMMENT_EDGE = Pattern.compile("/\\*|\\*/");

  private SqlTokens() {}

  /** Returns the tokens, without comments. */
  public static List<MatchResult> of(String sql) {
    List<MatchResult> tokens = new ArrayList<>();
    Matcher token = TOKEN.matcher(sql);
    for (int at = 0; token.find(at); ) {
      at = token.group().startsWith("/*") ? endOfComment(sql, token) : token.end();
      if (token.group(1) == null) {
        tokens.add(token.toMatchResult());
      }
    }
    return tokens;
  }

  /** Comments nest in standard SQL. One that would then never end is of a dialect without that. */
  private static int endOfComment(String sql, MatchResult flat) {
    Matcher edge = COMMENT_EDGE.matcher(sql).region(flat.start(), sql.length());
    for (int depth = 0; edge.find(); ) {
      depth += edge.group().equals("/*") ? 1 : -1;
      if (depth == 0) {
        return edge.end();
      }
    }
    return flat.end();
  }
}
