package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.config.TableList;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.CliTest;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes made while someone had switched dbw's triggers off, and which selections lack them. */
@Tag("contract")
class DisabledTriggersIT extends CliTest {
  @BeforeEach
  void watchTables() {
    db.execute(
        "create table a (id int primary key)",
        "create table b (id int primary key)",
        "create table split (id int) partition by list (id)",
        "create table one partition of split for values in (1)");
    look();
  }

  private void look() {
    Tap.history(db.target(), new Selection.Nothing());
  }

  /** Returns SQL that writes to a table unseen, and leaves its triggers exactly as they were. */
  private static String unseenInsert(String table, int id) {
    return """
    do $$ declare name text; begin
      alter table %1$s disable trigger user;
      insert into %1$s values (%2$d);
      for name in select tgname from pg_trigger where tgrelid = '%1$s'::regclass loop
        execute format('alter table %1$s enable always trigger %%I', name);
      end loop;
    end $$
    """
        .formatted(table, id);
  }

  private List<String> gaps(Selection selection) {
    return Tap.history(db.target(), selection).gaps();
  }

  private List<String> gapsOf(long no) {
    return gaps(new Selection.Numbers(no, no));
  }

  @ParameterizedTest
  @ValueSource(strings = {"b", "one", "two"})
  void triggersThatAreBackAsTheyWereStillLeaveOneGap(String table) {
    db.execute(
        "create table two partition of split for values in (2)", // new since the last look
        unseenInsert(table, table.equals("two") ? 2 : 1));
    look();

    assertThat(Tap.history(db.target(), new Selection.SinceNo(0)).notices())
        .filteredOn(notice -> notice.kind() == Notice.Kind.GAP)
        .map(notice -> notice.cause() + " " + notice.table())
        .containsExactly("TRIGGERS_OFF public." + (table.equals("b") ? "b" : "split"));
  }

  @Test
  void theGapReachesFromTheLastLookToTheRepair() throws Exception {
    db.execute("insert into a values (1)");
    try (Connection open = db.connect()) {
      // Its only record is older than the look, and the write that it lacks is newer.
      Subject.execute(open, "begin", "insert into a values (2)");
      look();
      Subject.execute(open, unseenInsert("b", 2), "commit");
    }
    db.execute("insert into a values (3)");
    look();
    db.execute("insert into a values (4)");

    assertThat(gapsOf(1)).isEmpty();
    assertThat(gapsOf(2)).singleElement().asString().contains("public.b");
    assertThat(gapsOf(3)).hasSize(1);
    assertThat(gapsOf(4)).isEmpty();
    assertThat(gaps(new Selection.Numbers(1, 4))).hasSize(1);
  }

  @Test
  void undoRefusesATransactionThatLacksWritesBeforeAndAfterTheGapIsStored() {
    db.execute("insert into a values (1)");
    look();
    db.execute("begin; insert into a values (2); " + unseenInsert("b", 2) + "; commit");
    String tx = db.query("select xmin from a where id = 2").get(0);
    // A watch of other tables verifies its own, and must not vouch for this one.
    Tap.history(db.target().withTables(TableList.of(List.of("a"), "-t")), new Selection.Nothing());

    assertFails(dbw("undo", db.url(), "--tx", tx, "--apply"), 1, "public.b");
    look();
    assertFails(dbw("undo", db.url(), "--tx", tx, "--apply"), 1, "public.b");

    dbw("undo", db.url(), "--no", "1", "--apply").succeeded();
    assertThat(db.query("table a")).containsExactly("2");
  }

  @Test
  void removingTheTriggersKeepsTheGap() {
    db.execute("begin; insert into a values (1); " + unseenInsert("b", 1) + "; commit");
    db.execute("select dbw.release(watch, rel) from dbw.dbw_watched where table_name = 'b'");

    assertThat(gapsOf(1)).singleElement().asString().contains("public.b", "disabled");
  }

  @Test
  void maintenanceAndMigrationsLeaveNoGap() {
    db.execute("insert into a values (1)", "create table loose (id int)");
    look();
    db.executeAsSuperuser("vacuum (freeze) pg_trigger", "vacuum full pg_trigger, pg_depend, a, b");
    db.execute(
        "alter table a rename to renamed",
        "alter table b rename id to key; alter table b alter key type bigint",
        "create schema moved; alter table b set schema moved",
        "cluster renamed using a_pkey",
        "truncate split",
        "create table two partition of split for values in (2)",
        "alter table split attach partition loose for values in (3)");
    look();
    db.execute("select dbw.release(watch, rel) from dbw.dbw_watched where table_name = 'loose'");
    db.execute("insert into split values (3)");
    look();

    assertThat(gaps(new Selection.SinceNo(0))).isEmpty();
  }
}
