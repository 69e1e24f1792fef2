package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import com.dbw.spi.Resources;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A database as the first release left it: its script, and the calls that it made. */
@Tag("contract")
class UpgradeIT extends CliTest {
  private static final String ATTACH = "select dbw.attach('w', 't'::regclass, '{}', '{}')";

  /** The columns, constraints, indexes and functions of schema dbw. */
  private static final String SHAPE =
      """
      select concat_ws(' ', relname, relkind, relreplident, reloptions, attnum, attname, atttypid::regtype, attnotnull, attstorage)
      from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0
      where relnamespace = 'dbw'::regnamespace and relkind = 'r'
      union all select pg_get_indexdef(oid) from pg_class where relnamespace = 'dbw'::regnamespace and relkind = 'i'
      union all select pg_get_functiondef(oid) from pg_proc where pronamespace = 'dbw'::regnamespace
      order by 1
      """;

  @BeforeEach
  void installFormat1() {
    db.execute(
        "create table t (gone int, id int primary key, v text); alter table t drop gone",
        "begin; " + Resources.text(UpgradeIT.class, "format-1.sql") + "; commit",
        "insert into dbw.dbw_watch (id, label, who) values ('w', 'a URL', 'someone@somewhere')",
        ATTACH,
        "insert into t values (1, 'old')",
        "select dbw.advance()",
        "insert into dbw.dbw_mark values ('m', 1, clock_timestamp())");
  }

  @Test
  void keepsHistoryMarksAndGapsWhileWritersGoOn() throws Exception {
    db.execute("alter table t disable trigger user", ATTACH, "insert into t values (2, 'old')");
    AtomicBoolean stop = new AtomicBoolean();
    AtomicInteger last = new AtomicInteger(3);
    try (Connection open = db.connect();
        Connection busy = db.connect()) {
      // Its locks on dbw's tables last through the whole upgrade, which must not need them.
      Subject.execute(open, "begin", "insert into t values (3, 'open')");
      FutureTask<Boolean> writer =
          Waiting.background(
              () -> {
                while (!stop.get()) {
                  Subject.execute(busy, "insert into t values (" + last.incrementAndGet() + ")");
                }
                return true;
              });
      Waiting.until("the writer", () -> last.get() > 10);
      try {
        Tap.history(db.target(), new Selection.Nothing());
      } finally {
        stop.set(true);
      }
      writer.get();
      Subject.execute(open, "insert into t values (" + last.incrementAndGet() + ")", "commit");
    }

    Tap all = Tap.history(db.target(), new Selection.SinceNo(0));

    List<Operation> operations = all.operations();
    assertThat(operations.stream().map(Operation::no).toList())
        .isEqualTo(LongStream.rangeClosed(1, last.get()).boxed().toList());
    assertThat(operations.stream().map(each -> each.after().get("id").asInt()).sorted().toList())
        .isEqualTo(IntStream.rangeClosed(1, last.get()).boxed().toList());
    assertThat(operations.get(0).table().columns()).map(Column::id).containsExactly(0, 0);
    assertThat(operations.get(last.get() - 1).table().columns())
        .map(Column::id)
        .containsExactly(2, 3);
    assertThat(all.notices())
        .filteredOn(notice -> notice.kind() == Notice.Kind.GAP)
        .map(Notice::cause)
        .containsExactly(Notice.Cause.TRIGGERS_OFF);
    assertThat(Tap.history(db.target(), new Selection.SinceMark("m")).operations())
        .first()
        .matches(each -> each.no() == 2);
  }

  @Test
  void commandsThatOnlyReadUpgradeToTheShapeOfANewInstallation() {
    assertThat(dbw("status", db.url()).succeeded().out()).contains("public.t");
    List<String> upgraded = db.query(SHAPE);

    db.execute("drop schema dbw cascade");
    Tap.on(db.target()).close();

    assertThat(upgraded).isEqualTo(db.query(SHAPE));
  }

  @Test
  void undoTakesBackWhatTheReleaseRecorded() {
    db.execute("update t set v = 'new'");

    dbw("undo", db.url(), "--since", "m", "--apply").succeeded();

    assertThat(db.query("table t")).containsExactly("1|old");
  }

  @Test
  void purgeLeavesNothing() {
    dbw(db.url(), "-p", "-y").succeeded();

    assertThat(Traces.all(db)).isEmpty();
  }
}
