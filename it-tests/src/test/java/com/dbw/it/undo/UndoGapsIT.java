package com.dbw.it.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.config.TableList;
import com.dbw.contract.Subject;
import com.dbw.it.support.CliTest;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Undo refuses where the history may lack something, and only there. */
class UndoGapsIT extends CliTest {
  private static final Selection SINCE_MARK = new Selection.SinceMark("m");
  private static final Selection LAST = new Selection.LastTransaction();
  private static final String OFF = "alter table c disable trigger user";
  private static final String ON = "alter table c enable trigger user";
  private static final String NOW =
      "select to_json(clock_timestamp() at time zone 'UTC') #>> '{}' || 'Z'";

  @BeforeEach
  void createTables() {
    db.execute(
        "create table p (id int primary key, boss int references p on delete cascade)",
        "create table c (p int references p on delete cascade)",
        "insert into p values (1), (2), (3)",
        "insert into c values (1), (2), (3)");
  }

  @Test
  void triggersThatAreStillOffAreAGap() {
    mark();
    db.execute("insert into p values (4)");
    inWatch(UndoGapsIT::clean, "c");
    db.execute("insert into c values (1)", "insert into p values (5)");

    assertFails(
        dbw("undo", db.url(), "--since", "m", "--apply"), 1, "public.c had no triggers", "--no");
    assertRefused(new Selection.Numbers(2, 2), "public.c had no triggers");
    undo(new Selection.Numbers(1, 1));
    assertThat(db.query("select id from p where id > 3")).containsExactly("5");
  }

  @Test
  void theLastTransactionIsNotGuessedAcrossAGap() {
    start();
    db.execute("insert into p values (4)");
    inWatch(UndoGapsIT::clean);
    db.execute("insert into p values (5)");
    start();
    assertRefused(LAST, "had no triggers");

    db.execute("insert into p values (6)", OFF, "delete from c", ON);
    start();
    assertRefused(LAST, "have been disabled");
    undo(LAST, "p");
    assertThat(db.query("select id from p where id > 3")).containsExactlyInAnyOrder("4", "5");
  }

  @Test
  void aConfigsUncapturedTableCanBeLeftOut() throws Exception {
    install("-c", config("a.yml", db, ""));
    db.execute("insert into p values (4)", "create table fresh (id int)");

    assertThat(dbw("undo", "-c", "a.yml", "-t", "p", "--apply").succeeded().err())
        .contains("Undid 1 operation")
        .doesNotContain("fresh");
  }

  @Test
  void aGapFollowsItsTableToTheNameInAConfig() throws Exception {
    mark();
    db.execute(OFF, "delete from c", ON);
    start();
    db.execute("alter table c rename to kid");

    assertFails(
        dbw("undo", "-c", config("a.yml", db, "tables: [kid]"), "--since", "m"), 1, "disabled");
  }

  @Test
  void aTableThatWasDroppedWithoutTriggersLeavesNoGapForLaterTimes() {
    inWatch(session -> session.histories().get(0).mark("earlier"));
    inWatch(UndoGapsIT::clean, "c");
    db.execute("drop table c");
    mark();
    db.execute("create table c (id int)");
    start();
    db.execute("insert into c values (1)");

    assertRefused(new Selection.SinceMark("earlier"), "public.c had no triggers");
    undo(SINCE_MARK);
    assertThat(db.query("table c")).isEmpty();
  }

  @Test
  void aTimeWithoutTriggersGoesOnUnderANewName() {
    start();
    inWatch(UndoGapsIT::clean, "c");
    db.execute("alter table c rename to kid");
    inWatch(watch -> {}, "p");
    inWatch(session -> session.histories().get(0).mark("m"), "p");

    assertRefused(SINCE_MARK, "public.kid had no triggers");
  }

  @Test
  void aTableThatCannotBeWatchedAnyMoreIsNoGapForEver() {
    db.execute("create table other (id int)");
    start();
    inWatch(UndoGapsIT::clean, "other");
    db.executeAsSuperuser("alter table other owner to current_user");
    mark();
    db.execute("insert into p values (4)");
    undo(LAST);

    db.execute("create table unrelated (id int)"); // makes the next command evaluate
    undo(SINCE_MARK);
    assertThat(db.query("table p")).hasSize(3);
  }

  @Test
  void aRepairKeepsOnlyTheCascadesThatTheHistoryShows() {
    start();
    db.execute("delete from p where id = 1");
    start(); // the triggers are known to have worked until here
    db.execute(
        "do $$ begin %s; delete from p where id = 2; %s; delete from p where id = 3; end $$"
            .formatted(OFF, ON),
        "alter table p disable trigger user");
    start();

    assertRefused(new Selection.Numbers(3, 5), "The triggers on public.c");
    undo(new Selection.Numbers(1, 2));
    assertThat(db.query("table c")).containsExactly("1");
  }

  @Test
  void onePartitionDoesNotVouchForAnother() {
    db.execute(
        "create table split (p int references p on delete cascade, n int) partition by list (n)",
        "create table one partition of split for values in (1)",
        "create table two partition of split for values in (2)",
        "insert into split values (1, 1), (1, 2)");
    start();
    db.execute("alter table two disable trigger user", "delete from p where id = 1");

    assertRefused(new Selection.Numbers(1, 3), "The triggers on public.split");
    start();
    assertRefused(new Selection.Numbers(1, 3), "The triggers on public.split");
  }

  @Test
  void aChildNeedOnlyBeWatchedWhenItsParentChanges() {
    mark();
    Map<String, List<String>> before = db.dump();
    db.execute(
        "insert into p values (4)", "create table late (p int references p on delete cascade)");
    start();
    db.execute("delete from p");

    undo(SINCE_MARK);

    assertThat(db.dump()).containsAllEntriesOf(before);
  }

  @Test
  void aNewPartitionIsNoGap() {
    db.execute("create table split (n int) partition by list (n)");
    mark();
    db.execute("create table one partition of split default", "insert into split values (1)");

    undo(LAST);
    assertThat(db.query("table split")).isEmpty();
    undo(SINCE_MARK);
    assertThat(db.query("table split")).isEmpty();
  }

  @Test
  void aFilterMayLeaveOutTheCascadeOfAKeyThatIsGone() {
    start();
    db.execute("delete from p", "alter table c drop constraint c_p_fkey");

    undo(new Selection.Numbers(1, 3));
    assertThat(db.query("select count(*) from p union all select count(*) from c"))
        .containsExactly("3", "0");
    undo(new Selection.Numbers(4, 6));
    assertThat(db.query("table c")).hasSize(3);
  }

  @Test
  void aKeyThatNoLongerCascadesStillKeepsItsCascadeTogether() {
    start();
    db.execute(
        "delete from p",
        "alter table c drop constraint c_p_fkey, add foreign key (p) references p");

    assertRefused(new Selection.Numbers(1, 3), "cascaded into public.c");
    undo(new Selection.Numbers(1, 6));
    assertThat(db.query("table c")).hasSize(3);
  }

  @Test
  void aGapIsNotHiddenByALateCommit() throws Exception {
    start();
    try (Connection slow = db.connect()) {
      Subject.execute(slow, "begin", "insert into p values (4)");
      Instant then = Instant.parse(db.query(NOW).get(0));
      db.execute(OFF, "delete from c", ON);
      start();
      Subject.execute(slow, "commit");

      assertRefused(new Selection.SinceTime(then), "have been disabled");
    }
  }

  @Test
  void aRepairThatMustWaitIsAGapAlready() throws Exception {
    try (Watcher watcher = Watcher.open(db.url(), null, null);
        Connection holder = db.connect()) {
      Changes changes =
          watcher.capture(
              () ->
                  Subject.execute(
                      holder,
                      "begin",
                      OFF,
                      "delete from c",
                      "insert into p values (4)",
                      "commit; begin; lock c in row exclusive mode"));
      Subject.execute(holder, "commit");

      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContainingAll("gap", "public.c");
    }
  }

  private void start() {
    inWatch(watch -> {});
  }

  private void mark() {
    inWatch(session -> session.histories().get(0).mark("m"));
  }

  private static void clean(Session session) {
    session.triggers().get(0).remove();
  }

  private void inWatch(Consumer<Session> work, String... tables) {
    try (Session session = session(tables)) {
      session.start();
      work.accept(session);
    }
  }

  /** Like the command with --rows-only, it starts no capture, and crosses schema changes. */
  private void undo(Selection selection, String... tables) {
    try (Session session = session(tables);
        Undo undo = session.undo(selection)) {
      undo.rowsOnly().apply(done -> {});
    }
  }

  private Session session(String... tables) {
    return Session.builder(db.target())
        .tables(TableList.of(List.of(tables), "-t"))
        .notices(notice -> {})
        .connect();
  }

  private void assertRefused(Selection selection, String words) {
    Map<String, List<String>> rows = db.dump();
    assertThatThrownBy(() -> undo(selection))
        .isInstanceOf(UndoRefusedException.class)
        .hasMessageContaining(words);
    assertThat(db.dump()).isEqualTo(rows);
  }
}
