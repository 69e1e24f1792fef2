package com.dbw.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.contract.Contract;
import com.dbw.contract.PortableContract;
import com.dbw.contract.Subject;
import com.dbw.contract.Subject.Capability;
import com.dbw.contract.Tap;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteContractTest implements PortableContract {
  @TempDir Path dir;

  private record SqliteFile(String url) implements Subject {
    @Override
    public Target target() {
      return Target.ofUrl(url);
    }

    @Override
    public Connection connect() throws SQLException {
      return DriverManager.getConnection(
          url + "?journal_mode=wal&synchronous=off&foreign_keys=on&busy_timeout=30000");
    }

    @Override
    public boolean has(Capability capability) {
      return Set.of(Capability.KEYLESS_TABLES, Capability.CASCADES).contains(capability);
    }

    @Override
    public void close() {}
  }

  @Override
  public Subject createSubject() {
    return new SqliteFile("jdbc:sqlite:" + dir.resolve("test.db"));
  }

  @Test
  void keepsEachStorageClassExactAndRestoresIt() throws Exception {
    try (Subject db = createSubject()) {
      db.execute(
          "create table t (v)",
          "insert into t values (0.1 + 0.2), (1e300), (9e999), (-9223372036854775808), (x'00ff'),"
              + " (x''), (''), ('a' || char(0) || '😀'), (1.0)",
          "create view exact as select typeof(v), hex(v), quote(v) from t");
      List<String> before = db.rows("exact");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute("delete from t");

        Tap tap = Tap.history(db.target(), new Selection.SinceNo(0));
        assertThat(tap.operations())
            .map(each -> Tap.text(each.before()))
            .contains("1.0e+300", "-9223372036854775808", "\\x00ff", "\\x", "", "a\0😀", "1.0");
        assertThat(tap.transactionSizes()).containsExactly(9);
        Tap.undo(session, new Selection.LastTransaction());
        assertThat(db.rows("exact")).isEqualTo(before);
      }
    }
  }

  @Test
  void callsAValueUnknownWhoseTextWouldMislead() throws Exception {
    try (Subject db = createSubject()) {
      db.execute("create table t (untyped, words text)");
      try (Tap tap = db.watch()) {
        db.execute("insert into t values ('5', x'00'), (5, cast(x'ff' as text))");

        assertThat(tap.awaitBrief(2))
            .containsExactly("insert t UNKNOWN|UNKNOWN", "insert t 5|UNKNOWN");
      }
    }
  }

  @Test
  void watchesAWideTableWithOddNames() throws Exception {
    String columns =
        IntStream.range(0, 1200)
            .mapToObj(i -> "\"c%s'\"\"" + i + "\"")
            .collect(Collectors.joining(","));
    try (Subject db = createSubject()) {
      db.execute("create table \"a \"\"b\" (" + columns + ")");
      try (Tap tap = db.watch()) {
        db.execute("insert into \"a \"\"b\" (\"c%s'\"\"1199\") values (7)");

        assertThat(tap.await(1).get(0).after().get("c%s'\"1199").asInt()).isEqualTo(7);
      }
    }
  }

  @Test
  void followsARenameWithoutShowingARowTwice() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      db.execute("alter table item rename to thing");
      tap.awaitNotice("Now watching thing");
      db.execute("insert into thing (id) values (1)", "delete from thing");

      assertThat(tap.awaitBrief(2))
          .containsExactly("insert thing 1|NULL|NULL", "delete thing 1|NULL|NULL");
    }
  }

  @Test
  void undoRefusesWhatAnApplicationTriggerWouldSee() throws Exception {
    try (Subject db = items();
        Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      db.execute(
          Contract.insert(1), "create trigger mine after delete on item begin select 1; end");

      assertThatThrownBy(() -> Tap.undo(session, new Selection.SinceNo(0)))
          .hasMessageContaining("the trigger mine would fire");
    }
  }

  @Test
  void undoRefusesACascadeIntoATableThatHasLostItsTriggers() throws Exception {
    try (Subject db = items()) {
      db.execute(PARTS, Contract.insert(1), "insert into part values (7, 1)");
      db.watch().close();
      db.execute(
          "create view own as select name from sqlite_master where tbl_name = 'part' and type = 'trigger'");
      for (String trigger : db.rows("own")) {
        db.execute("drop trigger \"" + trigger + "\"");
      }
      db.execute("delete from item");

      try (Session session = Session.builder(db.target()).notices(notice -> {}).connect()) {
        Selection first = new Selection.Numbers(1, 1);

        assertThatThrownBy(() -> Tap.undo(session, first)).hasMessageContaining("cascaded into");
      }
    }
  }

  @Test
  void aQuerysMaskMayNameAnyColumnOfALargeDatabase() throws Exception {
    try (Subject db = createSubject()) {
      for (int i = 0; i < 60; i++) {
        db.execute("create table t%d (a, b, c, d, e, f, g, h, only%1$d)".formatted(i));
      }

      Tap.on(masked(db, "only59", "select a from t0")).close();
      assertThatThrownBy(() -> Tap.on(masked(db, "pin", "select a from t0")))
          .hasMessageContaining("'pin' names no column");
    }
  }

  @Test
  void aQueryThatFailsUnderAMaskGivesTheErrorsCode() throws Exception {
    try (Subject db = items()) {
      assertThatThrownBy(() -> Tap.on(masked(db, "name", "select nothing from item")))
          .hasMessageContaining("failed (error 1)");
    }
  }

  private static Target masked(Subject db, String mask, String sql) {
    Target plain = db.target();
    ColumnList masks = new ColumnList(List.of(mask));
    return new Target(
            null, plain.database(), plain.capture(), plain.tables(), plain.ignore(), masks, null)
        .withQueries(List.of(new Query("q", sql, List.of())));
  }

  @Test
  void aMistypedPathCreatesNoFile() {
    assertThatThrownBy(() -> createSubject().watch()).hasMessageContaining("Check the path");
    assertThat(dir).isEmptyDirectory();
  }
}
