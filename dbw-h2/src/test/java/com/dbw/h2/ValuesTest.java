package com.dbw.h2;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Column;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.Value;
import com.dbw.Watcher;
import com.dbw.contract.Tap;
import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.h2.tools.RunScript;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each type's text, and its way back through an undo. */
class ValuesTest {
  private record Sample(String type, String sql, String text) {}

  private static final List<Sample> SAMPLES =
      List.of(
          new Sample("character(4)", "'abcd'", "abcd"),
          new Sample("varchar", "U&'a\\0000\\\\''😀\\d800'", "a\0\\'😀\ud800"),
          new Sample("varchar_ignorecase", "'MiXed'", "MiXed"),
          new Sample("clob", "repeat('ż', 5000)", "ż".repeat(5000)),
          new Sample("binary(3)", "X'00ff'", "\\x00ff00"),
          new Sample("varbinary", "X'c328'", "\\xc328"),
          new Sample("blob", "X'80'", "\\x80"),
          new Sample("java_object", "X'aced'", "\\xaced"),
          new Sample("boolean", "false", "f"),
          new Sample("tinyint", "-128", "-128"),
          new Sample("smallint", "32767", "32767"),
          new Sample("bigint", "-9223372036854775808", "-9223372036854775808"),
          new Sample("numeric(40, 20)", "0.00000000015000000000", "0.00000000015000000000"),
          new Sample("real", "0.1", "0.1"),
          new Sample("double precision", "0.30000000000000004", "0.30000000000000004"),
          new Sample("double precision", "'NaN'", "NaN"),
          new Sample("decfloat", "'-Infinity'", "-Infinity"),
          new Sample("decfloat", "1e400", "1E+400"),
          new Sample("time(9)", "'23:59:59.123456789'", "23:59:59.123456789"),
          new Sample("time(3) with time zone", "'10:00:00.5-03:30'", "10:00:00.5-03:30"),
          new Sample(
              "timestamp(9)", "'-0001-03-28 02:30:00.000000001'", "-0001-03-28 02:30:00.000000001"),
          new Sample(
              "timestamp with time zone", "'2024-03-31 02:30:00+02'", "2024-03-31 02:30:00+02"),
          new Sample("interval year to month", "'-1-2'", "INTERVAL '-1-2' YEAR TO MONTH"),
          new Sample(
              "interval day to second", "'1 2:03:04.5'", "INTERVAL '1 02:03:04.5' DAY TO SECOND"),
          new Sample("enum('new', 'it''s', '1')", "'it''s'", "it's"),
          new Sample("geometry", "'SRID=4326;POINT(0.1 2)'", "SRID=4326;POINT (0.1 2)"),
          new Sample("json", "JSON '{\"a\": [1.50, \"é\\n\"]}'", "{\"a\":[1.50,\"é\\n\"]}"),
          new Sample("json", "JSON 'null'", "null"),
          new Sample(
              "uuid",
              "'00000000-0000-4000-8000-00000000000a'",
              "00000000-0000-4000-8000-00000000000a"),
          new Sample("integer array", "array[1, null]", "[1, NULL]"),
          new Sample("integer array", "array[]", "[]"),
          new Sample(
              "varchar array", "array['a, b', 'it''s]', 'NULL']", "['a, b', 'it''s]', 'NULL']"),
          new Sample("varbinary array array", "array[array[X'ff'], null]", "[[\\xff], NULL]"),
          new Sample("json array", "array[JSON '\"x\"']", "[JSON '\"x\"']"),
          new Sample("boolean array", "array[true]", "[TRUE]"),
          new Sample("row(a real, b uuid array)", "row(0.1, null)", "('0.1', NULL)"));

  /**
   * Makes a table without a key, so that an undo must find its row by every value.
   *
   * @return the texts of the samples, but for those whose types the database's mode forbids
   */
  private static List<String> createSamples(H2Database db) throws SQLException {
    List<Sample> samples = SAMPLES.stream().filter(each -> hasType(db, each.type)).toList();
    assertThat(samples).hasSizeGreaterThan(30);
    List<String> columns =
        IntStream.range(0, samples.size())
            .mapToObj(i -> "c" + i + " " + samples.get(i).type)
            .toList();
    db.execute(
        "create table t (" + String.join(", ", columns) + ", d date)",
        "insert into t values ("
            + String.join(", ", samples.stream().map(Sample::sql).toList())
            + ", date '1582-10-10')",
        "insert into t (d) values (null)");
    return samples.stream().map(Sample::text).toList();
  }

  private static boolean hasType(H2Database db, String type) {
    try {
      db.execute("select cast(null as " + type + ")");
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  /** Returns the rows as H2's own dump spells them. */
  private static List<String> dump(H2Database db) throws SQLException {
    List<String> inserts = new ArrayList<>();
    try (Connection connection = db.connect();
        ResultSet lines =
            connection.createStatement().executeQuery("script simple blocksize 99999 table t")) {
      while (lines.next()) {
        inserts.add(lines.getString(1));
      }
    }
    return inserts.stream().filter(line -> line.startsWith("INSERT")).sorted().toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ";MODE=STRICT;DATABASE_TO_UPPER=FALSE",
        ";MODE=LEGACY;IGNORECASE=TRUE",
        ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DEFAULT_NULL_ORDERING=HIGH",
        ";MODE=MySQL;DATABASE_TO_LOWER=TRUE;CASE_INSENSITIVE_IDENTIFIERS=TRUE",
        ";MODE=MariaDB",
        ";MODE=Oracle",
        ";MODE=DB2",
        ";MODE=Derby",
        ";MODE=HSQLDB"
      })
  void showsEachTypeExactlyAndTakesItBackInEachMode(String settings) throws Exception {
    try (H2Database db = H2Database.inMemory(settings)) {
      List<String> texts = createSamples(db);
      List<String> rows = dump(db);
      try (Watcher watcher = db.watcher()) {
        Changes deleted = watcher.capture(() -> db.execute("delete from t"));
        assertThat(deleted.operations().get(0).before().values())
            .map(Value::toString)
            .startsWith(texts.toArray(String[]::new));
        Changes undone = watcher.capture(() -> watcher.undo(deleted));
        assertThat(dump(db)).hasSize(2).isEqualTo(rows);
        watcher.undo(undone);
        assertThat(dump(db)).isEmpty();
      }
    }
  }

  @Test
  void worksWhereBracketsQuoteNames() throws Exception {
    try (H2Database db = H2Database.inMemory(";MODE=MSSQLServer")) {
      db.execute("create table [a b] (id int identity primary key, at datetime2, ok bit)");
      try (Watcher watcher = db.watcher()) {
        watcher.undo(
            watcher.capture(() -> db.execute("insert into [a b] (at, ok) values (now(), 1)")));
        assertThat(db.rows("[a b]")).isEmpty();
      }
    }
  }

  @Test
  void theScriptRestoresEachTypeAndStopsAtAChangedRow() throws Exception {
    try (H2Database db = H2Database.inMemory("")) {
      createSamples(db);
      List<String> rows = dump(db);
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute("update t set c1 = 'x', d = null", "delete from t where c0 is not null");
        db.execute("insert into t (c1) values ('new')");
        ByteArrayOutputStream script = new ByteArrayOutputStream();
        try (Undo undo = session.undo(new Selection.SinceNo(0))) {
          undo.printScript(script);
        }
        db.execute("update t set c1 = 'X' where c1 = 'x'");
        List<String> changed = dump(db);
        assertThatThrownBy(() -> run(db, script)).hasMessageContaining("has changed since");
        assertThat(dump(db)).isEqualTo(changed);
        db.execute("update t set c1 = 'x' where c1 = 'X'");
        run(db, script);
        assertThat(dump(db)).isEqualTo(rows);
      }
    }
  }

  private static void run(H2Database db, ByteArrayOutputStream script) throws SQLException {
    try (Connection connection = db.connect()) {
      RunScript.execute(connection, new StringReader(script.toString(UTF_8)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"name = 'ADA'", "at = '2024-01-01 11:00:00+01'"})
  void undoSeesAChangeThatEqualsWouldOverlook(String change) throws Exception {
    try (H2Database db = H2Database.inMemory("")) {
      db.execute("create table t (name varchar_ignorecase, at timestamp with time zone)");
      try (Watcher watcher = db.watcher()) {
        Changes insert =
            watcher.capture(
                () -> db.execute("insert into t values ('Ada', '2024-01-01 10:00:00Z')"));
        db.execute("update t set " + change);
        assertThatThrownBy(() -> watcher.undo(insert)).isInstanceOf(UndoRefusedException.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[1", "[1]); drop table t; --", "[1], [2]", "[user()]", "['a'", "1)"})
  void aForgedArrayHasNoLiteral(String text) {
    assertThat(Literals.of(new Column("a", "INTEGER ARRAY", Column.Kind.TEXT), text)).isEmpty();
  }
}
