package com.dbw.jdbc.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserTokenManager;
import net.sf.jsqlparser.parser.SimpleCharStream;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;

/** A text as JSqlParser's lexer splits it, read only as far as it is asked for. */
final class SqlTokens {
  private static final int BUFFER = 256;

  private final String sql;
  private final CCJSqlParserTokenManager lexer;
  private final List<Token> tokens = new ArrayList<>();
  private boolean ended;

  SqlTokens(String sql) {
    this.sql = sql;
    this.lexer =
        new CCJSqlParserTokenManager(new SimpleCharStream(new StringProvider(sql), 1, 1, BUFFER));
  }

  boolean has(int index) {
    while (!ended && tokens.size() <= index) {
      read();
    }
    return index >= 0 && index < tokens.size();
  }

  /** Returns a token as written, or nothing where there is none. */
  String image(int index) {
    return has(index) ? tokens.get(index).image : "";
  }

  /** Returns a token in lower case. */
  String word(int index) {
    return image(index).toLowerCase(Locale.ROOT);
  }

  boolean is(int index, String word) {
    return image(index).equalsIgnoreCase(word);
  }

  /** Returns the first place of a word outside parentheses, or -1. */
  int outside(String word) {
    for (int i = 0; has(i); i = after(i)) {
      if (is(i, word)) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the place after a token, or after the parentheses that it opens. */
  int after(int index) {
    int at = index;
    int depth = 0;
    do {
      depth += step(at);
      at++;
    } while (depth > 0 && has(at));
    return at;
  }

  /** Returns by how much a token changes the depth of parentheses. */
  int step(int index) {
    return is(index, "(") ? 1 : is(index, ")") ? -1 : 0;
  }

  /** Returns where each statement starts. */
  List<Integer> starts() {
    List<Integer> starts = new ArrayList<>();
    for (int i = 0; has(i); i++) {
      if (!is(i, ";") && (i == 0 || is(i - 1, ";"))) {
        starts.add(i);
      }
    }
    return starts;
  }

  /** Returns the text up to the end of a token that has been read. */
  String through(int index) {
    return sql.substring(0, tokens.get(index).absoluteEnd - 1);
  }

  /** Returns the text up to the first semicolon. */
  String statement() {
    int end = outside(";");
    return end < 0 ? sql : sql.substring(0, tokens.get(end).absoluteBegin - 1);
  }

  /** Returns the text with each token replaced, and a space for whatever stood between two. */
  String rewrite(IntFunction<String> replacement) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; has(i); i++) {
      boolean apart = i > 0 && tokens.get(i - 1).absoluteEnd != tokens.get(i).absoluteBegin;
      text.append(apart ? " " : "").append(replacement.apply(i));
    }
    return text.toString();
  }

  private void read() {
    Token token;
    try {
      token = lexer.getNextToken();
    } catch (TokenMgrException e) {
      throw new CannotCaptureException("JSqlParser cannot read it");
    }
    if (token.kind == CCJSqlParserConstants.EOF) {
      ended = true;
    } else if (token.kind == CCJSqlParserConstants.ST_SEMICOLON && !token.image.equals(";")) {
      // The lexer also ends a statement at empty lines, as script tools do.
      CannotCaptureException.unless(
          token.image.isBlank(), "JSqlParser takes a line of it for a separator");
    } else {
      boolean escapes = token.image.regionMatches(true, 0, "e'", 0, 2);
      CannotCaptureException.unless(
          !escapes || !token.image.contains("\\'"), "JSqlParser cannot read an escaped quote");
      tokens.add(token);
    }
  }
}
