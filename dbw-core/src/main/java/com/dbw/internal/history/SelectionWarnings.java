package com.dbw.internal.history;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.TriggerCapture;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What a reader must be told before a window, since the window is not all that it seems. */
record SelectionWarnings(
    Database database,
    TriggerCapture capture,
    View view,
    Predicate<Table> shown,
    Predicate<TableName> awaited,
    Window window,
    Extent extent) {
  /** Returns the notices that are not yet among those told. */
  List<Notice> beyond(List<Notice> told) {
    List<Notice> notices = new ArrayList<>();
    deleted().ifPresent(notices::add);
    if (!window.since().equals(Instant.MAX) || window.after() < extent.stored().last()) {
      notices.addAll(lapses(told));
    }
    cutTransaction().ifPresent(notices::add);
    return notices;
  }

  /** Deleted operations leave no time behind. A reader is told, and an undo must not guess. */
  private Optional<Notice> deleted() {
    long oldest = extent.stored().first();
    if (!window.cutsByTime() || oldest <= 1 || window.after() >= oldest) {
      return Optional.empty();
    }
    boolean strict = view.wholeRows();
    return notice(
        strict ? Notice.Kind.GAP : Notice.Kind.STATUS,
        "The operations before No. %d were deleted, and some may be of this time.%s"
            .formatted(oldest, strict ? " Select by number." : ""));
  }

  private List<Notice> lapses(List<Notice> told) {
    Instant from = start();
    Instant to = window.isBounded() ? timeOf(window.upTo()) : Instant.MAX;
    Lapses lapses = new Lapses(database, capture.installation().coverage(from), to);
    Predicate<TableName> tables = table -> EventFilter.passes(table, shown);
    List<Notice> notices = new ArrayList<>();
    lapses.gap(from, tables, awaited).ifPresent(notices::add);
    // A start says itself which tables it has just taken up.
    if (told.isEmpty() && lapses.latecomers(from, tables).isPresent()) {
      // That nothing is known of the time before dbw's first start goes without saying.
      Instant known = window.isFromMark() ? from : timeOf(extent.stored().first());
      lapses
          .latecomers(Collections.max(List.of(from, known)), tables.and(withoutStoredGap()))
          .ifPresent(notices::add);
    }
    return notices;
  }

  private Predicate<TableName> withoutStoredGap() {
    List<Gap> gaps = extent.gaps() == 0 ? List.of() : log().gaps();
    return table ->
        gaps.stream()
            .filter(gap -> !window.excludes(gap))
            .noneMatch(gap -> gap.notice().table() == null || table.equals(gap.notice().table()));
  }

  private Instant start() {
    if (window.startsAtATime()) {
      return window.since();
    } else if (window.since().equals(Instant.MIN)) {
      return window.after() < extent.stored().first() ? Instant.MIN : timeOf(window.after());
    }
    return timeOf(window.after() + 1);
  }

  /** Returns the end of time for an operation that is not there yet. */
  private Instant timeOf(long no) {
    long nearest = Math.max(no, extent.stored().first());
    if (nearest > extent.stored().last()) {
      return Instant.MAX;
    }
    return window.atEdge(nearest).or(() -> read(nearest)).map(Operation::at).orElse(Instant.MAX);
  }

  private Optional<Operation> read(long no) {
    return log().read(new Range(no, no), false).events().stream()
        .filter(Operation.class::isInstance)
        .map(Operation.class::cast)
        .findFirst();
  }

  /** Counts could pass a part of a transaction off as the whole. Who gives numbers knows. */
  private Optional<Notice> cutTransaction() {
    long left = window.after();
    if (window.isBounded() || left < extent.stored().first() || left >= extent.stored().last()) {
      return Optional.empty();
    }
    EventFilter lens = new EventFilter(view, shown);
    String message = "The selection starts inside a transaction, which is No. %d to %d.";
    return log()
        .transactionOf(left)
        .filter(whole -> whole.last() > left)
        .filter(whole -> window.atEdge(left).or(() -> read(left).map(lens::apply)).isPresent())
        .flatMap(
            whole -> notice(Notice.Kind.STATUS, message.formatted(whole.first(), whole.last())));
  }

  private AuditLog log() {
    return capture.log();
  }

  private Optional<Notice> notice(Notice.Kind kind, String message) {
    return Optional.of(Notice.now(database, kind, null, message));
  }
}
