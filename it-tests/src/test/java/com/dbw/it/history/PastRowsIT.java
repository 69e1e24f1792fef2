package com.dbw.it.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Point;
import com.dbw.Timeline;
import com.dbw.Value;
import com.dbw.contract.Tap;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table's rows as they were. */
class PastRowsIT extends HistoryTest {
  private static final Point START = new Point.Mark("start");

  @BeforeEach
  void createTables() {
    db.execute(
        "create table t (id int primary key deferrable, v text)",
        "create table keyless (v text)",
        "insert into t values (1, 'a'), (2, 'b'), (3, 'c'), (10, 'd')",
        "insert into keyless values ('x'), ('x'), ('y')");
    mark("start");
  }

  @Test
  void takesBackSwapsDeletesTruncatesAndRenames() {
    db.execute("update t set id = 3 - id where id < 3", "delete from t where id = 3");
    mark("middle");
    db.execute(
        "truncate t", "insert into t values (10, 'e'), (11, 'f')", "alter table t rename to u");
    Timeline timeline = timeline();

    assertThat(rows(timeline, "u", START)).containsExactly("1|a", "2|b", "3|c", "10|d");
    assertThat(rows(timeline, "u", new Point.Mark("middle"))).containsExactly("1|b", "2|a", "10|d");
    assertThat(rows(timeline.where(Filter.ALL.withRow(Map.of("v", "d"))), "u", START))
        .containsExactly("10|d");
    assertThat(rows(timeline.where(Filter.ALL.withGrep("e")), "u", START)).isEmpty();
    Timeline masked = session(View.ALL.withMasked("v")).timelines().get(0);
    assertThat(rows(masked.where(Filter.ALL.withGrep("d")), "u", START)).isEmpty();
    assertThatThrownBy(() -> rows(masked.where(Filter.ALL.withRow(Map.of("v", "d"))), "u", START))
        .hasMessageContaining("is masked");
    assertThat(rows(masked, "u", START)).hasSize(4).allMatch(row -> row.endsWith("|MASKED"));
    Tap differences = new Tap();
    timeline.differences("u", new Point.Mark("middle"), differences);
    assertThat(differences.operations())
        .map(Tap::brief)
        .containsExactlyInAnyOrder(
            "delete u 1|b", "delete u 2|a", "update u 10|d -> 10|e", "insert u 11|f");
  }

  @Test
  void isExactBesideAWriterAndAnOpenTransaction() throws SQLException {
    Timeline timeline = timeline();
    AtomicBoolean done = new AtomicBoolean();
    try (Connection open = db.connect();
        Statement uncommitted = open.createStatement();
        Connection busy = db.connect();
        Statement writer = busy.createStatement()) {
      uncommitted.execute("begin; delete from keyless where v = 'y'");
      CompletableFuture<Void> writes =
          CompletableFuture.runAsync(
              () -> {
                try {
                  for (int i = 0; i < 3000 && !done.get(); i++) {
                    writer.execute("insert into keyless values ('x')");
                  }
                } catch (SQLException e) {
                  throw new AssertionError(e);
                }
              });
      try {
        for (int i = 0; i < 5; i++) {
          assertThat(rows(timeline, "keyless", START)).containsExactlyInAnyOrder("x", "x", "y");
        }
      } finally {
        done.set(true);
        writes.join();
      }
    }
  }

  @Test
  void refusesWhatItCannotKnow() {
    db.execute("update keyless set v = 'z'", "alter table t add column w int");
    assertRefuses("t", START, "added column w");
    assertRefuses("keyless", new Point.Time(Instant.EPOCH), "only since");
    assertRefuses("keyless", new Point.No(99), "last operation is No. 3");
    assertRefuses("keyles", START, "Did you mean 'keyless'");

    session(View.ALL).histories().get(0).deleteOldest(1);
    assertRefuses("keyless", START, "were deleted");
    assertThat(rows(timeline(), "keyless", new Point.No(3))).containsExactly("z", "z", "z");

    mark("migrated");
    Timeline opened = timeline();
    db.execute(
        "alter table keyless disable trigger user",
        "insert into keyless values ('unseen')",
        "alter table keyless enable trigger user");
    assertRefuses("keyless", new Point.No(3), "Cannot show");
    assertThatThrownBy(() -> rows(opened, "keyless", new Point.No(3)))
        .hasMessageContaining("Cannot show");
    assertThat(rows(timeline(), "t", new Point.Mark("migrated"))).hasSize(4);
  }

  @Test
  void readsAllPartitionsButNotAcrossOneThatBroughtRows() {
    db.execute(
        "create table p (id int primary key) partition by range (id)",
        "create table low partition of p for values from (0) to (10)",
        "create table high (id int primary key)",
        "insert into p values (1)",
        "insert into high values (11)");
    mark("start");
    db.execute("truncate low", "insert into p values (2)");
    assertThat(rows(timeline(), "p", START)).containsExactly("1");

    db.execute("alter table p attach partition high for values from (10) to (20)");
    assertRefuses("p", START, "Cannot show");
  }

  private void assertRefuses(String table, Point point, String reason) {
    assertThatThrownBy(() -> rows(timeline(), table, point)).hasMessageContaining(reason);
  }

  private static List<String> rows(Timeline timeline, String table, Point point) {
    List<String> rows = new ArrayList<>();
    timeline.rowsAt(
        table,
        point,
        (then, now) ->
            rows.add(then.values().stream().map(Value::toString).collect(Collectors.joining("|"))));
    return rows;
  }
}
