package com.dbw.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.antlr.CaseChangingCharStream;
import io.debezium.ddl.parser.oracle.generated.PlSqlLexer;
import io.debezium.ddl.parser.oracle.generated.PlSqlParser;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;

/** Debezium's grammar of Oracle's SQL and PL/SQL. What it parses may still not compile. */
final class Grammar {
  private Grammar() {}

  /** Takes statements as JDBC sends them. */
  static void assertAllParse(Collection<String> statements) {
    assertThat(statements).isNotEmpty();
    assertThat(statements)
        .flatMap(sql -> errors(sql.replace("?", ":v") + (sql.endsWith(";") ? "" : ";")))
        .isEmpty();
  }

  static List<String> errors(String script) {
    List<String> errors = new ArrayList<>();
    BaseErrorListener listener =
        new BaseErrorListener() {
          @Override
          public void syntaxError(
              Recognizer<?, ?> by,
              Object at,
              int line,
              int col,
              String text,
              RecognitionException e) {
            String shown = script.lines().skip(line - 1).findFirst().orElse("");
            errors.add("%.100s: %s".formatted(text, shown));
          }
        };
    PlSqlLexer lexer =
        new PlSqlLexer(new CaseChangingCharStream(CharStreams.fromString(script), true));
    lexer.removeErrorListeners();
    lexer.addErrorListener(listener);
    PlSqlParser parser = new PlSqlParser(new CommonTokenStream(lexer));
    parser.removeErrorListeners();
    parser.addErrorListener(listener);
    parser.sql_script();
    return errors;
  }
}
