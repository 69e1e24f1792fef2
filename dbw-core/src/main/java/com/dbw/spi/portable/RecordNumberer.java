package com.dbw.spi.portable;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Numbers the committed records that have no number yet. Ids will not do as numbers: they are drawn
 * before the commit, so a reader of {@code id > last} misses a transaction that commits late.
 *
 * <p>One query sees each transaction whole or not at all. They are ordered by their last id: a
 * transaction that changes a row after another has waited for that one's commit, so its last id is
 * the higher, even if it began first.
 */
final class RecordNumberer {
  private static final int BATCH_SIZE = 2000;

  /** Consecutive ids of one transaction, which one statement can number. */
  private record Run(long firstId, long lastId) {}

  private RecordNumberer() {}

  /** Call it within {@link PortableLog#locked}. Numbers start after {@code lastNo}. */
  static void run(Sql sql, long lastNo) {
    List<List<Run>> transactions =
        sql.query(
            "select id, max(id) over (partition by tx) from dbw_log where op_no = 0 order by 2, 1",
            RecordNumberer::transactions);
    List<Object[]> batch = new ArrayList<>();
    long next = lastNo + 1;
    for (List<Run> runs : transactions) {
      long first = next;
      long last = first - 1 + runs.stream().mapToLong(r -> r.lastId - r.firstId + 1).sum();
      for (Run run : runs) {
        batch.add(new Object[] {next - run.firstId, first, last, run.firstId, run.lastId});
        next += run.lastId - run.firstId + 1;
        if (batch.size() == BATCH_SIZE) {
          flush(sql, batch);
        }
      }
    }
    flush(sql, batch);
    sql.update("update dbw_state set last_no = ?", next - 1);
  }

  private static void flush(Sql sql, List<Object[]> batch) {
    sql.batch(
        "update dbw_log set op_no = id + ?, tx_first = ?, tx_last = ? where id between ? and ?",
        batch);
    batch.clear();
  }

  private static List<List<Run>> transactions(ResultSet records) throws SQLException {
    List<List<Run>> transactions = new ArrayList<>();
    List<Run> runs = new ArrayList<>();
    while (records.next()) {
      long id = records.getLong(1);
      int end = runs.size() - 1;
      if (end >= 0 && runs.get(end).lastId == id - 1) {
        runs.set(end, new Run(runs.get(end).firstId, id));
      } else {
        runs.add(new Run(id, id));
      }
      if (id == records.getLong(2)) {
        transactions.add(List.copyOf(runs));
        runs.clear();
      }
    }
    return transactions;
  }
}
