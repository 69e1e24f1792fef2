package com.dbw.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Scripts;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.oracle.standin.StandIn;
import com.dbw.spi.portable.OwnTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The SQL that dbw generates, against golden files and a parser. It is left in target/golden. */
class SourcesTest {
  private static final Table EVERY_TYPE =
      table(
          Stream.concat(
                  Sample.ALL.stream().map(Sample::listed).distinct(),
                  Stream.of("UROWID", "XMLTYPE", "JSON", "BOOLEAN", "LONG", "APP.ADDRESS"))
              .map(type -> OracleType.column("a " + type, type))
              .toList());

  private static Table table(List<Column> columns) {
    return new Table("7", new TableName("APP", "Every {type}?"), columns, List.of());
  }

  @Test
  void theParserCanFail() {
    assertThat(Grammar.errors(TriggerSource.of(EVERY_TYPE, true).replace("END IF;", "END;")))
        .isNotEmpty();
  }

  @Test
  void trigger() throws IOException {
    String source = golden("trigger.sql", TriggerSource.of(EVERY_TYPE, false) + "\n");

    // The grammar lacks this clause, which the JSON Developer's Guide documents.
    assertThat(Grammar.errors(source.replace(" RETURNING CLOB", ""))).isEmpty();
    assertThat(Grammar.errors(TriggerSource.of(EVERY_TYPE, true))).isEmpty();
  }

  @Test
  void thePackageParsesAndHasWhatTriggersCall() {
    String head = OracleBackend.source("package.sql");
    String body = OracleBackend.source("package-body.sql");
    List<String> declared = found("(?s)PROCEDURE \\w+\\(.*?\\)(?=;)", head);

    assertThat(Grammar.errors(head)).isEmpty();
    assertThat(Grammar.errors(body)).isEmpty();
    assertThat(declared).allSatisfy(each -> assertThat(body).contains(each + " IS"));
    assertThat(found("(?<=dbw_capture\\.)\\w+\\(", TriggerSource.of(EVERY_TYPE, false)))
        .isNotEmpty()
        .allSatisfy(call -> assertThat(head).contains("PROCEDURE " + call));
  }

  @Test
  void tables() throws IOException {
    JooqDdl ddl = new JooqDdl();
    String script =
        Stream.concat(
                Stream.of(OwnTable.values()).map(ddl::table),
                Stream.of(ddl.index("DBW_LOG_NO"), ddl.sequence("DBW_LOG_IDS", 1)))
            .collect(joining(";\n", "", ";\n"));

    assertThat(Grammar.errors(golden("tables.sql", script))).isEmpty();
  }

  @Test
  void literals() throws IOException {
    String script =
        Sample.ALL.stream()
            .map(sample -> "INSERT INTO t VALUES (" + sample.literal() + ");\n")
            .collect(joining());

    assertThat(Grammar.errors(golden("literals.sql", script))).isEmpty();
  }

  @Test
  void undoAndRedoScripts() throws Exception {
    try (Subject db = new StandIn()) {
      db.execute(
          "create table node (id integer primary key, body clob,"
              + " parent integer references node (id) on delete cascade)");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute(
            "insert into node values (1, 'it''s', null)",
            "update node set body = 'a' || chr(10) || '/'",
            "delete from node");
        for (boolean undo : List.of(true, false)) {
          ByteArrayOutputStream text = new ByteArrayOutputStream();
          Scripts.Direction direction = undo ? Scripts.Direction.UNDO : Scripts.Direction.REDO;
          session.read(new Selection.SinceNo(0)).run(session.scripts().single(text, direction));
          assertThat(text.toString(UTF_8)).startsWith("SET DEFINE OFF\n-- ");
          // The opening comment has times in it, and is not the dialect's.
          String own = text.toString(UTF_8).replaceFirst("(?s).*?(?=-- For SQL)", "");
          String script = golden(undo ? "undo.sql" : "redo.sql", own);

          // The grammar knows neither SQL*Plus nor a block outside a program.
          String blocks = script.replaceAll("(?m)^(WHENEVER .*|SET [A-Z]+ OFF|/)$", "");
          assertThat(Grammar.errors("CREATE PROCEDURE p IS BEGIN " + blocks + " END;")).isEmpty();
        }
      }
    }
  }

  @Test
  void aTriggerFitsUpToAFewHundredColumns() {
    List<Column> columns =
        IntStream.range(0, 1000).mapToObj(i -> OracleType.column("COLUMN_" + i, "NUMBER")).toList();

    assertThat(TriggerSource.fits(table(columns.subList(0, 250)))).isTrue();
    assertThat(TriggerSource.fits(table(columns))).isFalse();
  }

  private static List<String> found(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(MatchResult::group).toList();
  }

  private static String golden(String name, String actual) throws IOException {
    Files.writeString(Files.createDirectories(Path.of("target/golden")).resolve(name), actual);
    assertThat(actual).isEqualTo(Files.readString(Path.of("src/test/resources/golden", name)));
    return actual;
  }
}
