package com.dbw.internal.history;

import static com.dbw.internal.history.HistoryInMemory.DATABASE;
import static com.dbw.internal.history.HistoryInMemory.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.UsageException;
import com.dbw.config.Retention;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditSource;
import com.dbw.spi.Coverage;
import com.dbw.spi.Coverage.Pause;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What a selection shows: numbers for operations, and kind and cause for notices. */
class StoredHistoryTest {
  private final HistoryInMemory db = new HistoryInMemory();
  private final StoredHistory history =
      new StoredHistory(DATABASE, db.capture(), View.ALL, table -> !table.name().equals("theirs"));
  private Predicate<Table> shown = table -> true;

  private String read(Selection selection) {
    Extent extent = db.extent();
    EventFilter filter = new EventFilter(View.ALL, shown);
    SelectionResolver resolver = new SelectionResolver(db.capture().log(), extent, filter);
    SelectedRange range = SelectionResolver.resolve(selection, List.of(resolver)).get(0);
    HistoryReader reader = history.open(selection, range, extent, shown, List.of(), null);
    List<Event> events = new ArrayList<>();
    AuditSource.Batch batch;
    do {
      batch = reader.poll(Duration.ZERO);
      events.addAll(filter.apply(batch.events()));
    } while (batch.state() != AuditSource.State.ENDED);
    return brief(events);
  }

  private static String brief(List<Event> events) {
    return events.stream()
        .map(
            event ->
                event instanceof Notice notice
                    ? notice.kind() + ":" + notice.cause()
                    : "" + ((Operation) event).no())
        .collect(Collectors.joining(" "));
  }

  @Test
  void aGapBetweenTwoOperationsBelongsToTheSelectionsThatSpanIt() {
    db.commit("a");
    db.mark("before");
    db.gap("a");
    db.mark("after");
    db.commit("a");

    assertThat(read(new Selection.SinceNo(0))).isEqualTo("1 GAP:TRIGGERS_OFF 2");
    assertThat(read(new Selection.SinceNo(1))).isEqualTo("GAP:TRIGGERS_OFF 2");
    assertThat(read(new Selection.SinceMark("before"))).isEqualTo("GAP:TRIGGERS_OFF 2");
    assertThat(read(new Selection.SinceMark("after"))).isEqualTo("2");
    assertThat(read(new Selection.Numbers(1, 1))).isEqualTo("1");
    assertThat(read(new Selection.Numbers(1, 2))).isEqualTo("1 GAP:TRIGGERS_OFF 2");
    assertThat(read(new Selection.LastTransaction())).isEqualTo("2");
  }

  @Test
  void anUnrepairedTableCountsOnlyIfThisWatchWantsIt() {
    db.commit("a");
    db.laterGaps.add(unrepaired("theirs"));
    assertThat(read(new Selection.OfTransaction("1"))).isEqualTo("1");

    db.laterGaps.add(unrepaired("b"));
    assertThat(read(new Selection.OfTransaction("1"))).isEqualTo("GAP:TRIGGERS_OFF 1");
  }

  private static Gap unrepaired(String table) {
    return new Gap(
        table, Long.MAX_VALUE, Notice.now(DATABASE, Notice.Cause.TRIGGERS_OFF, name(table), ""));
  }

  @Test
  void aTimeWithoutTriggersIsAGapInWhatSpansIt() {
    db.commit("a");
    Instant removed = db.tick();
    db.commit("a");
    db.coverage =
        new Coverage(Map.of(), List.of(new Pause(name("b"), Instant.EPOCH, removed, db.tick())));
    db.commit("a");

    assertThat(read(new Selection.Numbers(1, 1))).isEqualTo("1");
    assertThat(read(new Selection.Numbers(2, 2))).isEqualTo("GAP:TRIGGERS_OFF 2");
    assertThat(read(new Selection.Numbers(3, 3))).isEqualTo("3");
  }

  @Test
  void theLatestCountsWhatIsShownAndSaysWhenItSplitsATransaction() {
    db.commit("a", "a", "b", "a");
    db.commit("b");
    shown = table -> table.name().name().equals("a");

    assertThat(read(new Selection.Latest(2))).isEqualTo("STATUS:PARTIAL_SELECTION 2 4");
    assertThat(read(new Selection.Latest(9))).isEqualTo("1 2 4");
    assertThat(read(new Selection.LastTransaction())).isEqualTo("1 2 4");
  }

  @Test
  void deletedOperationsAreAGapByNumberAndARemarkByTime() {
    db.commit("a", "a");
    db.commit("a");

    assertThat(history.deleteOldest(2)).isEqualTo(2);

    assertThat(read(new Selection.SinceNo(1))).isEqualTo("GAP:HISTORY_DELETED 3");
    assertThat(read(new Selection.SinceTime(Instant.EPOCH)))
        .isEqualTo("STATUS:PARTIAL_SELECTION 3");
  }

  @Test
  void theLatestOperationsMayBeAmongThoseThatCannotBeRead() {
    List.of("b", "a", "b", "a").forEach(db::commit);
    db.unreadable = 2;
    shown = table -> table.id().equals("a");

    assertThat(read(new Selection.Latest(1))).isEqualTo("4");
    assertThat(read(new Selection.Latest(2))).isEqualTo("GAP:UNREADABLE 4");
  }

  @Test
  void anUnknownMarkOrTransactionIsAnError() {
    db.mark("before");

    assertThatThrownBy(() -> read(new Selection.SinceMark("befor")))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("before");
    assertThatThrownBy(() -> read(new Selection.OfTransaction("7")))
        .hasMessageContaining("No transaction 7");
  }

  @Test
  void aCursorReportsAHistoryThatWasReplaced() {
    db.commit("a");
    HistoryCursor cursor = history.cursorAtEnd(db.extent());
    List<Event> events = new ArrayList<>();
    db.lineage = "restored";

    cursor.meet(db.extent(), events);
    cursor.meet(db.extent(), events);

    assertThat(brief(events)).isEqualTo("GAP:HISTORY_REPLACED");
  }

  @Test
  void trimmingDeletesOnlyWholeTransactionsThatWereRead() {
    db.commit("a", "a");
    db.commit("a", "a", "a");
    db.commit("a");
    HistoryTrimmer trimmer = new HistoryTrimmer(db.capture().log(), new Retention(6, 1));

    assertThat(trimmer.trim(db.extent(), 1)).isFalse();
    assertThat(trimmer.trim(db.extent(), 4)).isTrue();
    assertThat(db.first).isEqualTo(3);
    assertThat(trimmer.trim(db.extent(), 6)).isTrue();
    assertThat(db.first).isEqualTo(6);
  }
}
