package com.dbw.it.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.it.support.DatabaseTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A large object is not captured, so undo brings a row back only while its object is intact. */
class LargeObjectsIT extends DatabaseTest {
  private static final String NEW = "lo_from_bytea(0, 'hello')";
  private static final String OLDEST = "(select min(oid) from pg_largeobject_metadata)";
  private static final String UNLINK = "select lo_unlink(" + OLDEST + ")";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lo     | lo_create(42)                    | delete from doc
          oid    | lo_create(0)                     | delete from doc
          oid    | lo_create(42)                    | update doc set body = lo_create(0)
          oid    | lo_create(0)                     | update doc set n = 1
          blob   | lo_create(0)                     | update doc set body = null
          oid[]  | array[null, 0, lo_create(0)]     | delete from doc
          blob[] | array[array[lo_create(0)]]       | delete from doc
          """)
  void refusesARowWhoseObjectIsGone(String type, String value, String change) {
    db.execute("create extension lo", "create domain blob as oid");
    create(type, value);

    assertRefused(db.url(), "id=1: the large object in body is gone", change, UNLINK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "77", "4000000000", "'doc'::regclass", NEW})
  void restoresAnOidThatIsNoLargeObjectOrOneThatIsIntact(String value) {
    create("oid", value);

    assertRestored("delete from doc");
  }

  @Test
  void aColumnOfOtherOidsMayHoldThatOfADroppedTable() {
    db.execute("create table dropped ()");
    create("oid", "'dropped'::regclass");
    db.execute("drop table dropped", "insert into doc values (2, 'doc'::regclass)");

    assertRestored("delete from doc where id = 1");
  }

  @Test
  void refusesARowWhoseObjectWasMadeAnew() {
    create("oid", NEW);

    assertRefused(
        db.url(),
        "has been written to since",
        "update doc set n = 1",
        UNLINK,
        "select lo_from_bytea(body, 'other') from doc");
  }

  @Test
  void aSuperuserSeesThatAnObjectWasWrittenTo() {
    create("oid", NEW);

    assertRefused(
        db.superuserUrl(),
        "has been written to since",
        "update doc set n = 1; select lo_put(body, 0, 'J') from doc");
  }

  private void create(String type, String value) {
    db.execute(
        "create table doc (id int primary key, body " + type + ", n int)",
        "insert into doc values (1, " + value + ")");
  }

  private void assertRestored(String change) {
    Map<String, List<String>> before = db.dump();
    List<String> objects = db.query("select oid from pg_largeobject_metadata");
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      watcher.undo(watcher.capture(() -> db.execute(change)).byAnyone());
    }
    assertThat(db.dump()).isEqualTo(before);
    assertThat(db.query("select oid from pg_largeobject_metadata")).isEqualTo(objects);
  }

  private void assertRefused(String url, String words, String... changes) {
    try (Watcher watcher = Watcher.open(url, null, null)) {
      Changes captured = watcher.capture(() -> db.execute(changes)).byAnyone();
      Map<String, List<String>> after = db.dump();

      assertThatThrownBy(() -> watcher.undo(captured))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContaining(words);
      assertThat(db.dump()).isEqualTo(after);
    }
  }
}
