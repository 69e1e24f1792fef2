package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Changes;
import com.dbw.Selection;
import com.dbw.Watcher;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a role or a database may have set, for dbw and the application alike. */
@Tag("contract")
class SettingsIT extends DatabaseTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "standard_conforming_strings = off",
        "quote_all_identifiers = on",
        "array_nulls = off",
        "search_path = ''",
        "default_transaction_isolation = serializable"
      })
  void captureAndUndoWorkUnder(String setting) throws Exception {
    db.execute(
        "create table t (id int primary key, s text)", "alter role current_user set " + setting);
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      Changes emptied = watcher.capture(() -> db.execute("truncate public.t"));
      assertThat(emptied.operations().get(0).table().watchedName()).hasToString("public.t");

      watcher.undo(watcher.capture(() -> db.execute("insert into public.t values (1, chr(92))")));

      assertThat(db.query("table public.t")).isEmpty();
      String installed = "select xmin from pg_proc where proname = 'capture'";
      List<String> once = db.query(installed);
      Tap.history(db.target(), new Selection.SinceNo(0));
      assertThat(db.query(installed)).as("a second start installs nothing").isEqualTo(once);
    }
  }

  /** One session writes throughout, so its plan must follow both its settings and the migration. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "datestyle = german|date|2020-02-01",
        "datestyle = sql|timestamp[]|{\"2020-02-01 00:00:00\"}",
        "timezone = 'Asia/Tokyo'|instant|2020-02-01 00:00:00+00",
        "timezone = 'Asia/Tokyo'|tstzrange|[\"2020-02-01 00:00:00+00\",)",
        "intervalstyle = iso_8601|interval|1 day",
        "extra_float_digits = -5|float8|0.123456789012345",
        "bytea_output = escape|bytea|\\x00",
        "quote_all_identifiers = on|regclass|public.t"
      })
  void aValueIsExactUnder(String setting, String type, String value) throws Exception {
    assumeTrue(
        db.server().major() >= 14 || !setting.startsWith("datestyle"),
        "PostgreSQL 13 tells the driver of each change of DateStyle");
    db.execute("create domain instant as timestamptz", "create table t (id int primary key)");
    String insert = "insert into t values (%d, '" + value + "')";
    try (Tap tap = Tap.on(db.target());
        Connection writer = db.connect()) {
      Subject.execute(writer, "set timezone = 'UTC'; insert into t values (0)");
      db.execute("alter table t add v " + type);
      Subject.execute(writer, insert.formatted(1));
      // The driver hangs up when it learns of another DateStyle, which it does not within a block.
      Subject.execute(
          writer,
          "do $$ begin set %s; %s; reset all; end $$".formatted(setting, insert.formatted(2)));

      assertThat(tap.await(3).subList(1, 3))
          .extracting(operation -> operation.after().get("v").toString())
          .containsExactly(value, value);
    }
  }

  @Test
  void aTransactionTimeoutEndsNeitherAWatchNorAnUndo() throws Exception {
    assumeTrue(db.server().major() >= 17, "Needs PostgreSQL 17");
    db.execute(
        "create table t (id int primary key check (id > 0 or pg_sleep(0.4) is not null))",
        "insert into t values (0)",
        "alter role current_user set transaction_timeout = 200");
    try (Watcher watcher = Watcher.open(db.url(), null, null);
        Tap tap = Tap.on(db.target())) {
      watcher.undo(watcher.capture(() -> db.executeAsSuperuser("delete from t")).byAnyone());

      assertThat(tap.awaitBrief(2)).containsExactly("delete t 0", "insert t 0");
      assertThat(tap.notices().toString()).doesNotContain("timeout");
    }
  }

  @Test
  void aColumnNameThatIsNoUtf8FailsNoWrite() {
    db.server()
        .execute(
            "drop database " + db.name(),
            "create database %s owner %s encoding sql_ascii locale 'C' template template0"
                .formatted(db.name(), db.owner()));
    db.execute("create table t (id int)");
    Tap.history(db.target(), new Selection.SinceNo(0));

    db.execute(
        "do $$ begin execute format('alter table t add %I int', chr(246)); end $$",
        "insert into t values (1)");

    assertThat(db.query("select count(*) from dbw.dbw_audit where op = 'I'")).containsExactly("1");
  }
}
