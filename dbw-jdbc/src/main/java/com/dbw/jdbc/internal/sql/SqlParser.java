package com.dbw.jdbc.internal.sql;

import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.statement.Statement;

/**
 * Parses with JSqlParser. Each {@code ?} is first replaced with a numbered name such as {@code
 * dbw_parameter_2}, so that a clause cut out of the statement still tells which parameters it has.
 */
final class SqlParser {
  /** With its number, stands for a parameter. */
  static final String PARAMETER = "dbw_parameter_";

  /**
   * Goes before a name that the grammar reserves and the databases do not, such as {@code file}.
   */
  private static final String NAME = "dbw_name_";

  private static final int MAX_LENGTH = 1 << 20;
  private static final int MAX_DEPTH = 50;
  private static final long PARSE_MILLIS = 3000;
  private static final Set<String> BEFORE_NAME = CommandClassifier.words("update into .");
  private static final Set<String> AFTER_NAME =
      CommandClassifier.words("= <> != < > <= >= + || . , ) where");
  private static final Set<String> NEVER_NAMES =
      CommandClassifier.words(
          "null true false end asc desc precision zone varying set update locked");

  private SqlParser() {}

  /**
   * Parses one statement.
   *
   * @throws CannotCaptureException if that fails or takes too long
   */
  static Statement parse(SqlTokens tokens) {
    for (int i = 0, depth = 0; tokens.has(i); i++) {
      depth += tokens.step(i);
      CannotCaptureException.unless(
          depth <= MAX_DEPTH, "it has more than " + MAX_DEPTH + " levels of parentheses");
    }
    try {
      return parse(tokens, false);
    } catch (JSQLParserException first) {
      try {
        return parse(tokens, true);
      } catch (JSQLParserException second) {
        throw new CannotCaptureException("JSqlParser cannot read it");
      }
    }
  }

  /** Returns a token as the application wrote it. */
  static String restore(String image) {
    return image.startsWith(NAME) ? image.substring(NAME.length()) : image;
  }

  private static Statement parse(SqlTokens tokens, boolean hidesNames) throws JSQLParserException {
    AtomicInteger number = new AtomicInteger();
    String text =
        tokens.rewrite(
            i -> {
              String image = tokens.image(i);
              if (image.startsWith("?")) {
                return " " + PARAMETER + number.incrementAndGet() + " " + image.substring(1);
              } else if (i <= 2 && tokens.is(i, "only")) {
                // The grammar lacks ONLY, which the lookup puts back.
                return "";
              }
              return hidesNames && isName(tokens, i) ? NAME + image : image;
            });
    CannotCaptureException.unless(text.length() <= MAX_LENGTH, "it is longer than 1 MiB");
    try {
      return CCJSqlParserUtil.parse(text, parser -> parser.withTimeOut(PARSE_MILLIS));
    } catch (JSQLParserException e) {
      if (e.getCause() instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      CannotCaptureException.unless(
          !(e.getCause() instanceof TimeoutException), "JSqlParser takes too long over it");
      throw e;
    }
  }

  private static boolean isName(SqlTokens tokens, int i) {
    return tokens.image(i).chars().allMatch(c -> Character.isLetter(c) || c == '_')
        && !NEVER_NAMES.contains(tokens.word(i))
        && (BEFORE_NAME.contains(tokens.word(i - 1)) || AFTER_NAME.contains(tokens.word(i + 1)));
  }
}
