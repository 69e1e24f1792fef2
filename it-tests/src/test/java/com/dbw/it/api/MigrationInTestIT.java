package com.dbw.it.api;

import static com.dbw.it.api.JUnitRun.failures;
import static com.dbw.test.DbwAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Notice;
import com.dbw.Watcher;
import com.dbw.it.support.TestDatabase;
import com.dbw.test.DbwExtension;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Schema changes and found rows in the Java API and the test kit. */
class MigrationInTestIT extends ApiTest {
  private static final String NEW_TABLE = "create table coupon as select 'WELCOME'::text as code";
  private static TestDatabase database;

  @Test
  void aSchemaChangeIsAChangeOfItsOwnTableOnly() {
    Changes changes = capture("alter table item add vip boolean default false");

    assertThat(changes.schemaChanges())
        .map(Notice::message)
        .containsExactly("public.item: added column vip boolean, default false");
    assertThat(changes.toString()).isEqualTo("1 schema change");
    assertThat(changes.table("note").schemaChanges()).isEmpty();
    assertThat(changes).hasNoChangesIn("note").hasSchemaChange("item", "vip").andNothingElse();
    fails(
        () -> assertThat(changes).hasNoChanges(),
        "found a schema change",
        "* Schema change",
        "\n item: added column vip");
    fails(() -> assertThat(changes).hasNoChangesIn("item"), "found a schema change");
    fails(() -> assertThat(changes).hasSchemaChange("note"), "found none");
    fails(() -> assertThat(changes).hasSchemaChange("item", "dropped"), "with 'dropped'");
  }

  @Test
  void foundRowsAndDroppedTablesMustEachBeExpected() {
    Changes changes = capture(NEW_TABLE, "drop table note");

    fails(() -> assertThat(changes).hasInserted("coupon").andNothingElse(), "schema change");
    fails(() -> assertThat(changes).hasSchemaChange("coupon").andNothingElse(), "dropped table");
    fails(
        () -> assertThat(changes).hasSchemaChange("*").andNothingElse(),
        "found in public.coupon",
        "INSERT (found)");
    assertThat(changes)
        .hasSchemaChange("note", "dropped table")
        .hasSchemaChange("coupon")
        .hasInserted("coupon")
        .times(1)
        .andNothingElse();
  }

  @Test
  void theUndoAfterATestLeavesANewTableWithItsFoundRows() {
    database = db;

    assertThat(failures(1, Migrating.class)).isEmpty();

    assertThat(db.query("table note")).isEmpty();
    assertThat(db.query("table coupon")).containsExactly("WELCOME");
  }

  @Test
  void aFilterDoesNotHideFoundRowsFromAClaim() {
    database = db;

    assertThat(failures(1, MigratingUnderAFilter.class)).isEmpty();

    assertThat(db.query("table note")).isEmpty();
  }

  private Changes capture(String... sql) {
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      return watcher.capture(() -> db.execute(sql));
    }
  }

  private static void fails(ThrowingCallable assertion, String... words) {
    assertThatThrownBy(assertion).isInstanceOf(AssertionError.class).hasMessageContainingAll(words);
  }

  static class Migrating {
    @RegisterExtension
    final DbwExtension dbw = DbwExtension.watching(() -> database.dataSource()).undoAfterEach();

    @Test
    void migrates() {
      database.execute(NEW_TABLE, note("a"));
      assertThat(dbw).hasInserted("coupon");
      database.execute("update coupon set code = 'USED'");
    }
  }

  static class MigratingUnderAFilter {
    @RegisterExtension
    final DbwExtension dbw =
        DbwExtension.watching(() -> database.dataSource())
            .only(changes -> changes.byUser(database.owner()))
            .undoAfterEach();

    @Test
    void migrates() {
      database.execute(NEW_TABLE, note("a"));
      fails(
          () -> assertThat(dbw).hasSchemaChange("coupon").hasInserted("note").andNothingElse(),
          "may have missed");
    }
  }
}
