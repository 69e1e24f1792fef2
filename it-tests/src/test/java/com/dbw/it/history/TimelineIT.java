package com.dbw.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Operation;
import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Timeline;
import com.dbw.Timeline.Page;
import com.dbw.Undo;
import com.dbw.contract.Tap;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pages of transactions, and selections with an end. */
class TimelineIT extends HistoryTest {

  @BeforeEach
  void write() {
    db.execute("create table t (id int primary key, v text, seen int)");
    mark("start");
    db.execute(
        "insert into t values (1, 'a', 0), (2, 'b', 0)", "update t set v = 'c' where id = 1");
    mark("middle");
    db.execute("create index on t (v)", "update t set seen = 1", "delete from t where id = 2");
  }

  @Test
  void pagesHaveEachTransactionMarkAndSchemaChangeOnce() {
    Timeline timeline = timeline();
    Page newer = timeline.before(Selection.all(), Long.MAX_VALUE, 2);
    Page older = timeline.before(Selection.all(), newer.covers().first(), 2);

    assertThat(lines(older))
        .containsExactly("start", "1..2 public.t: 2 inserts", "3..3 public.t: 1 update");
    assertThat(lines(newer))
        .containsExactly(
            "middle", "DEFINITION_CHANGED", "4..5 public.t: 2 updates", "6..6 public.t: 1 delete");
    assertThat(List.of(newer.more(), older.more())).containsExactly(true, false);
    assertThat(lines(timeline.after(Selection.all(), 0, 2))).isEqualTo(lines(older));
    assertThat(lines(timeline.after(Selection.all(), 3, 2))).isEqualTo(lines(newer));

    Timeline ignoring = session(View.ALL.withIgnored("seen")).timelines().get(0);
    assertThat(lines(ignoring.after(Selection.all(), 3, 2)))
        .noneMatch(line -> line.contains("update"));
  }

  @Test
  void anySelectionEndsAtANumberAMarkOrATime() {
    Session session = session(View.ALL);
    Operation fourth = session.changes(new Selection.Numbers(4, 4)).operations().get(0);

    for (Point end :
        List.of(new Point.No(3), new Point.Mark("middle"), new Point.Time(fourth.at()))) {
      assertThat(tap(session.read(new Selection.Latest(2).until(end))).operations())
          .map(Operation::no)
          .containsExactly(2L, 3L);
      assertThat(tap(session.readNet(Selection.all().until(end))).operations())
          .map(Tap::brief)
          .containsExactly("insert t 2|b|0", "insert t 1|c|0");
    }
    assertThat(tap(session.read(Selection.all().until(new Point.Mark("middle")))).notices())
        .isEmpty();

    db.execute("insert into t values (3, 'x', 0)", "insert into t values (4, 'y', 0)");
    try (Undo undo = session.undo(new Selection.SinceNo(6).until(new Point.No(7)))) {
      undo.apply(done -> {});
    }
    assertThat(db.query("select id from t order by id")).containsExactly("1", "4");
  }

  @Test
  void aMaskedValueMatchesNoFilter() {
    Timeline masked = session(View.ALL.withMasked("v")).timelines().get(0);

    for (Filter filter : List.of(Filter.ALL.withGrep("c"), Filter.ALL.withRow(Map.of("v", "c")))) {
      assertThat(tap(masked.where(filter).read(Selection.all())).operations()).isEmpty();
      assertThat(tap(masked.where(filter).readNet(Selection.all())).operations()).isEmpty();
      assertThat(masked.where(filter).span()).isEmpty();
    }
  }

  private static List<String> lines(Page page) {
    return page.entries().stream()
        .map(
            entry -> {
              if (entry instanceof Timeline.TransactionEntry each) {
                return each.numbers().first() + ".." + each.numbers().last() + " " + each.summary();
              }
              return entry instanceof Timeline.MarkEntry mark
                  ? mark.name()
                  : ((Timeline.NoticeEntry) entry).notice().cause().name();
            })
        .toList();
  }
}
