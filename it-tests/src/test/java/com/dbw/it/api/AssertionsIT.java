package com.dbw.it.api;

import static com.dbw.test.DbwAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.UsageException;
import com.dbw.Value;
import com.dbw.Watcher;
import com.dbw.test.UpdateAssert;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.assertj.core.api.Condition;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class AssertionsIT extends ApiTest {

  @Test
  void operationsMatchInAnyOrderAndOnlyOnce() {
    Changes changes =
        capture(
            "update item set stock = stock - 1, name = 'new'",
            note("a"),
            note("b"),
            "delete from item where id = 2");

    assertThat(changes)
        .hasDeleted("item")
        .withKey(2L)
        .hasInserted("note")
        .hasInserted("note")
        .with("body", "a")
        .hasUpdated("item")
        .with("name", "new")
        .times(2)
        .andNothingElse();
    assertThat(changes).net().hasDeleted("item").with("stock", 20);
    assertThat(changes)
        .hasUpdated("item")
        .withOld("name", "mug")
        .changing("stock", 10, 9)
        .changing("name")
        .andNoOtherColumn();

    fails(
        () ->
            assertThat(changes)
                .hasInserted("note")
                .with("body", "a")
                .hasInserted("note")
                .with("body", "a"),
        "earlier expectations have taken");
    fails(() -> assertThat(changes).hasInserted("note").times(1), "exactly 1 insert", "found 2");
    fails(() -> assertThat(changes).hasInserted("note").times(3), "found 2");
    fails(() -> assertThat(changes).hasInserted("item"), "found none");
    fails(() -> assertThat(changes).hasTruncated("item"), "found none");
    fails(
        () -> assertThat(changes).as("sale").hasDeleted("item").andNothingElse(),
        "[sale]",
        "No. 3 (INSERT public.note)");
    fails(
        () -> assertThat(changes).hasUpdated("item").withKey(2).changing("stock", 20, 5),
        "No. 2: stock is 19, not 5",
        "+|19");
    fails(() -> assertThat(changes).hasUpdated("item").changing("id", 1, 1), "did not change");
    fails(
        () -> assertThat(changes).hasUpdated("item").changing("stock").andNoOtherColumn(),
        "name changed too");
    fails(() -> assertThat(changes).hasNoChangesIn("note"), "no changes in note");
    fails(() -> assertThat(changes).hasNoChanges(), "Expecting no changes");
  }

  @Test
  void jsonIsComparedByMeaningAndByPath() {
    db.execute(
        "create table cart (id int primary key, doc json)",
        """
        insert into cart values
          (1, '{"items": [{"qty": 1}], "a b": "x", "n": null, "on": true}')""");
    Changes changes = capture("update cart set doc = jsonb_set(doc::jsonb, '{items,0,qty}', '2')");

    assertThat(changes)
        .hasUpdated("cart")
        .with("doc", "{\"on\":true,\"n\":null,\"items\":[{\"qty\":2.0}],\"a b\":\"\\u0078\"}")
        .with("doc.items[0].qty", 2)
        .with("doc.items", "[ {\"qty\":2} ]")
        .with("doc[\"a b\"]", "x")
        .with("doc.n", null)
        .with("doc.on", true)
        .changing("doc.items[0].qty", 1, 2)
        .andNoOtherColumn();

    UpdateAssert update = assertThat(changes).hasUpdated("cart");
    fails(() -> update.with("doc", "{\"on\": true}"), "doc is '{");
    fails(() -> update.with("doc.items[0].qty", 3), "doc.items[0].qty is 2, not 3");
    fails(() -> update.with("doc.items[0].qty", "2"), "the JSON number 2, not '2'");
    fails(() -> update.withOld("doc.items[0].qty", true), "the JSON number 1");
    fails(() -> update.with("doc.itmes", null), "doc.itmes is absent");
    fails(() -> update.changing("doc.on"), "did not change");
    misuse(() -> update.with("doc.items[", 1), "no JSON path");
    misuse(() -> update.with("dco.items", 1), "Did you mean 'doc'");
  }

  @Test
  void aPathDoesNotCoverTheRestOfItsColumn() {
    db.execute(
        "create table cart (id int primary key, doc jsonb)",
        "insert into cart values (1, '{\"a\": {}, \"b\": [1]}')");
    Changes changes = capture("update cart set doc = '{\"a\": {\"x\": 1}, \"b\": [2]}'");

    assertThat(changes).hasUpdated("cart").changing("doc.a.x").changing("doc.b").andNoOtherColumn();
    fails(
        () -> assertThat(changes).hasUpdated("cart").changing("doc.a.x").andNoOtherColumn(),
        "doc.b[0] changed too");
  }

  @Test
  void aForeignKeyIsComparedWithTheExpectedRow() {
    db.execute("create table line (item_id int references item)");
    Changes changes =
        capture("insert into item values (3, 'a'), (4, 'b')", "insert into line values (4)");

    assertThat(changes)
        .hasInserted("item")
        .with("name", "b")
        .hasInserted("line")
        .referencing("item_id", "item");
    assertThat(changes)
        .hasInserted("item")
        .times(2)
        .hasInserted("line")
        .referencing("item_id", "item");
    fails(
        () ->
            assertThat(changes)
                .hasInserted("item")
                .with("name", "a")
                .hasInserted("line")
                .referencing("item_id", "item"),
        "item_id is 4, not 3");
    fails(
        () ->
            assertThat(changes)
                .hasInserted("item")
                .hasInserted("line")
                .referencing("item_id", "item"),
        "2 rows fit");
    misuse(
        () -> assertThat(changes).hasInserted("line").referencing("item_id", "item"),
        "new row first");
  }

  @Test
  void anInsertInTwoStepsSuggestsNet() {
    Changes changes =
        capture("insert into item values (3)", "update item set name = 'a' where id = 3");

    fails(
        () -> assertThat(changes).hasInserted("item").with("name", "a"),
        "No. 2 updates the row that No. 1 inserted",
        "net()");
    fails(() -> assertThat(changes).hasInserted("item").andNothingElse(), "net()");
    assertThatThrownBy(() -> assertThat(changes).hasInserted("item").with("name", "b"))
        .hasMessageNotContaining("net()");
  }

  @Test
  void typosNeverPass() {
    Changes changes = capture("update item set stock = 0", note("a"));

    misuse(() -> assertThat(changes).hasNoChangesIn("itme"), "Did you mean 'item'");
    misuse(() -> assertThat(changes).hasNoChangesIn("itme_*"), "No watched table");
    misuse(() -> assertThat(changes).hasInserted("nots"), "Did you mean 'note'");
    misuse(() -> assertThat(changes).hasUpdated("item").with("stok", null), "Did you mean 'stock'");
    misuse(() -> assertThat(changes).hasUpdated("item").changing("stok"), "Did you mean 'stock'");
    misuse(
        () -> assertThat(changes).hasUpdated("item").withKey(1, 2), "key of public.item is [id]");
    misuse(() -> assertThat(changes).hasInserted("note").withKey(1), "no primary key");
    misuse(
        () -> assertThat(changes).hasInserted("note").with("body", List.of()),
        "cannot be compared");
    misuse(() -> assertThat(changes).within(Duration.ofSeconds(1)), "final");
  }

  @Test
  void aNamesakeInAnotherSchemaNeverPasses() {
    db.execute("create schema audit", "create table audit.note (body text)");
    Changes changes = capture("insert into audit.note values ('a')");

    misuse(() -> assertThat(changes).hasInserted("note"), "audit.note, public.note");
    fails(() -> assertThat(changes).hasInserted("public.note"), "found none");
    assertThat(changes).hasInserted("audit.note").andNothingElse();
    assertThat(changes).hasInserted("*.note").andNothingElse();
  }

  @Test
  void comparesNaturalJavaValues() {
    db.execute(
        "create table typed (n numeric(6,2), f real, nan float8, ok bool, d date, t time, ts timestamp,"
            + " tz timestamptz, u uuid, b bytea, e text, digits text, nothing text)");
    UUID id = new UUID(1, 2);
    Changes changes =
        capture(
            "set timezone = 'Asia/Tokyo'",
            """
            insert into typed values (25, 0.1, 'NaN', true, '2027-01-02', '06:58', '2027-01-02 06:58',
              '2027-01-02 06:58:00.000002Z', '%s', '\\x00ff', 'MONDAY', '007', null)
            """
                .formatted(id));

    assertThat(changes)
        .hasInserted("typed")
        .with("n", 25)
        .with("n", 25.0)
        .with("n", new BigDecimal("25.000"))
        .with("n", "25.00")
        .with("f", 0.1f)
        .with("nan", Double.NaN)
        .with("ok", true)
        .with("d", LocalDate.of(2027, 1, 2))
        .with("t", LocalTime.of(6, 58))
        .with("ts", LocalDateTime.of(2027, 1, 2, 6, 58))
        .with("tz", Instant.parse("2027-01-02T06:58:00.000001600Z"))
        .with("tz", OffsetDateTime.parse("2027-01-02T07:58:00.000002+01:00"))
        .with("u", id)
        .with("b", new byte[] {0, -1})
        .with("e", DayOfWeek.MONDAY)
        .with("nothing", null)
        .matching("n", new Condition<Value>(value -> value.asInt() > 20, "over 20"));
    Map.of(
            "n",
            25.01,
            "ok",
            false,
            "digits",
            7,
            "nothing",
            "NULL",
            "nan",
            0,
            "tz",
            Instant.parse("2027-01-02T06:58:00.000001Z"))
        .forEach(
            (column, wrong) ->
                fails(
                    () -> assertThat(changes).hasInserted("typed").with(column, wrong),
                    column + " is"));
    fails(
        () -> assertThat(changes).hasInserted("typed").with("digits", 7),
        "digits is '007', not 7 (comparing text with Integer).");
    fails(
        () -> assertThat(changes).hasInserted("typed").with("ok", "true"),
        "ok is t, not 'true' (comparing boolean with String).");
    fails(() -> assertThat(changes).hasInserted("typed").with("n", 2), "n is 25.00, not 2.");
  }

  @Test
  void blindSpotsNeverPassForNoChanges() {
    for (String unseen :
        List.of(
            "alter table note disable trigger user; " + note("unseen"),
            "create table later as select generate_series(1, 10001) as id",
            "drop table item")) {
      Changes changes = capture(unseen);
      fails(() -> assertThat(changes).hasNoChanges(), "may have missed");
      fails(() -> assertThat(changes).andNothingElse(), "may have missed");
    }
  }

  @Test
  void neitherDoesATableThatCannotGetTriggersOrIsNotCommitted() throws SQLException {
    try (Watcher watcher = Watcher.open(db.dataSource());
        Connection other = db.connect()) {
      other.setAutoCommit(false);
      Changes uncommitted =
          watcher.capture(
              other,
              () ->
                  execute(
                      other,
                      "drop table note; create table own (id int); alter table item rename to it"));
      other.rollback();
      assertThat(uncommitted.notices()).hasSize(3);
      fails(() -> assertThat(uncommitted).hasNoChanges(), "in the open transaction");

      Capture capture = watcher.start();
      db.execute("drop table note", "create table note (body text)", note("unseen"));
      execute(other, note("held"));
      fails(() -> assertThat(capture).hasNoChanges(), "not seen meanwhile");
      other.rollback();
      assertThat(capture.changes().notices()).anyMatch(n -> n.message().contains("created again"));
    }
  }

  @Test
  void waitsNoLongerThanAsked() {
    try (Watcher watcher = Watcher.builder(db.dataSource()).mask("body").open()) {
      Capture capture = watcher.start();
      var waiting = assertThat(capture).within(Duration.ofMinutes(1));
      db.execute(note("secret"));
      waiting.hasInserted("note").andNothingElse();

      Duration brief = Duration.ofMillis(50);
      assertThatThrownBy(
              () -> assertThat(capture).within(brief).hasInserted("note").with("body", "x"))
          .hasMessageContaining("body is masked, and so equals nothing. Waited 50 ms")
          .hasMessageNotContaining("secret");
      misuse(() -> assertThat(capture).within(brief).hasNoChanges(), "absence");
    }
  }

  private Changes capture(String... sql) {
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      return watcher.capture(() -> db.execute(sql));
    }
  }

  private static void fails(ThrowingCallable assertion, String... words) {
    assertThatThrownBy(assertion).isInstanceOf(AssertionError.class).hasMessageContainingAll(words);
  }

  private static void misuse(ThrowingCallable assertion, String words) {
    assertThatThrownBy(assertion).isInstanceOf(UsageException.class).hasMessageContaining(words);
  }
}
