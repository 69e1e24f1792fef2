package com.dbw.contract;

import static com.dbw.contract.Contract.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UndoRefusedException;
import com.dbw.contract.Subject.Capability;
import com.dbw.spi.portable.OwnTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Everything that a dialect built on {@code com.dbw.spi.portable} promises. */
public interface PortableContract extends HistoryContract, UndoContract {
  String PARTS =
      "create table part (id integer primary key, item integer references item (id) on delete"
          + " cascade)";

  @Test
  default void twoReadersSeeConcurrentWritersOnceAndInOneOrder() throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    try (Subject db = items()) {
      db.execute("insert into item values (0, 'counter', 0)");
      try (Tap one = db.watch();
          Tap other = db.watch()) {
        List<Callable<Integer>> writers = new ArrayList<>();
        for (int seed = 1; seed <= 4; seed++) {
          int writer = seed;
          writers.add(() -> count(db, writer));
        }
        int commits = 0;
        for (Future<Integer> done : pool.invokeAll(writers)) {
          commits += done.get();
        }

        List<Operation> seen = one.await(2 * commits);
        assertThat(other.await(2 * commits)).isEqualTo(seen);
        assertThat(seen).map(Operation::no).isEqualTo(upTo(2L * commits));
        assertThat(seen)
            .filteredOn(each -> each.kind() == Operation.Kind.UPDATE)
            .map(each -> Objects.requireNonNull(each.after()).get("amount").asLong())
            .isEqualTo(upTo(commits));
        if (db.has(Capability.TRANSACTIONS)) {
          assertThat(one.transactionSizes()).containsOnly(2);
        }
      }
    } finally {
      pool.shutdown();
    }
  }

  private static int count(Subject db, int writer) throws SQLException {
    Random random = new Random(writer);
    int commits = 0;
    try (Connection connection = db.connect()) {
      connection.setAutoCommit(false);
      for (int i = 0; i < 60; i++) {
        Subject.execute(
            connection,
            insert(1000L * writer + i),
            "update item set amount = amount + 1 where id = 0");
        if (random.nextInt(4) == 0) {
          connection.rollback();
        } else {
          connection.commit();
          commits++;
        }
      }
    }
    return commits;
  }

  private static List<Long> upTo(long last) {
    return LongStream.rangeClosed(1, last).boxed().toList();
  }

  @Test
  default void makesTheTriggerAnewAfterAMigrationAndSaysSo() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      db.execute(insert(1), "alter table item add extra integer");
      tap.awaitNotice("was altered");
      db.execute("update item set extra = 3");

      assertThat(tap.awaitBrief(2))
          .containsExactly(
              "insert item 1|NULL|NULL", "update item 1|NULL|NULL|NULL -> 1|NULL|NULL|3");
      assertThat(Tap.history(db.target(), new Selection.SinceNo(0)).gaps()).hasSize(1);
    }
  }

  @Test
  default void storesEachSchemaChangeOnceForEveryReader() throws Exception {
    try (Subject db = items()) {
      try (Tap first = db.watch();
          Tap second = db.watch()) {
        db.execute("create table note (n integer primary key)");
        first.awaitNotice("created table");
        second.awaitNotice("created table");
      }
      db.execute("drop table note", "alter table item add extra integer");

      assertThat(Tap.history(db.target(), new Selection.SinceNo(0)).notices())
          .filteredOn(notice -> notice.kind() == Notice.Kind.SCHEMA)
          .map(notice -> notice.message().toLowerCase(Locale.ROOT))
          .satisfiesExactly(
              created -> assertThat(created).contains("note: created table", "primary key (n)"),
              dropped -> assertThat(dropped).endsWith("note: dropped table"),
              altered -> assertThat(altered).contains("item: added column extra"));
    }
  }

  @Test
  default void undoRefusesAcrossASchemaChangeButNotAfterIt() throws Exception {
    try (Subject db = items()) {
      db.execute("create table note (n integer primary key)");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute(insert(1), "drop table note");

        assertThatThrownBy(() -> Tap.undo(session, new Selection.SinceNo(0)))
            .hasMessageContainingAll("dropped table", "--rows-only");

        db.execute(insert(2));
        Tap.undo(session, new Selection.LastTransaction());
        assertThat(db.rows("item")).hasSize(1);
      }
    }
  }

  @Test
  default void goesOnAfterATestCleanerHasEmptiedItsTables() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch();
        Connection cleaner = db.connect()) {
      db.execute(insert(1));
      tap.await(1);
      cleaner.setAutoCommit(false);
      for (OwnTable table : OwnTable.values()) {
        Subject.execute(cleaner, "delete from " + db.nameOf(table));
      }
      cleaner.commit();
      db.execute(insert(2));

      assertThat(tap.awaitBrief(2).get(1)).isEqualTo("insert item 2|NULL|NULL");
      assertThat(tap.gaps()).singleElement().asString().contains("history was removed");
    }
  }

  @Test
  default void tellsOfADamagedRecordAndNeverShowsAnUnknownValueAsNull() throws Exception {
    try (Subject db = items()) {
      db.watch().close();
      db.execute(
          insert(1),
          insert(2),
          "update %1$s set new_image = '9:cut' where id = (select min(id) from %1$s)"
              .formatted(db.nameOf(OwnTable.LOG)),
          "update %1$s set new_image = null where id = (select max(id) from %1$s)"
              .formatted(db.nameOf(OwnTable.LOG)));

      Tap tap = Tap.history(db.target(), new Selection.SinceNo(0));

      assertThat(tap.gaps()).singleElement().asString().startsWith("No. 1 cannot be read");
      assertThat(tap.awaitBrief(1)).containsExactly("insert item UNKNOWN|UNKNOWN|UNKNOWN");
    }
  }

  @Test
  default void refusesTheFormatOfALaterRelease() throws Exception {
    try (Subject db = items()) {
      db.watch().close();
      db.execute("update " + db.nameOf(OwnTable.STATE) + " set format_version = 99");

      assertThatThrownBy(db::watch).hasMessageContaining("A newer dbw");
    }
  }

  @Test
  default void undoTakesBackACascade() throws Exception {
    try (Subject db = items(Capability.CASCADES)) {
      db.execute(PARTS, insert(1), "insert into part values (7, 1)");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        assertThat(Tap.history(db.target(), new Selection.SinceNo(0)).operations()).isEmpty();
        db.execute("delete from item");

        Tap.undo(session, new Selection.SinceNo(0));

        assertThat(db.rows("item")).containsExactly("1|NULL|NULL");
        assertThat(db.rows("part")).containsExactly("7|1");
      }
    }
  }

  @Test
  default void undoRefusesToLeaveOutACascadeWhereverItIsLogged() throws Exception {
    try (Subject db = items(Capability.CASCADES)) {
      db.execute(PARTS, insert(1), "insert into part values (7, 1)");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute("delete from item");
        long cause =
            Tap.history(db.target(), new Selection.SinceNo(0)).operations().stream()
                .filter(each -> Tap.brief(each).startsWith("delete item"))
                .findFirst()
                .orElseThrow()
                .no();

        assertThatThrownBy(() -> Tap.undo(session, new Selection.Numbers(cause, cause)))
            .hasMessageContaining("cascaded into");
        assertThat(db.rows("item")).isEmpty();
      }
    }
  }

  @Test
  default void undoRefusesToDeleteARowThatIsNowReferenced() throws Exception {
    try (Subject db = items(Capability.CASCADES)) {
      db.execute(PARTS);
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute(insert(1), "insert into part values (7, 1)");

        assertThatThrownBy(() -> Tap.undo(session, new Selection.Numbers(1, 1)))
            .isInstanceOf(UndoRefusedException.class)
            .hasMessageContaining("refer");
        assertThat(db.rows("item")).hasSize(1);
        assertThat(db.rows("part")).hasSize(1);
      }
    }
  }

  @Test
  default void aTableThatWasDroppedWithoutTriggersLeavesNoGapForLaterTimes() throws Exception {
    try (Subject db = items()) {
      db.execute("create table note (n integer primary key)");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        session.triggers().get(0).remove();
      }
      db.execute("drop table note");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        session.histories().get(0).mark("later");
      }
      db.execute("create table note (n integer primary key)");

      assertThat(Tap.history(db.target(), new Selection.SinceMark("later")).gaps()).isEmpty();
    }
  }

  @Test
  default void undoTakesBackOneOfTwoEqualRows() throws Exception {
    try (Subject db = items(Capability.KEYLESS_TABLES)) {
      db.execute("create table note (n integer)", "insert into note values (1)");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute("insert into note values (1)", "update note set n = n");

        Tap.undo(session, new Selection.SinceNo(0));

        assertThat(db.rows("note")).containsExactly("1");
      }
    }
  }

  @Test
  default void undoRefusesAChangedShape() throws Exception {
    try (Subject db = items();
        Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      db.execute(insert(1), "alter table item add extra integer");

      assertThatThrownBy(() -> Tap.undo(session, new Selection.SinceNo(0)))
          .hasMessageContainingAll("No. 1", "older than this schema change", "added column");
    }
  }
}
