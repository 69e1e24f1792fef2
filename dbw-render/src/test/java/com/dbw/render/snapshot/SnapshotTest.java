package com.dbw.render.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.SchemaChange;
import com.dbw.Table;
import com.dbw.TableDefinition;
import com.dbw.TableKeys;
import com.dbw.TableKeys.ForeignKey;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
  private static final Database SHOP = new Database("shop", "postgresql");
  private static final Instant AT = Instant.parse("2027-01-02T06:58:01.204113Z");
  private static final Transaction TX =
      new Transaction(SHOP, "1", AT, null, null, null, null, null);

  /** Its id is generated, and its parent refers to another node. */
  private static final Table NODE = table("node", "id", "parent", "body");

  private static final Table NOTE = table("note", "code", "body");
  private static final String UUID_A = "3f1c2a9e-7b1d-4c55-9a0e-5d2f8c6b1a44";
  private static final String UUID_B = "9b7e4d10-0c3a-4f6b-8e21-7a5c9d3e2f01";

  @Test
  void namesKeysReferencesUuidsAndTimes() {
    assertThat(
            text(
                insert(NODE, 71, 70, "paid at " + AT + " by " + UUID_A),
                insert(NODE, 70, 5, AT.plus(14, ChronoUnit.DAYS)),
                update(NOTE, List.of("a", "2020-01-01 10:00:00+00"), List.of("a", AT)),
                insert(NOTE, "b", UUID_A),
                insert(NOTE, "c", "2027-01-02"),
                insert(NOTE, "d", AT.toEpochMilli()),
                insert(NOTE, UUID_B, "see " + UUID_B)))
        .isEqualTo(
            """
            dbw snapshot 1

            node | INSERT | id=node#1
              + parent = node#2
              + body = paid at <now> by <uuid#1>

            node | INSERT | id=node#2
              + parent = 5
              + body = <now+14d>

            note | INSERT | code=note#1
              + body = see <note#1>

            note | INSERT | code=b
              + body = <uuid#1>

            note | INSERT | code=c
              + body = <today>

            note | INSERT | code=d
              + body = <now>

            note | UPDATE | code=a
              - body = <previous>
              + body = <now>
            """);
  }

  @Test
  void whatIsOlderThanTheRunKeepsItsValue() {
    assertThat(
            text(
                update(NOTE, List.of(UUID_A, "x"), List.of(UUID_A, AT.minusSeconds(60))),
                insert(NODE, 1, UUID_B, UUID_A)))
        .contains("code=" + UUID_A, "parent = " + UUID_B, "body = " + UUID_A, "06:57:01");
  }

  @Test
  void aScheduleKeepsTheDatesThatFitByChance() {
    assertThat(text(insert(NOTE, "a", "2027-01-02"), insert(NOTE, "b", "2027-01-03")))
        .doesNotContain("<today>");
  }

  @Test
  void rowsOfTheSetUpHaveNamesToo() {
    Snapshot snapshot = snapshot();
    snapshot.setUp(List.of(insert(NODE, 40, 1, "x"), insert(NODE, 41, 40, "y")));
    snapshot.operation(update(NODE, List.of(41, 40, "y"), List.of(41, 1, "y")));

    assertThat(snapshot.text(false))
        .contains("id=node#setup2\n  - parent = node#setup1\n  + parent = 1");
  }

  @Test
  void jsonShowsByPathAndSecretsAreMasked() {
    Table table = table("account", "code", "json", "password");

    assertThat(
            text(
                update(
                    table,
                    List.of("a", "{\"n\": 1, \"a b\": [1], \"z\": \"\\u0041\"}", "old"),
                    List.of("a", "{\"z\":\"A\",\"n\":2,\"a b\":[]}", "new"))))
        .endsWith(
            """
              - json["a b"][0] = 1
              - json.n = 1
              + json.n = 2
              + json["a b"] = []
              - password = <masked>
              + password = <masked: new>
            """);
  }

  @Test
  void theOrderOfWritesAndTheValuesOfKeysDoNotCount() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      int[] parents = new int[2 + random.nextInt(25)];
      int[] bodies = random.ints(parents.length, 0, 1 + seed % 3).toArray();
      for (int i = 0; i < parents.length; i++) {
        parents[i] = random.nextInt(i + 2) - 2;
      }

      assertThat(forest(parents, bodies, random))
          .as("seed %d", seed)
          .isEqualTo(forest(parents, bodies, random));
    }
  }

  private static String forest(int[] parents, int[] bodies, Random random) {
    List<UUID> ids =
        Stream.generate(() -> new UUID(random.nextLong(), 0)).limit(parents.length).toList();
    List<Operation> inserts = new ArrayList<>();
    for (int i = 0; i < parents.length; i++) {
      inserts.add(
          insert(
              NODE,
              ids.get(i),
              parents[i] < 0 ? Value.Absent.NULL : ids.get(parents[i]),
              bodies[i]));
    }
    Collections.shuffle(inserts, random);
    return text(inserts.toArray(Operation[]::new));
  }

  @Test
  void linksBetweenRowsThatAreAlikeHaveOneOrder() {
    assertThat(IntStream.range(0, 20).mapToObj(SnapshotTest::allLinked).distinct()).hasSize(1);
  }

  private static String allLinked(int seed) {
    List<UUID> ids = Stream.generate(UUID::randomUUID).limit(6).toList();
    List<Operation> inserts = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      inserts.add(insert(NOTE, ids.get(i), "user"));
      inserts.add(insert(NOTE, ids.get(3 + i), "group"));
      for (UUID group : ids.subList(3, 6)) {
        inserts.add(insert(table("link", "code", "a", "b"), UUID.randomUUID(), ids.get(i), group));
      }
    }
    Collections.shuffle(inserts, new Random(seed));
    return text(inserts.toArray(Operation[]::new));
  }

  @Test
  void differentTextsNeverReadTheSame() {
    List<String> parts =
        List.of(
            "",
            " ",
            "'",
            "\\",
            "\n",
            "\\n",
            "\0",
            "NULL",
            "<",
            "<now>",
            "\\<now>",
            "now>",
            " " + AT + " ",
            "<uuid#1>",
            "(" + UUID_A + ")",
            "note#1",
            "<masked>",
            "\u00a0",
            "\u3000",
            "\n  + body = ");
    Map<List<String>, String> seen = new HashMap<>();
    for (String first : parts) {
      for (String second : parts) {
        for (String third : parts) {
          String value = first + second + third;
          List<String> lines = text(insert(NOTE, "a", value)).lines().map(String::strip).toList();

          assertThat(lines).hasSize(4).doesNotContain("+ body = NULL", "+ body = <masked>");
          assertThat(seen.computeIfAbsent(lines, any -> value)).isEqualTo(value);
        }
      }
    }
  }

  @Test
  void aTruncateKeepsItsPlace() {
    Operation truncate = new Operation(1, TX, AT, Kind.TRUNCATE, NOTE, null, null, null);

    assertThat(text(truncate, insert(NOTE, "a", 1))).containsSubsequence("TRUNCATE", "INSERT");
    assertThat(text(insert(NOTE, "a", 1), truncate)).containsSubsequence("INSERT", "TRUNCATE");
  }

  @Test
  void aTablesSchemaChangesAreFolded() {
    TableDefinition small = TableDefinition.of(table("note", "code"));
    TableDefinition grown = TableDefinition.of(NOTE);

    assertThat(schema(new SchemaChange(null, small), new SchemaChange(small, grown)))
        .isEqualTo(schema(new SchemaChange(null, grown)))
        .endsWith("\nnote | SCHEMA\n  * created table (code any, body any)\n");
    assertThat(schema(new SchemaChange(null, small), new SchemaChange(small, null)))
        .endsWith("No changes\n");
  }

  private static String schema(SchemaChange... changes) {
    Snapshot snapshot = snapshot();
    Stream.of(changes).forEach(change -> snapshot.notice(change.notice(SHOP, AT).orElseThrow()));
    return snapshot.text(false);
  }

  @Test
  void numbersSortByValue() {
    assertThat(
            text(insert(NOTE, 10, 0), insert(NOTE, 9, 0), insert(NOTE, 100, 0), insert(NOTE, 1, 0)))
        .containsSubsequence("=1\n", "=9\n", "=10\n", "=100\n");
  }

  @Test
  void aGapOrAnUnknownValueGivesNoSnapshot() {
    Snapshot snapshot = snapshot();
    snapshot.notice(Notice.now(SHOP, Notice.Cause.TRIGGERS_OFF, null, "Triggers were off."));

    assertThatThrownBy(() -> snapshot.text(false)).hasMessageContaining("Triggers were off.");
    assertThatThrownBy(() -> text(insert(NOTE, "a", Value.Absent.UNKNOWN)))
        .hasMessageContaining("note.body");
  }

  private static Snapshot snapshot() {
    TableKeys ofNode =
        new TableKeys(
            List.of("id"),
            List.of(new ForeignKey(List.of("parent"), NODE.name(), List.of("id"))),
            false);
    return new Snapshot(
        AT, (database, table) -> table.equals(NODE.name()) ? ofNode : TableKeys.NONE, List.of());
  }

  private static String text(Operation... operations) {
    Snapshot snapshot = snapshot();
    Stream.of(operations).forEach(snapshot::operation);
    return snapshot.text(false);
  }

  private static Table table(String name, String... columns) {
    return new Table(
        name,
        new TableName("public", name),
        Stream.of(columns)
            .map(
                column ->
                    new Column(
                        column, "any", column.equals("json") ? Column.Kind.JSON : Column.Kind.TEXT))
            .toList(),
        List.of(0));
  }

  private static Operation insert(Table table, Object... values) {
    return new Operation(1, TX, AT, Kind.INSERT, table, null, row(table, List.of(values)), null);
  }

  private static Operation update(Table table, List<?> before, List<?> after) {
    return new Operation(
        2, TX, AT, Kind.UPDATE, table, row(table, before), row(table, after), null);
  }

  private static Row row(Table table, List<?> values) {
    return new Row(
        table,
        values.stream()
            .map(each -> each instanceof Value given ? given : new Value.Text(each.toString()))
            .toList());
  }
}
