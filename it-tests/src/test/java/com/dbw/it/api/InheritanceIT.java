package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.TableName;
import com.dbw.Watcher;
import com.dbw.config.TableList;
import com.dbw.contract.Tap;
import com.dbw.feed.View;
import com.dbw.it.support.DatabaseTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table's name covers the tables that inherit from it, as it does in SQL. */
class InheritanceIT extends DatabaseTest {

  @BeforeEach
  void createTables() {
    db.execute(
        "create table payment (id int primary key, amount int)",
        "create table payment_2026 () inherits (payment)",
        "create table payment_2026_01 () inherits (payment_2026)",
        "create table other (id int)",
        "insert into payment values (1, 5)",
        "insert into payment_2026_01 values (2, 7)");
  }

  @Test
  void anUndoOfTheParentTakesBackTheWholeStatement() {
    try (Session session = session()) {
      session.start();
    }
    db.execute("update payment set amount = 0");

    try (Session session = session("payment")) {
      Tap.undo(session, new Selection.SinceNo(0));
    }

    assertThat(db.query("select sum(amount) from payment")).containsExactly("12");
  }

  @Test
  void aWatchOfTheParentHasItsHeirsAlsoWhenItsPlanIsCached() {
    for (int run = 1; run <= 2; run++) {
      try (Session session = session("payment")) {
        Capture capture = session.capture();
        db.execute("update payment set amount = amount + 1", "insert into other values (1)");

        assertThat(tables(capture.changes())).containsExactly("payment", "payment_2026_01");
      }
    }
  }

  @Test
  void changesAreNarrowedAndExcludedByAnAncestorsName() {
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      db.execute("create table payment_2027 () inherits (payment)");
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "insert into payment_2027 values (3, 1)",
                      "delete from payment_2026",
                      "insert into other values (1)"));

      assertThat(tables(changes.table("payment")))
          .containsExactly("payment_2027", "payment_2026_01");
      assertThat(tables(changes.table("payment_2026"))).containsExactly("payment_2026_01");
      assertThat(tables(changes.table("~payment"))).containsExactly("other");
    }
  }

  @Test
  void aTableThatIsNamedStaysThoughItsParentIsExcluded() {
    try (Session session = session("payment_2026_01", "~payment")) {
      Capture capture = session.capture();
      db.execute("update payment set amount = 0");

      assertThat(tables(capture.changes())).containsExactly("payment_2026_01");
    }
  }

  @Test
  void anHeirThatCannotBeWatchedIsNotPassedOver() {
    db.executeAsSuperuser("alter table payment_2026_01 owner to current_user");

    try (Session named = session("payment");
        Session without = session("payment", "~payment_2026_01");
        Session all = session()) {
      assertThatThrownBy(named::start).hasMessageContaining("'~public.payment_2026_01'");
      without.start();
      all.start();

      assertThat(without.triggers().get(0).skippedButWritable()).isEmpty();
      assertThat(all.triggers().get(0).skippedButWritable())
          .map(table -> table.name().name())
          .containsExactly("payment_2026_01");
    }
  }

  @Test
  void aParentsMaskHoldsForTheStoredRowsOfAnHeirThatIsGone() {
    try (Session session = session()) {
      session.start();
    }
    db.execute("update payment_2026 set amount = 8", "drop table payment_2026_01");

    try (Session session =
        Session.builder(db.target()).view(View.ALL.withMasked("payment.amount")).connect()) {
      assertThat(session.changes(new Selection.SinceNo(0)).operations())
          .singleElement()
          .matches(update -> update.after().get("amount").isMasked());
    }
  }

  @Test
  void aPartitionCannotBeExcludedInSilence() {
    db.execute(
        "create table log (day int) partition by list (day)",
        "create table log_1 partition of log for values in (1)");

    try (Session session = session("~log_1")) {
      assertThatThrownBy(session::start).hasMessageContaining("shows under public.log");
    }
  }

  private Session session(String... tables) {
    return Session.builder(db.target()).tables(TableList.of(List.of(tables), "-t")).connect();
  }

  private static Stream<String> tables(Changes changes) {
    return changes.byTable().keySet().stream().map(TableName::name);
  }
}
