package com.dbw.contract;

import static com.dbw.contract.Contract.insert;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.contract.Subject.Capability;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every source promises: each committed change once, exact, and in order. */
public interface SourceContract extends Contract {

  @Test
  default void showsInsertUpdateAndDeleteWithWholeRows() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      db.execute(
          "insert into item values (1, 'pen', 5)",
          "update item set amount = 6",
          "delete from item");

      assertThat(tap.awaitBrief(3))
          .containsExactly(
              "insert item 1|pen|5", "update item 1|pen|5 -> 1|pen|6", "delete item 1|pen|6");
      Operation update = tap.operations().get(1);
      assertThat(tap.operations()).extracting(Operation::no).containsExactly(1L, 2L, 3L);
      assertThat(update.changed()).singleElement().asString().isEqualToIgnoringCase("amount");
      assertThat(update.table().key()).containsExactly(0);
      assertThat(update.table().columns())
          .extracting(Column::kind)
          .containsExactly(Column.Kind.NUMBER, Column.Kind.TEXT, Column.Kind.NUMBER);
      assertThat(tap.gaps()).isEmpty();
    }
  }

  @Test
  default void showsNothingFromBeforeItsStart() throws Exception {
    try (Subject db = items()) {
      db.execute(insert(1));
      try (Tap tap = db.watch()) {
        db.execute(insert(2));

        assertThat(tap.awaitBrief(1)).containsExactly("insert item 2|NULL|NULL");
      }
    }
  }

  @Test
  default void keepsTextExact() throws Exception {
    List<String> texts =
        List.of(
            "NULL",
            " a ",
            "it's \"so\"",
            "a,b)(",
            "back\\slash\\",
            "two\nlines\r\t",
            "żółć 漢字 😀",
            "\u001b[31m",
            "007",
            "'); --");
    try (Subject db = items();
        Tap tap = db.watch();
        Connection connection = db.connect();
        PreparedStatement insert =
            connection.prepareStatement("insert into item (id, name) values (?, ?)")) {
      for (int i = 0; i < texts.size(); i++) {
        insert.setInt(1, i);
        insert.setString(2, texts.get(i));
        insert.execute();
      }

      assertThat(tap.await(texts.size()))
          .map(operation -> Objects.requireNonNull(operation.after()))
          .allMatch(row -> row.get("amount").isNull())
          .map(row -> row.get("name").asString())
          .isEqualTo(texts);
    }
  }

  @Test
  default void leavesOutWhatWasRolledBack() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch();
        Connection connection = db.connect()) {
      connection.setAutoCommit(false);
      Subject.execute(connection, insert(1));
      connection.rollback();
      Subject.execute(connection, insert(2));
      Savepoint savepoint = connection.setSavepoint();
      Subject.execute(connection, insert(3));
      connection.rollback(savepoint);
      Subject.execute(connection, insert(4));
      connection.commit();

      assertThat(tap.awaitBrief(2))
          .containsExactly("insert item 2|NULL|NULL", "insert item 4|NULL|NULL");
      assertThat(tap.operations()).extracting(Operation::no).containsExactly(1L, 2L);
    }
  }

  @Test
  default void keepsTransactionsWholeAndApart() throws Exception {
    int large = 5000;
    try (Subject db = items(Capability.TRANSACTIONS);
        Tap tap = db.watch();
        Connection connection = db.connect();
        PreparedStatement insert =
            connection.prepareStatement("insert into item (id, name) values (?, ?)")) {
      connection.setAutoCommit(false);
      for (int id = 1; id <= large + 2; id++) {
        insert.setInt(1, id);
        insert.setString(2, "x".repeat(200));
        insert.addBatch();
        if (id == 1 || id > large) {
          insert.executeBatch();
          connection.commit();
        }
      }

      assertThat(
              tap.await(large + 2).stream()
                  .map(each -> Objects.requireNonNull(each.after()).get("id").asLong()))
          .isEqualTo(LongStream.rangeClosed(1, large + 2).boxed().toList());
      assertThat(tap.transactionSizes()).containsExactly(1, large, 1);
    }
  }

  @Test
  default void showsATransactionThatCommitsLate() throws Exception {
    try (Subject db = items(Capability.CONCURRENT_WRITERS);
        Tap tap = db.watch();
        Connection slow = db.connect()) {
      slow.setAutoCommit(false);
      Subject.execute(slow, insert(1));
      db.execute(insert(2));
      tap.await(1);
      slow.commit();

      assertThat(tap.awaitBrief(2))
          .containsExactly("insert item 2|NULL|NULL", "insert item 1|NULL|NULL");
      assertThat(tap.operations()).extracting(Operation::no).containsExactly(1L, 2L);
    }
  }

  @Test
  default void ordersARowsChangesEvenIfTheLaterTransactionBeganFirst() throws Exception {
    try (Subject db = items(Capability.CONCURRENT_WRITERS);
        Tap tap = db.watch();
        Connection early = db.connect()) {
      early.setAutoCommit(false);
      Subject.execute(early, insert(1));
      db.execute("insert into item values (2, 'a', 0)");
      Subject.execute(early, "update item set amount = 1 where id = 2");
      early.commit();

      assertThat(tap.awaitBrief(3))
          .containsExactly(
              "insert item 2|a|0", "insert item 1|NULL|NULL", "update item 2|a|0 -> 2|a|1");
    }
  }

  @Test
  default void showsEqualRowsOfATableWithoutAKey() throws Exception {
    try (Subject db = items(Capability.KEYLESS_TABLES)) {
      db.execute("create table note (n integer)");
      try (Tap tap = db.watch()) {
        db.execute(
            "insert into note values (1)", "insert into note values (1)", "update note set n = 2");

        assertThat(tap.awaitBrief(4))
            .containsExactly(
                "insert note 1", "insert note 1", "update note 1 -> 2", "update note 1 -> 2");
        assertThat(tap.operations().get(0).key()).isEmpty();
      }
    }
  }

  @Test
  default void showsCascades() throws Exception {
    try (Subject db = items(Capability.CASCADES)) {
      db.execute(
          "create table part (id integer primary key, item integer references item (id) on delete cascade)",
          insert(1),
          "insert into part values (7, 1)");
      try (Tap tap = db.watch()) {
        db.execute("delete from item");

        assertThat(tap.awaitBrief(2))
            .containsExactlyInAnyOrder("delete item 1|NULL|NULL", "delete part 7|1");
      }
    }
  }

  @Test
  default void showsTruncate() throws Exception {
    try (Subject db = items(Capability.TRUNCATE);
        Tap tap = db.watch()) {
      db.execute("truncate table item");

      assertThat(tap.awaitBrief(1)).containsExactly("truncate item");
    }
  }

  @Test
  default void givesEachChangeTheColumnsOfItsTime() throws Exception {
    try (Subject db = items(Capability.SEAMLESS_DDL);
        Tap tap = db.watch()) {
      db.execute(
          "insert into item values (1, 'a', 2)",
          "alter table item add extra integer",
          "alter table item drop column name",
          "update item set extra = 3");

      assertThat(tap.awaitBrief(2))
          .containsExactly("insert item 1|a|2", "update item 1|2|NULL -> 1|2|3");
      assertThat(Objects.requireNonNull(tap.operations().get(1).after()).get("extra").asInt())
          .isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  default void replayingTheChangesGivesTheTable(long seed) throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      int count = Workload.run(db, new Random(seed), 150);

      List<String> replayed = new ArrayList<>();
      for (Operation operation : tap.await(count)) {
        Row before = operation.before();
        Row after = operation.after();
        assertThat(before == null || replayed.remove(Tap.text(before)))
            .as(Tap.brief(operation))
            .isTrue();
        if (after != null) {
          replayed.add(Tap.text(after));
        }
      }
      assertThat(tap.operations()).hasSize(count);
      assertThat(replayed).containsExactlyInAnyOrderElementsOf(db.rows("item"));
    }
  }
}
