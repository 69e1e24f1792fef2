package com.dbw.render;

import static com.dbw.Value.Absent.MASKED;
import static com.dbw.Value.Absent.UNKNOWN;
import static com.dbw.render.Fixtures.AT;
import static com.dbw.render.Fixtures.SHOP;
import static com.dbw.render.Fixtures.delete;
import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.json;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.table;
import static com.dbw.render.Fixtures.text;
import static com.dbw.render.Fixtures.update;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFormatTest {
  private static final Table FILM = table("film", "film_id:NUMBER", "cost:NUMBER");

  @Test
  void writesAnUpdate() {
    assertThat(json(update(42, row(FILM, 1, "20.99"), row(FILM, 1, "9.99"))))
        .isEqualTo(
            """
            {"no":42,"db":"shop","tx":"8811","at":"2027-01-02T06:58:01.204113Z","op":"update",\
            "schema":"public","table":"film","key":{"film_id":1},\
            "before":{"film_id":1,"cost":20.99},"after":{"film_id":1,"cost":9.99},\
            "changed":["cost"],"user":"app","app":"checkout","tag":null}
            """);
  }

  @ParameterizedTest
  @CsvSource({"0,0", "-0,-0", "1.500,1.500", ".5,0.5", "-.5,-0.5", "1e+30,1e+30", ".1E-7,0.1E-7"})
  void keepsTheDigitsOfANumber(String text, String number) {
    assertThat(json(insert(1, row(FILM, 1, text)))).contains("\"cost\":" + number + "}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NaN", "-Infinity", "", "-", ".", "1.", "007", "+1", "1e", "1e+", "1,5"})
  void quotesWhatIsNoJsonNumber(String text) {
    assertThat(json(insert(1, row(FILM, 1, text)))).contains("\"cost\":\"" + text + "\"}");
  }

  @Test
  void namesUnknownAndMaskedColumns() {
    assertThat(json(delete(1, row(FILM, UNKNOWN, MASKED))))
        .contains("\"key\":{},\"before\":{\"cost\":\"***\"},\"after\":null,\"changed\":null")
        .endsWith("\"tag\":null,\"unknown\":[\"film_id\"],\"masked\":[\"cost\"]}\n");
  }

  @Test
  void writesNoticesExceptStatus() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    JsonFormat format = new JsonFormat(bytes, false);
    format.notice(new Notice(SHOP, AT, Notice.Kind.STATUS, null, "Reconnected."));
    format.notice(new Notice(SHOP, AT, Notice.Kind.GAP, null, "Gone."));
    format.notice(new Notice(SHOP, AT, Notice.Kind.WATCH, new TableName("s", "t"), "New."));
    format.finish();

    assertThat(bytes.toString(UTF_8).lines())
        .satisfiesExactly(
            gap ->
                assertThat(gap)
                    .isEqualTo(
                        """
                        {"no":null,"db":"shop","tx":null,"at":"2027-01-02T06:58:01.204113Z",\
                        "op":"gap","schema":null,"table":null,"key":null,"before":null,\
                        "after":null,"changed":null,"user":null,"app":null,"tag":null,\
                        "message":"Gone."}"""),
            watch ->
                assertThat(watch).contains("\"op\":\"watch\",\"schema\":\"s\",\"table\":\"t\""));
  }

  @Test
  void aHugeValueSurvivesBeingPassedOnInPieces() {
    String value = "a" + "😀".repeat(2_000_000);

    assertThat(json(insert(1, row(table("t", "id", "v"), 1, value))).contains(value)).isTrue();
  }
}
