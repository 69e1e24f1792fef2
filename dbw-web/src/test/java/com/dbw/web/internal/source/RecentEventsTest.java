package com.dbw.web.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Selection;
import com.dbw.Summary;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Transaction;
import com.dbw.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecentEventsTest {
  private static final Database SHOP = new Database("shop", "any");
  private static final Table TABLE =
      new Table(
          "1",
          new TableName(null, "t"),
          List.of(new Column("id", "int", Column.Kind.NUMBER)),
          List.of(0));

  private final RecentEvents events = new RecentEvents(SHOP, 10_000);
  private long no;

  private void commit(int rows) {
    Transaction transaction =
        new Transaction(SHOP, "tx" + no, Instant.EPOCH, null, null, null, null, null);
    for (int i = 0; i < rows; i++) {
      Row row = new Row(TABLE, List.of(new Value.Text("" + ++no)));
      events.operation(
          new Operation(
              no, transaction, Instant.EPOCH, Operation.Kind.INSERT, TABLE, null, row, null));
    }
    events.endTransaction();
  }

  private Timeline timeline() {
    return new RecentTimeline(SHOP, events.held(), events.tables(), Scope.ALL);
  }

  @Test
  void pagesHaveEachHeldTransactionOnceAndEndWithAGapForTheDroppedOnes() {
    for (int i = 0; i < 200; i++) {
      commit(2);
    }

    List<Timeline.Entry> all = new ArrayList<>();
    Timeline.Page page = timeline().before(Selection.all(), Long.MAX_VALUE, 7);
    for (all.addAll(page.entries()); page.more(); all.addAll(0, page.entries())) {
      page = timeline().before(Selection.all(), page.covers().first(), 7);
    }

    NoticeEntry gap = (NoticeEntry) all.remove(0);
    assertThat(gap.notice().message()).contains("up to No. " + gap.afterNo());
    assertThat(all).doesNotHaveDuplicates().hasSize((int) (no - gap.afterNo()) / 2);
  }

  @Test
  void aLargeTransactionKeepsItsCountsAndSaysWhatItLacks() {
    commit(1000);

    Selection selection = new Selection.OfTransaction("tx0");
    List<Timeline.Entry> entries = timeline().before(selection, Long.MAX_VALUE, 1).entries();
    Summary read = new Summary();
    timeline().read(selection).run(read::add);

    assertThat(((TransactionEntry) entries.get(0)).summary().total()).isEqualTo(1000);
    assertThat(((NoticeEntry) entries.get(1)).notice().message())
        .contains("only the first " + read.total() + " operations");
  }
}
