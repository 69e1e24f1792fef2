package com.dbw.render;

import static com.dbw.render.Fixtures.AT;
import static com.dbw.render.Fixtures.SHOP;
import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.table;
import static com.dbw.render.Fixtures.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.Value;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.commonmark.Extension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;

class MarkdownFormatTest {
  private static final Table FILM = table("film", "id:NUMBER", "cost", "meta:JSON", "api_key");

  private static String report(boolean whole, Consumer<Output> feed) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Output output = new MarkdownFormat(bytes, whole);
    feed.accept(output);
    output.finish();
    return bytes.toString(UTF_8);
  }

  private static String html(String markdown) {
    List<Extension> tables = List.of(TablesExtension.create());
    return HtmlRenderer.builder()
        .extensions(tables)
        .build()
        .render(Parser.builder().extensions(tables).build().parse(markdown));
  }

  @Test
  void looksAsInTheManual() throws IOException {
    Operation change =
        update(
            42,
            row(FILM, 1, "20.99", "{\"color\": \"blue\"}", Value.Absent.MASKED),
            row(FILM, 1, "9.99", "{\"color\": \"red\"}", Value.Absent.MASKED_CHANGED));

    assertThat(Files.readString(Path.of("../docs/formats.md")))
        .contains(report(false, output -> output.operation(change)));
  }

  @Test
  void noTextOfTheDatabaseBecomesMarkup() {
    String[] pieces = {
      "`",
      "```",
      "\n",
      "\r",
      "|",
      "\\",
      "<img src=x>",
      "</code>",
      "&lt;",
      "[a](b)",
      "**",
      "_",
      " ",
      "@a",
      "#",
      "~~~"
    };
    String plain = structure(html(withText("x")));
    Random random = new Random(19);
    for (int i = 0; i < 500; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(1 + random.nextInt(5), 0, pieces.length).forEach(n -> text.append(pieces[n]));
      String markdown = withText(text.toString());

      assertThat(structure(html(markdown))).as(markdown).isEqualTo(plain);
    }
  }

  /** Returns a report with a text wherever the database supplies one. */
  private static String withText(String text) {
    Table table = table(text, text);
    Transaction writer = new Transaction(SHOP, text, AT, text, text, null, null, text);
    return report(
        false,
        output -> {
          output.operation(
              new Operation(
                  1, writer, AT, Operation.Kind.INSERT, table, null, row(table, text), text));
          output.endTransaction();
          output.notice(new Notice(SHOP, AT, Notice.Kind.GAP, null, text));
        });
  }

  /** Empties each piece of code, unless it holds an element. */
  private static String structure(String html) {
    return Pattern.compile("(<code[^>]*>)[^<]*</code>").matcher(html).replaceAll("$1</code>");
  }

  @Test
  void aLongReportFitsIntoACommentAndStillCountsAllAndNamesItsGaps() {
    Consumer<Output> feed =
        output -> {
          for (int no = 1; no <= 5000; no++) {
            output.operation(insert(no, row(FILM, no, "x".repeat(300), "{}", "")));
            if (no % 50 == 0) {
              output.endTransaction();
            }
          }
          output.notice(new Notice(SHOP, AT, Notice.Kind.GAP, null, "The triggers were off."));
        };

    String report = report(false, feed);
    long shown = report.lines().filter(line -> line.startsWith("@@")).count();
    assertThat(report)
        .hasSizeLessThan(65_536)
        .contains("| `film` | 5000 |", "The triggers were off.", "And 30 more operations.")
        .contains("It shows %d of 5000 operations".formatted(shown));
    assertThat(report(true, feed))
        .contains("(No. 5000)", "x".repeat(300))
        .doesNotContain("shortened");
  }
}
