package com.dbw.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Short ways to make operations and to see what a format makes of them. */
final class Fixtures {
  static final Database SHOP = new Database("shop", "postgresql");
  static final Instant AT = Instant.parse("2027-01-02T06:58:01.204113Z");
  static final Transaction TX =
      new Transaction(SHOP, "8811", AT, "app", "checkout", null, null, null);

  private Fixtures() {}

  static Style style(int columnWidth, int rowWidth, String... options) {
    List<String> on = List.of(options);
    return new Style(
        columnWidth,
        rowWidth,
        Duration.ofSeconds(5),
        on.contains("verbose"),
        on.contains("color"),
        on.contains("fold"),
        on.contains("several"),
        ZoneOffset.UTC);
  }

  /** Makes a table keyed by its first column. A column is a name, or a name, a colon and a kind. */
  static Table table(String name, String... columns) {
    List<Column> all =
        Arrays.stream(columns)
            .map(column -> (column + ":TEXT").split(":", -1))
            .map(parts -> new Column(parts[0], "any", Column.Kind.valueOf(parts[1])))
            .toList();
    return new Table(name, new TableName("public", name), all, List.of(0));
  }

  static Row row(Table table, Object... values) {
    return new Row(
        table,
        Arrays.stream(values)
            .map(value -> value instanceof Value given ? given : new Value.Text(value.toString()))
            .toList());
  }

  static Operation insert(long no, Row row) {
    return new Operation(no, TX, AT, Operation.Kind.INSERT, row.table(), null, row, null);
  }

  static Operation update(long no, Row before, Row after) {
    return new Operation(no, TX, AT, Operation.Kind.UPDATE, after.table(), before, after, null);
  }

  static Operation delete(long no, Row row) {
    return new Operation(no, TX, AT, Operation.Kind.DELETE, row.table(), row, null, null);
  }

  static Operation truncate(long no, Table table) {
    return new Operation(no, TX, AT, Operation.Kind.TRUNCATE, table, null, null, null);
  }

  /** Moves an operation to some milliseconds after {@link #AT}, and gives it a statement. */
  static Operation at(long millis, Operation o, String query) {
    Instant at = AT.plusMillis(millis);
    return new Operation(
        o.no(), o.transaction(), at, o.kind(), o.table(), o.before(), o.after(), query);
  }

  static String render(Function<OutputStream, Output> format, List<List<Operation>> transactions) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Output output = format.apply(bytes);
    for (List<Operation> transaction : transactions) {
      transaction.forEach(output::operation);
      output.endTransaction();
    }
    output.flush();
    return bytes.toString(UTF_8);
  }

  static String text(Style style, Operation... transaction) {
    return render(out -> new TextFormat(out, style), List.of(List.of(transaction)));
  }

  static String json(Operation operation) {
    return render(out -> new JsonFormat(out, false), List.of(List.of(operation)));
  }
}
