package com.dbw.render;

import static com.dbw.render.Fixtures.AT;
import static com.dbw.render.Fixtures.SHOP;
import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.style;
import static com.dbw.render.Fixtures.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.internal.pipeline.TransactionDelimiter;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SchemaChangeFormatTest {
  private static final Table ORDERS = table("orders", "id:NUMBER");
  private static final Notice ADDED = change("orders", "added column vip boolean, default false");

  @Test
  void textShowsAChangeInsideItsTransactionOrAfterIt() {
    Notice last = change("tag", "created table (id integer); index tag_id (id)");

    assertThat(outline(text(ADDED, seen(1), ADDED, seen(2), last, ADDED, found(3))))
        .containsExactly(
            "* Schema change | 2027-01-02 06:58:01.204",
            " orders: added column vip boolean, default false",
            "= Transaction 8811 | user app | application checkout",
            " No. 1 | orders | INSERT | id=1 | 2027-01-02 06:58:01.204",
            "* Schema change | 2027-01-02 06:58:01.204",
            " orders: added column vip boolean, default false",
            " No. 2 | orders | INSERT | id=2 | 2027-01-02 06:58:01.204",
            "= 2 operations | orders: 2 inserts",
            "* Schema change | 2027-01-02 06:58:01.204",
            " tag: created table (id integer);",
            "   index tag_id (id)",
            " orders: added column vip boolean, default false",
            " No. 3 | orders | INSERT (found) | id=3 | 2027-01-02 06:58:01.204");
  }

  @Test
  void foldingMovesNoRowPastAChange() {
    List<Event> events = new ArrayList<>();
    for (int no = 1; no <= 40; no++) {
      events.add(seen(no));
    }
    events.add(20, ADDED);

    assertThat(text(events.toArray(Event[]::new)))
        .containsSubsequence("--no 6..18", "No. 20 ", "added column", "No. 21 ", "--no 26..38");
  }

  @Test
  void lineHasTheSameFieldsAsForARow() {
    assertThat(line(ADDED, found(3)))
        .isEqualTo(
            """
            - | orders | SCHEMA | - | 2027-01-02 06:58:01.204 | - | - | orders: added column vip boolean, default false
            No. 3 | orders | INSERT (found) | id=3 | 2027-01-02 06:58:01.204 | - | tx 9 | id=3
            """);
  }

  @Test
  void jsonHasANoticeAndMarksOnlyFoundRows() {
    assertThat(json(ADDED, found(3), seen(4)).lines())
        .satisfiesExactly(
            notice ->
                assertThat(notice)
                    .contains("\"op\":\"schema\",\"schema\":\"public\",\"table\":\"orders\"")
                    .endsWith("\"message\":\"" + ADDED.message() + "\"}"),
            found ->
                assertThat(found)
                    .endsWith(
                        "\"user\":null,\"app\":null,\"tag\":null,\"query\":null,\"found\":true}"),
            seen -> assertThat(seen).doesNotContain("found"));
  }

  @Test
  void namesAndDefaultsStayText() {
    Notice odd = change("a\u001b[2J\nb", "added column c text, default '\u202e\"\r'");

    for (String shown : List.of(text(odd), line(odd), json(odd))) {
      assertThat(shown).doesNotContain("\u001b", "\u202e", "\r", "\nb").contains("[2J\\nb");
    }
  }

  @Test
  void aSummaryCountsSchemaChanges() {
    Summary summary = new Summary();
    summary.add(ADDED);
    summary.add(ADDED.as(Notice.Kind.STATUS));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new TextFormat(bytes, style(17, 80)).summary(summary);
    summary.add(seen(1));

    assertThat(bytes.toString(UTF_8)).startsWith("= Summary: 1 schema change =");
    assertThat(summary).hasToString("public.orders: 1 insert; 1 schema change");
  }

  private static Notice change(String table, String what) {
    TableName name = new TableName("public", table);
    return new Notice(
        SHOP, AT, Notice.Kind.SCHEMA, Notice.Cause.COLUMNS_CHANGED, name, name + ": " + what);
  }

  private static Operation seen(int no) {
    return insert(no, row(ORDERS, no));
  }

  private static Operation found(int no) {
    Transaction look = new Transaction(SHOP, "9", AT, null, null, null, null, null);
    Row row = row(ORDERS, no);
    return new Operation(no, look, AT, Operation.Kind.INSERT, ORDERS, null, row, null, true);
  }

  /** Returns the lines without the rows' values and the rules. */
  private static List<String> outline(String text) {
    return text.lines()
        .filter(line -> !line.matches("[-+].*|  id *"))
        .map(line -> line.replaceFirst(" [*=]+$", ""))
        .toList();
  }

  private static String text(Event... events) {
    return render(out -> new TextFormat(out, style(17, 80, "fold")), events);
  }

  private static String line(Event... events) {
    return render(out -> new LineFormat(out, style(17, 80)), events);
  }

  private static String json(Event... events) {
    return render(out -> new JsonFormat(out, true), events);
  }

  private static String render(Function<OutputStream, Output> format, Event... events) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Output output = format.apply(bytes);
    TransactionDelimiter delimiter = new TransactionDelimiter(output);
    List.of(events).forEach(delimiter::deliver);
    delimiter.endTransaction();
    output.finish();
    return bytes.toString(UTF_8);
  }
}
