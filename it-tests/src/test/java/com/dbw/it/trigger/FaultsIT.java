package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people and test cleaners do to a watched database. dbw resumes, and reports any gap. */
class FaultsIT extends DatabaseTest {
  private static final String TABLE = "create table t (id int primary key)";

  @BeforeEach
  void createTable() {
    db.execute(TABLE);
  }

  @Test
  void aTableIsDroppedAndCreatedAgain() {
    try (Tap tap = Tap.on(db.target())) {
      db.execute("begin; drop table t; " + TABLE + "; insert into t values (1); commit");

      assertThat(tap.awaitNotice("created again").cause()).isEqualTo(Notice.Cause.TABLE_REMADE);
      assertThat(tap.await(1).get(0).found()).isTrue();
      assertGoesOn(tap);
      assertThat(tap.gaps()).isEmpty();
      db.execute("drop table t");
      tap.awaitNotice("public.t: dropped table");
    }
  }

  @Test
  void aRenamedTableStaysWatched() {
    try (Tap tap = Tap.on(db.target().withTables(TableList.of(List.of("t"), "-t")))) {
      db.execute("alter table t rename to u", "insert into u values (1)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert u 1");
      tap.awaitNotice("public.u: renamed from public.t");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "drop schema dbw cascade",
        "drop table dbw.dbw_audit",
        "drop table dbw.dbw_state cascade",
        "drop function dbw.fire cascade",
        "truncate dbw.dbw_audit",
        "delete from dbw.dbw_audit",
        "truncate dbw.dbw_state",
        "alter table t disable trigger user",
        "begin; alter table t disable trigger user; alter table t enable trigger user; commit"
      })
  void dbwsOwnObjectsAreDamaged(String damage) throws Exception {
    try (Tap tap = Tap.on(db.target());
        Connection writer = db.connect()) {
      Subject.execute(writer, "insert into t values (1)");
      tap.await(1);

      db.execute(damage);

      tap.until("a gap", () -> !tap.gaps().isEmpty());
      Waiting.until("the triggers", () -> !Traces.triggered(db).isEmpty());
      Subject.execute(writer, "insert into t values (2)");
      assertThat(tap.awaitBrief(2)).containsExactly("insert t 1", "insert t 2");
      assertThat(tap.gaps()).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"truncate", "delete from"})
  void aCleanerEmptiesEveryTableWhileNothingWatches(String verb) throws Exception {
    try (Connection writer = db.connect()) {
      Tap.on(db.target()).close();
      Subject.execute(writer, "insert into t values (1)");
      db.query(
              "select '%s ' || schemaname || '.' || tablename from pg_tables where schemaname in ('dbw', 'public') order by schemaname desc"
                  .formatted(verb))
          .forEach(db::execute);
      Subject.execute(writer, "insert into t values (2)", "alter table t rename id to later");

      Tap tap = Tap.history(db.target(), new Selection.SinceNo(0));

      assertThat(tap.gaps()).singleElement().asString().contains("emptied");
      assertThat(tap.operations())
          .singleElement()
          .matches(each -> each.after().get("id").asInt() == 2);
    }
  }

  @Test
  void capturingSurvivesAnAuditTableThatSkipsTheWal() {
    Tap.on(db.target()).close();
    db.execute("create unlogged table u (id int)");
    Tap.on(db.target()).close();
    db.execute(
        "alter table dbw.dbw_audit set unlogged", "insert into u select generate_series(1, 3)");

    assertThat(Tap.history(db.target(), new Selection.SinceNo(0)).operations())
        .map(Tap::brief)
        .containsExactly("insert u 1", "insert u 2", "insert u 3");
  }

  @Test
  void stepsAsideForACopyAndADropOfTheDatabase() {
    String copy = db.name() + "_copy";
    try (Tap tap = Tap.on(db.target())) {
      db.execute("insert into t values (1)");
      tap.await(1);

      db.server().execute("create database %s template %s".formatted(copy, db.name()));
      db.execute("insert into t values (2)");
      tap.await(2);
      assertThat(tap.gaps()).isEmpty();

      db.server()
          .execute(
              "drop database " + db.name(),
              "create database %s template %s owner %s".formatted(db.name(), copy, db.owner()));
      db.execute("insert into t values (3)");
      assertThat(tap.awaitBrief(3)).containsExactly("insert t 1", "insert t 2", "insert t 3");
      assertThat(tap.gaps()).singleElement().asString().contains("replaced");

      db.server()
          .execute(
              "drop database " + db.name(),
              "create database %s owner %s".formatted(db.name(), db.owner()));
      db.execute(TABLE);
      tap.awaitNotice("created again");
      assertGoesOn(tap);
    } finally {
      db.server().execute("drop database if exists " + copy);
    }
  }

  @Test
  void saysWhenAPartitionComesOrGoes() {
    db.execute(
        "create table split (id int) partition by list (id)",
        "create table one partition of split for values in (1)");
    try (Tap tap = Tap.on(db.target())) {
      db.execute("create table two partition of split for values in (2)");
      tap.awaitNotice("new partition public.two");
      db.execute("truncate two");
      assertThat(tap.awaitBrief(1)).containsExactly("truncate two");

      db.execute("alter table split detach partition one");
      assertThat(tap.awaitNotice("lost its partition public.one").kind())
          .isEqualTo(Notice.Kind.GAP);
    }
    db.execute("drop table two");
    assertThat(Tap.history(db.target(), new Selection.Nothing()).gaps())
        .singleElement()
        .asString()
        .contains("public.two");
  }

  @Test
  void aRecordThatCannotBeReadCostsOneWarning() {
    Tap.on(db.target()).close();
    db.execute(
        "insert into t values (1), (2), (3)",
        "update dbw.dbw_audit set image = '(\"2,x' where image = '(2)'");

    Tap tap = Tap.history(db.target(), new Selection.SinceNo(0));

    assertThat(tap.operations()).extracting(Operation::no).containsExactly(1L, 3L);
    assertThat(tap.gaps()).singleElement().asString().startsWith("No. 2 cannot be read");
  }

  @Test
  void textThatIsNotValidInItsEncodingCostsOneWarning() {
    db.server()
        .execute(
            "drop database " + db.name(),
            "create database %s owner %s template template0 encoding 'SQL_ASCII' locale 'C'"
                .formatted(db.name(), db.owner()));
    db.execute("create table t (s text)");
    Target target = db.target();
    try (Tap tap = Tap.on(target)) {
      db.execute(
          "insert into t values ('a'), (chr(98) || convert_from('\\xff', 'SQL_ASCII')), ('c')");

      assertThat(tap.awaitBrief(2)).containsExactly("insert t a", "insert t c");
      assertThat(tap.gaps()).singleElement().asString().contains("No. 2", "encoding");
    }
  }

  private void assertGoesOn(Tap tap) {
    int before = tap.operations().size();
    db.execute("insert into t values (99)");
    assertThat(tap.awaitBrief(before + 1)).last().isEqualTo("insert t 99");
  }
}
