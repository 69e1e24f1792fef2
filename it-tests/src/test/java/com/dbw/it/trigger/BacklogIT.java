package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Selection;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Transactions that nobody has read are numbered in steps, in the same order as all at once. */
class BacklogIT extends DatabaseTest {
  /** Operations, and the transactions whose number is lower than that of an earlier change. */
  private static final String COUNT_AND_MISPLACED =
      """
      select max(last_no), count(*) filter (where last_pos < previous)
      from (select *, lag(last_pos) over (order by last_no) as previous
            from dbw.dbw_chunk where last_no = tx_last) c
      """;

  @BeforeEach
  void install() {
    db.execute("create table t (id int)");
    Tap.on(db.target()).close();
  }

  private void writeTransactions(int count, int rowsEach) {
    db.execute(
        "set synchronous_commit = off",
        "do $$ begin for i in 1 .. %d loop insert into t select generate_series(1, %d); commit; end loop; end $$"
            .formatted(count, rowsEach));
  }

  @Test
  void transactionsThatSpanStepsKeepTheirPlaces() throws Exception {
    try (Connection late = db.connect();
        Connection open = db.connect();
        Connection idle = db.connect()) {
      Subject.execute(late, "begin", "insert into t values (-1)");
      Subject.execute(open, "begin", "insert into t values (-2)");
      // It has an early id, and makes its first change after two steps' worth of others.
      Subject.execute(idle, "begin", "select pg_current_xact_id()");
      writeTransactions(2_100, 20);
      Subject.execute(idle, "insert into t values (-3)", "commit");
      writeTransactions(100, 20);
      Subject.execute(late, "insert into t values (-4)", "commit");

      assertThat(db.query("select last_no from dbw.advance_step()")).isEmpty();
      assertThat(db.query("select last_no / 1000 from dbw.dbw_state")).containsExactly("20");
      assertThat(latest(2)).containsExactly("insert t -1", "insert t -4");
      Subject.execute(open, "commit");
    }

    assertThat(db.query(COUNT_AND_MISPLACED)).containsExactly("44003|0");
    assertThat(latest(1)).containsExactly("insert t -2");
  }

  @Test
  void theBacklogOfAnotherServerComesFirst() {
    writeTransactions(1_100, 20);
    db.execute(
        "update dbw.dbw_audit set server = 7 where tx <> 0",
        "update dbw.dbw_state set origin = '7/1/1'",
        "insert into t values (-1)");

    assertThat(latest(1)).containsExactly("insert t -1");
    assertThat(db.query(COUNT_AND_MISPLACED)).containsExactly("22001|0");
  }

  @Test
  void aTransactionThatNumbersDoesNotPassOverItself() throws Exception {
    try (Connection connection = db.connect()) {
      Subject.execute(connection, "begin", "select pg_current_xact_id()");
      db.execute("insert into t values (1)");
      Subject.execute(connection, "select dbw.advance()", "insert into t values (2)", "commit");
    }

    assertThat(latest(2)).containsExactly("insert t 1", "insert t 2");
  }

  @Test
  void chunksStaySmallWhenTheSizeOfRowsJumps() {
    db.execute(
        "alter table t add note text",
        "insert into t select n, repeat('x', case when n % 1000 > 970 then 50000 else 1 end)"
            + " from generate_series(1, 3000) n");

    assertThat(Tap.history(db.target(), Selection.all()).operations())
        .extracting(operation -> operation.row().get("id").asInt())
        .isEqualTo(IntStream.rangeClosed(1, 3000).boxed().toList());
    assertThat(db.query("select max(weight) < 1e6, count(*) < 60 from dbw.dbw_chunk"))
        .containsExactly("t|t");
  }

  @Test
  void recordsWithOnePositionStayInOneChunk() {
    db.execute(
        "insert into t select generate_series(1, 2000)",
        "update dbw.dbw_audit set pos = '0/1' where tx <> 0");

    assertThat(Tap.history(db.target(), Selection.all()).operations()).hasSize(2000);
  }

  @Test
  void theSnapshotAfterACommitAddsNoOtherTransaction() {
    assertThat(
            db.query(
                """
                select pg_visible_in_snapshot((own - back)::text::xid8, dbw.after_commit(before))
                from (select pg_current_xact_id()::text::bigint) o (own), generate_series(4, -1, -1) back,
                     dbw.snapshot_of(own - 2, array[own - 4]) before
                order by back desc
                """))
        .containsExactly("f", "t", "f", "f", "t", "f");
  }

  private List<String> latest(int count) {
    return Tap.history(db.target(), new Selection.Latest(count)).operations().stream()
        .map(Tap::brief)
        .toList();
  }
}
