package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.DbwException;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Traces;
import java.sql.Connection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that refuse a function which capture needs. */
@Tag("contract")
class TrialIT extends DatabaseTest {
  @BeforeEach
  void createTable() {
    db.execute("create table t (id int primary key) partition by list (id)");
    db.execute("create table part partition of t default");
  }

  private void revoke(String function) {
    db.executeAsSuperuser("revoke execute on function " + function + " from public");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pg_current_wal_insert_lsn()", // every row
        "current_query()", // the first row of a statement
        "pg_partition_tree(regclass)", // TRUNCATE
        "chr(integer)", // a row over 128 MiB
        "sha256(bytea)", // a layout: the write would succeed, and its record be unreadable
      })
  void refusesAndLeavesNothingUntilTheRemedyIsApplied(String function) {
    revoke(function);
    String remedy = "GRANT EXECUTE ON FUNCTION %s TO %s;".formatted(function, db.owner());

    assertThatThrownBy(() -> Tap.on(db.target()).close())
        .isInstanceOf(DbwException.class)
        .hasMessageEndingWith(remedy);
    assertThat(Traces.all(db)).isEmpty();

    db.executeAsSuperuser(remedy);
    try (Tap tap = Tap.on(db.target())) {
      db.execute("insert into t values (1)");
      assertThat(tap.awaitBrief(1)).containsExactly("insert t 1");
    }
  }

  @Test
  void refusesWhatOnlyTheOwnerCouldWriteThrough() {
    revoke("oidne");
    db.executeAsSuperuser("grant execute on function oidne to " + db.owner());

    assertThatThrownBy(() -> Tap.on(db.target()).close())
        .hasMessageEndingWith("GRANT EXECUTE ON FUNCTION oidne(oid,oid) TO PUBLIC;");
    assertThat(Traces.all(db)).isEmpty();
  }

  @Test
  void aStrangerTruncatesWithoutTheRightToChangeSettings() throws Exception {
    String stranger = db.createRole();
    revoke("set_config");
    db.executeAsSuperuser(
        "grant execute on function set_config to " + db.owner(), "grant all on t to " + stranger);
    try (Tap tap = Tap.on(db.target());
        Connection connection = db.connectAs(stranger)) {
      Subject.execute(connection, "insert into t values (1)", "truncate t");

      assertThat(tap.awaitBrief(2)).containsExactly("insert t 1", "truncate t");
    }
  }

  /** Amazon Aurora is reported to answer like this below wal_level = logical. */
  @Test
  void anInstallationThatIsThereAlreadyGetsNoFurtherTriggers() {
    Tap.on(db.target()).close();
    db.execute("create table later (id int)");
    db.executeAsSuperuser(
        """
        alter function pg_current_wal_insert_lsn rename to original;
        create function pg_catalog.pg_current_wal_insert_lsn() returns pg_lsn language plpgsql
        as $$ begin raise object_not_in_prerequisite_state using message = 'wal_level must be set to ''logical'''; end $$
        """);

    assertThatThrownBy(() -> Tap.on(db.target()).close())
        .hasMessageContaining("rds.logical_replication = 1");
    db.execute("insert into later values (1)");
  }
}
