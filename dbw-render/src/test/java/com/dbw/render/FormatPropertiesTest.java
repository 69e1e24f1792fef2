package com.dbw.render;

import static com.dbw.render.Fixtures.AT;
import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.json;
import static com.dbw.render.Fixtures.render;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.style;
import static com.dbw.render.Fixtures.table;
import static com.dbw.render.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatPropertiesTest {
  private static final List<String> PIECES =
      List.of(
          "a",
          "e",
          "word",
          "0123456789",
          " ",
          " ",
          "'",
          "\"",
          "\\",
          "\\n",
          "\n",
          "\t",
          ".",
          "...",
          "NULL",
          "<masked>",
          " | ",
          "\033[31m",
          "\0",
          "\177",
          "\u009b",
          "\u202e",
          "\u200d",
          "\u00a0",
          "\u3000",
          "\u2028",
          "\ufe0f",
          "\u0301",
          "\u0323\u0301\u0302\u0303\u0304",
          "\u00e9",
          "中文",
          "😀",
          "😁",
          "\udb40\udc41",
          "\ud83d");
  private static final Pattern UNSAFE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\xa0\\x{fe0f}&&[^\\n]]");

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void differentValuesNeverLookTheSame(int seed) {
    Random random = new Random(seed);
    for (int i = 0; i < 5000; i++) {
      String start = noise(random, 12);
      String end = noise(random, 6);
      String a = start + noise(random, 2) + end;
      String b = start + noise(random, 2) + end;
      int width = 1 + random.nextInt(30);
      if (a.equals(b)) {
        continue;
      }

      CellPair shown = CellPair.of(new Value.Text(a), new Value.Text(b), width);

      for (Normalizer.Form form : List.of(Normalizer.Form.NFC, Normalizer.Form.NFKC)) {
        assertThat(Normalizer.normalize(shown.before().text(), form).stripTrailing())
            .isNotEqualTo(Normalizer.normalize(shown.after().text(), form).stripTrailing());
      }
      for (Cell cell : List.of(shown.before(), shown.after())) {
        assertThat(cell.width())
            .as(cell.text())
            .isEqualTo(TerminalText.width(cell.text()))
            .isLessThanOrEqualTo(Math.max(width, 17));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void textStaysWithinTheRowWidth(int seed) {
    Random random = new Random(seed);
    for (int i = 0; i < 200; i++) {
      int width = 20 + random.nextInt(100);
      Style style = style(1 + random.nextInt(150), width, "several", "fold");
      Operation operation = operation(random);

      String text = text(style, operation) + text(style, operation, operation(random));

      assertThat(text.lines().filter(line -> TerminalText.width(line) > width)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void nothingUnsafeReachesTheTerminal(int seed) {
    Random random = new Random(seed);
    Style style = style(17, 80, "several", "verbose");
    for (int i = 0; i < 200; i++) {
      Operation operation = operation(random);
      List<List<Operation>> history = List.of(List.of(operation), List.of(operation, operation));

      String lines = render(out -> new LineFormat(out, style), history);
      String json = render(out -> new JsonFormat(out, true), history);
      String text = render(out -> new TextFormat(out, style), history);

      assertThat(lines + json + text).doesNotContainPattern(UNSAFE);
      assertThat(lines + json).hasLineCount(6);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void jsonGivesBackTheExactText(int seed) throws IOException {
    Random random = new Random(seed);
    for (int i = 0; i < 500; i++) {
      // The parser refuses half a surrogate pair in a name, and no database sends one.
      String name = noise(random, 5).replaceAll("\\p{Cs}", "");
      String value = noise(random, 20);
      Table table = table("t", "id", name);
      List<String> tokens = new ArrayList<>();

      try (JsonParser parser =
          new JsonFactory().createParser(json(insert(1, row(table, 1, value))))) {
        while (parser.nextToken() != null) {
          tokens.add(parser.getText());
        }
      }

      assertThat(tokens).containsSequence("after", "{", "id", "1", name, value, "}");
    }
  }

  /** Makes an update with noise in every place that holds a user's text. */
  private static Operation operation(Random random) {
    List<Column> columns = new ArrayList<>();
    List<Object> before = new ArrayList<>();
    List<Object> after = new ArrayList<>();
    for (int i = random.nextInt(8); i >= 0; i--) {
      Column.Kind kind = any(random, List.of(Column.Kind.values()));
      columns.add(new Column(noise(random, 8), "any", kind));
      Object old = value(random, kind);
      before.add(old);
      after.add(random.nextBoolean() ? old : value(random, kind));
    }
    Table table =
        new Table("1", new TableName(noise(random, 3), noise(random, 9)), columns, List.of(0));
    Database database = new Database(noise(random, 4), noise(random, 2));
    Transaction transaction =
        new Transaction(
            database,
            noise(random, 2),
            AT,
            noise(random, 9),
            noise(random, 9),
            null,
            null,
            noise(random, 30));
    return new Operation(
        1,
        transaction,
        AT,
        Operation.Kind.UPDATE,
        table,
        row(table, before.toArray()),
        row(table, after.toArray()),
        noise(random, 60));
  }

  private static Object value(Random random, Column.Kind kind) {
    if (random.nextInt(5) == 0) {
      return any(random, List.of(Value.Absent.values()));
    }
    return kind == Column.Kind.JSON
        ? "{" + JsonBuffer.quote(noise(random, 9)) + ":" + JsonBuffer.quote(noise(random, 9)) + "}"
        : noise(random, 30);
  }

  private static String noise(Random random, int mostPieces) {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(mostPieces + 1); i > 0; i--) {
      text.append(any(random, PIECES));
    }
    return text.toString();
  }

  private static <T> T any(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
