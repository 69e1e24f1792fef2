package com.dbw.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class RowsFormatTest {
  private static final Table TABLE =
      new Table(
          "1",
          new TableName("public", "t"),
          List.of(
              new Column("n", "integer", Column.Kind.NUMBER),
              new Column("=v", "text", Column.Kind.TEXT)),
          List.of());

  @Test
  void csvKeepsTextAsText() {
    assertThat(
            write(
                out -> RowsFormat.csv(out, false),
                text("=1+1"),
                text(" @x"),
                text("'-1"),
                text("'plain"),
                text("a;=1"),
                text("\"a\",\nb"),
                text(""),
                Value.Absent.NULL,
                Value.Absent.MASKED))
        .isEqualTo(
            """
            n,'=v
            -1,'=1+1
            -1,' @x
            -1,''-1
            -1,'plain
            -1,"a;=1"
            -1,""\"a"",
            b"
            -1,""
            -1,
            -1,***
            """);
    assertThat(write(out -> RowsFormat.csv(out, true), text("\033[2J"))).doesNotContain("\033");
  }

  @Test
  void textCutsNeitherTimestampsNorUuids() {
    assertThat(
            write(
                out -> RowsFormat.text(out, Style.plain()),
                text("2027-01-02 16:04:05.123456+00"),
                text("0b9f6c1e-7a53-4c0e-9d0a-5f2f3b8c1d77"),
                text("any other text of that length"),
                text("\033")))
        .isEqualTo(
            """
            n_   =v__________________________________
            -1   2027-01-02 16:04:05.123456+00
            -1   0b9f6c1e-7a53-4c0e-9d0a-5f2f3b8c1d77
            -1   any other text...
            -1   '\\u001b'
            (4 rows)
            """);
  }

  @Test
  void jsonHasAnObjectForEachRow() {
    assertThat(write(RowsFormat::json, text("\""), Value.Absent.NULL))
        .isEqualTo("{\"n\":-1,\"=v\":\"\\\"\"}\n{\"n\":-1,\"=v\":null}\n");
    assertThat(write(RowsFormat::json)).isEmpty();
  }

  private static Value text(String text) {
    return new Value.Text(text);
  }

  private static String write(Function<OutputStream, RowsFormat> make, Value... values) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RowsFormat format = make.apply(out);
    for (Value value : values) {
      format.row(new Row(TABLE, List.of(text("-1"), value)));
    }
    format.finish(TABLE);
    return out.toString(UTF_8);
  }
}
