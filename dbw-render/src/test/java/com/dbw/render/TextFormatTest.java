package com.dbw.render;

import static com.dbw.Value.Absent.NULL;
import static com.dbw.render.Fixtures.at;
import static com.dbw.render.Fixtures.delete;
import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.render;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.style;
import static com.dbw.render.Fixtures.table;
import static com.dbw.render.Fixtures.text;
import static com.dbw.render.Fixtures.truncate;
import static com.dbw.render.Fixtures.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Operation;
import com.dbw.Summary;
import com.dbw.Table;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TextFormatTest {
  private static final Table NOTE = table("note", "id", "body");
  private static final Table DOC = table("doc", "id", "meta:JSON");

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  @Test
  void drawsLoneOperationsWithoutAFrame() {
    Table film = table("film", "film_id", "title", "replacement_cost", "notes");
    Table rental = table("rental", "rental_id", "inventory_id", "customer_id", "return_date");
    Operation update =
        update(
            42,
            row(film, 1, "ACADEMY DINOSAUR", "20.99", "Customers must pay in 30 days"),
            row(film, 1, "ACADEMY DINOSAUR", "9.99", "Customers must pay in 3 days"));
    List<List<Operation>> history =
        List.of(
            List.of(at(-7374, truncate(41, film), null)),
            List.of(update),
            List.of(at(12, insert(43, row(rental, 16050, 10, 1, NULL)), null)));

    assertThat(render(out -> new TextFormat(out, style(17, 80)), history))
        .endsWith(
            """
            ................................................................................
            - 7s 374ms ---------------------------------------------------------------------
             No. 42 | film | UPDATE | film_id=1 | 2027-01-02 06:58:01.204 | app
                                            +----------------+  +-----------------+
              film_id   title___________    |replacement_cost|  |notes____________|
              1         ACADEMY DINOSAUR   -|20.99           | -|...pay in 30 days|
                                           +|9.99            | +|...pay in 3 days |
                                            +----------------+  +-----------------+
            - 12ms -------------------------------------------------------------------------
             No. 43 | rental | INSERT | rental_id=16050 | 2027-01-02 06:58:01.216 | app
              rental_id   inventory_id   customer_id   return_date
            + 16050       10             1             NULL
            """);
  }

  @Test
  void colourOnlyReinforces() {
    String plain = render(out -> new TextFormat(out, style(17, 80)), Showcase.transactions());
    String coloured =
        render(out -> new TextFormat(out, style(17, 80, "color")), Showcase.transactions());

    assertThat(coloured).contains("\033[31m", "\033[32m");
    assertThat(coloured.replaceAll("\033\\[\\d+m", "")).isEqualTo(plain);
  }

  @Test
  void findsADifferenceFarInsideAHugeValue() {
    String half = "x".repeat(25_000_000);

    assertThat(change(NOTE, half + "A" + half, half + "B" + half))
        .contains("-|...xxxxxAxxxxx...|", "+|...xxxxxBxxxxx...|");
  }

  @ParameterizedTest
  @CsvSource({
    "'abc', 'abc ', '''abc ''', '''abc'''",
    "e, e\u0301, e\\u0301, '''e'''",
    "\u00e9, e\u0301, \\u00e9, e\\u0301",
    "pay, p\u0430y, p\\u0430y, '''pay'''",
    "a b, a\u00a0b, a\\u00a0b, '''a b'''",
    "Jose, Jos\u00e9, |Jose|, |Jos\u00e9|"
  })
  void spellsOutWhatWouldLookAlike(String before, String after, String one, String other) {
    assertThat(change(NOTE, before, after)).contains(one, other);
  }

  @Test
  void anItemAddedToAnArrayIsOnePath() {
    assertThat(change(DOC, "[1, 2, 3]", "[0, 1, 2, 3]"))
        .contains("meta[0]", "-|<absent>|", "+|0 ")
        .doesNotContain("meta[1]");
  }

  @Test
  void countsThePathsThatItLeavesOut() {
    String before = IntStream.range(0, 20).boxed().toList().toString();
    String after = IntStream.range(100, 120).boxed().toList().toString();

    assertThat(change(DOC, before, after))
        .contains("meta[7]", "meta changed at 12 more paths.")
        .doesNotContain("meta[8]");
  }

  static Stream<List<String>> documentsWithoutPaths() {
    String deep = "[".repeat(50_000) + "%d" + "]".repeat(50_000);
    String huge = "[%d, \"" + "x".repeat(1_000_000) + "\"]";
    return Stream.of(
        List.of("{\"a\":1}", "{\"a\": 1}"),
        List.of("{\"a\":1,\"b\":2}", "{\"b\":2,\"a\":1}"),
        List.of("{\"a\":1,\"a\":2}", "{\"a\":3,\"a\":4}"),
        List.of("{\"a\":1", "{\"a\":2"),
        List.of("[1] 2", "[2] 2"),
        List.of("", "[1"),
        List.of("1", "2"),
        List.of(deep.formatted(1), deep.formatted(2)),
        List.of(huge.formatted(1), huge.formatted(2)));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("documentsWithoutPaths")
  void fallsBackToTheTextWindow(List<String> pair) {
    assertThat(change(DOC, pair.get(0), pair.get(1))).containsPattern("\\|meta_*\\|");
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 2", "10, 10", "11, 7", "5000, 7"})
  void foldsOnlyLongRuns(int rows, int shown) {
    Operation[] run =
        IntStream.rangeClosed(1, rows)
            .mapToObj(n -> insert(10L * n, row(NOTE, n, "x")))
            .toArray(Operation[]::new);

    String text = text(style(17, 120, "fold"), run);

    assertThat(text.lines().filter(line -> line.startsWith(" No. "))).hasSize(shown);
    assertThat(text.contains("--no 60.." + 10 * (rows - 2) + " ")).isEqualTo(shown < rows);
  }

  @Test
  void streamsAnOpenTransaction() {
    TextFormat format = new TextFormat(bytes, style(17, 80));
    format.operation(insert(1, row(NOTE, 1, "x")));
    format.operation(insert(2, row(NOTE, 2, "x")));
    format.flush();

    assertThat(bytes.toString(UTF_8)).contains("No. 1", "No. 2").doesNotContain("operations");
  }

  @Test
  void finishShowsWhatIsHeldBack() {
    TextFormat format = new TextFormat(bytes, style(17, 80));
    format.operation(insert(1, row(NOTE, 1, "x")));
    format.finish();

    assertThat(bytes.toString(UTF_8)).contains("No. 1");
  }

  @Test
  void showsALongStatementOncePerRun() {
    String query = "INSERT INTO note VALUES " + "(1, 'x'), ".repeat(200);
    Operation operation = at(0, insert(1, row(NOTE, 1, "x")), query);

    assertThat(text(style(17, 80), operation, operation))
        .containsOnlyOnce("INSERT INTO")
        .containsOnlyOnce("(the same statement)");
  }

  @Test
  void summarisesPerTable() {
    Summary summary = new Summary();
    TextFormat format = new TextFormat(bytes, style(17, 30));
    format.summary(summary);
    summary.add(insert(1, row(NOTE, 1, "x")));
    summary.add(delete(2, row(NOTE, 1, "x")));
    summary.add(truncate(3, DOC));
    format.summary(summary);

    assertThat(bytes.toString(UTF_8))
        .isEqualTo(
            """
            = Summary: no changes ========
            = Summary: 3 operations ======
              note  1 insert, 1 delete
              doc   1 truncate
            """);
  }

  private static String change(Table table, String before, String after) {
    return text(style(17, 120), update(1, row(table, 1, before), row(table, 1, after)));
  }
}
