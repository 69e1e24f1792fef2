package com.dbw.contract;

import static com.dbw.contract.Contract.insert;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.History;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Status;
import com.dbw.TriggerSetup;
import com.dbw.config.Retention;
import com.dbw.config.Target;
import com.dbw.contract.Subject.Capability;
import com.dbw.spi.Installation.Triggers;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** What a source with a stored, numbered history promises besides. */
public interface HistoryContract extends SourceContract {

  @Test
  default void keepsTheHistoryBetweenRunsWithTheSameNumbers() throws Exception {
    try (Subject db = items()) {
      List<Operation> live;
      try (Tap tap = db.watch()) {
        db.execute(insert(1), insert(2));
        live = tap.await(2);
      }
      db.execute(insert(3));

      List<Operation> stored = Tap.history(db.target(), new Selection.SinceNo(0)).operations();

      assertThat(stored).extracting(Operation::no).containsExactly(1L, 2L, 3L);
      assertThat(stored.subList(0, 2)).isEqualTo(live);
    }
  }

  @Test
  default void selectsByCountNumberTimeAndMark() throws Exception {
    try (Subject db = items()) {
      with(db, history -> history.mark("start"));
      db.execute(insert(1), insert(2));
      with(db, history -> history.mark("half"));
      db.execute(insert(3), insert(4));

      assertThat(numbers(db, new Selection.Latest(3))).containsExactly(2L, 3L, 4L);
      assertThat(numbers(db, new Selection.Latest(99))).containsExactly(1L, 2L, 3L, 4L);
      assertThat(numbers(db, new Selection.SinceNo(3))).containsExactly(4L);
      assertThat(numbers(db, new Selection.Numbers(2, 3))).containsExactly(2L, 3L);
      assertThat(numbers(db, new Selection.SinceMark("half"))).containsExactly(3L, 4L);
      assertThat(numbers(db, new Selection.Recent(Duration.ofHours(1)))).hasSize(4);
      Operation last = Tap.history(db.target(), new Selection.Latest(1)).operations().get(0);
      assertThat(numbers(db, new Selection.SinceTime(last.at()))).contains(4L).doesNotContain(1L);
      assertThat(numbers(db, new Selection.SinceTime(last.at().plusSeconds(1)))).isEmpty();
    }
  }

  @Test
  default void selectsATransaction() throws Exception {
    try (Subject db = items(Capability.TRANSACTIONS)) {
      with(db, History::stored);
      db.execute(insert(1), insert(2), "update item set amount = 1", "update item set amount = 2");
      String id =
          Tap.history(db.target(), new Selection.Numbers(3, 3))
              .operations()
              .get(0)
              .transaction()
              .id();

      assertThat(numbers(db, new Selection.OfTransaction(id))).containsExactly(3L, 4L);
      assertThat(numbers(db, new Selection.LastTransaction())).containsExactly(5L, 6L);
    }
  }

  @Test
  default void tellsAReaderHowManyUnreadOperationsWereDeleted() throws Exception {
    try (Subject db = items()) {
      with(db, History::stored);
      db.execute(insert(1), insert(2), "update item set amount = 1", insert(3));

      long deleted = with(db, history -> history.deleteOldest(3));

      Tap tap = Tap.history(db.target(), new Selection.SinceNo(1));
      assertThat(deleted).isEqualTo(3);
      assertThat(tap.gaps())
          .singleElement()
          .asString()
          .startsWith("2 unread operations (No. 2 to 3)");
      assertThat(tap.operations()).extracting(Operation::no).containsExactly(4L, 5L);
    }
  }

  @Test
  default void theLimitDeletesOnlyWholeTransactionsThatWereShown() throws Exception {
    try (Subject db = items(Capability.TRANSACTIONS)) {
      Target all = db.target();
      Target limited =
          new Target(
              null,
              all.database(),
              all.capture(),
              all.tables(),
              all.ignore(),
              all.mask(),
              new Retention(7, 2));
      try (Tap tap = Tap.on(limited);
          Connection connection = db.connect()) {
        db.execute(insert(1), insert(2), insert(3));
        connection.setAutoCommit(false);
        Subject.execute(connection, insert(4), insert(5), insert(6), insert(7));
        connection.commit();

        assertThat(tap.await(7)).hasSize(7);
        // It may take several steps, each as far as was shown by then.
        tap.until("the deletion", () -> !numbers(db, new Selection.Latest(99)).contains(3L));
        assertThat(numbers(db, new Selection.Latest(99))).containsExactly(4L, 5L, 6L, 7L);
        assertThat(tap.gaps()).isEmpty();
      }
    }
  }

  @Test
  default void picksUpANewTableAndSaysSo() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      db.execute("create table later (id integer primary key)");
      // A dialect either stores the creation and finds the table's rows, or says from when it sees
      // them.
      tap.until(
          "a notice of the table",
          () ->
              tap.notices().stream()
                  .filter(notice -> notice.message().toLowerCase(Locale.ROOT).contains("later"))
                  .anyMatch(
                      notice ->
                          notice.cause() == Notice.Cause.TABLE_CREATED
                              || notice.message().contains("seen from")));
      db.execute("insert into later values (1)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert later 1");
    }
  }

  @Test
  default void cleaningRemovesTheTriggersAndKeepsTheHistory() throws Exception {
    try (Subject db = items();
        Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      TriggerSetup triggers = session.triggers().get(0);
      db.execute(insert(1));

      assertThat(triggers.remove()).isEqualTo(1);

      db.execute(insert(2));
      assertThat(triggers.status().tables())
          .extracting(Status.TableStatus::triggers)
          .containsExactly(Triggers.NONE);
      assertThat(numbers(db, new Selection.SinceNo(0))).containsExactly(1L);
    }
  }

  @Test
  default void purgingRemovesEverythingAndNumbersStartAgain() throws Exception {
    try (Subject db = items()) {
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        TriggerSetup triggers = session.triggers().get(0);
        db.execute(insert(1));

        triggers.purge();

        assertThat(triggers.status().storage()).isNull();
        db.execute(insert(2));
      }
      try (Tap tap = Tap.on(db.target(), new Selection.SinceNo(0))) {
        db.execute(insert(3));
        assertThat(tap.awaitBrief(1)).containsExactly("insert item 3|NULL|NULL");
        assertThat(tap.operations().get(0).no()).isEqualTo(1);
      }
    }
  }

  private static List<Long> numbers(Subject db, Selection selection) {
    return Tap.history(db.target(), selection).operations().stream().map(Operation::no).toList();
  }

  private static <T> T with(Subject db, Function<History, T> work) {
    try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      return work.apply(session.histories().get(0));
    }
  }
}
