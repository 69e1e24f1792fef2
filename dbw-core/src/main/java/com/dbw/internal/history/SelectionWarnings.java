package com.dbw.internal.history;

import static java.util.Objects.requireNonNull;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.feed.View;
import com.dbw.internal.history.SelectedRange.Start;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Coverage;
import com.dbw.spi.TriggerCapture;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a selection lacks, apart from the gaps stored inside it: deleted operations, tables without
 * triggers, and the first part of a transaction.
 *
 * @param wanted the tables that this watch would put triggers on
 */
record SelectionWarnings(
    Database database,
    TriggerCapture capture,
    View view,
    Predicate<Table> shown,
    Predicate<TableName> wanted,
    SelectedRange range,
    Extent extent) {

  /**
   * Returns the warnings.
   *
   * @param startHasTold whether the start has notices, which name the tables that it has taken up
   * @param placed if given, takes each time without triggers in its place, rather than one warning
   */
  List<Notice> all(boolean startHasTold, @Nullable Consumer<NoticeEntry> placed) {
    List<Notice> notices = new ArrayList<>();
    deleted().ifPresent(notices::add);
    if (range.start() != Start.AT_OPERATION || range.after() < extent.stored().last()) {
      notices.addAll(uncovered(startHasTold, placed));
    }
    notices.addAll(laterGaps());
    splitTransaction().ifPresent(notices::add);
    return notices;
  }

  /**
   * The times of deleted operations are not kept, so a selection by time may lack some. That is a
   * remark to someone who only reads, and a gap to an undo, which is what asks for whole rows.
   */
  private Optional<Notice> deleted() {
    long oldest = extent.stored().first();
    if (range.start() != Start.AT_TIME || oldest <= 1 || range.after() >= oldest) {
      return Optional.empty();
    }
    String message = "The operations before No. %d were deleted, and some may be of this time.";
    return Optional.of(
        view.wholeRows()
            ? notice(Cause.HISTORY_DELETED, message.formatted(oldest) + " Select by number.")
            : notice(Cause.PARTIAL_SELECTION, message.formatted(oldest)));
  }

  private List<Notice> uncovered(boolean startHasTold, @Nullable Consumer<NoticeEntry> placed) {
    Instant from = startTime();
    Instant to = range.endTime();
    if (to == null) {
      to = range.isBounded() ? timeOf(range.upTo()) : Instant.MAX;
    }
    CoverageWarnings coverage =
        new CoverageWarnings(database, capture.installation().coverage(from), to);
    List<Notice> notices = new ArrayList<>();
    // An undo of named operations finds each row as they left it, or refuses. One of all that
    // happened since some moment cannot know what it misses.
    boolean namesOperations = view.wholeRows() && range.start() == Start.AT_OPERATION;
    if (placed == null) {
      coverage.gap(from, this::isShown, wanted, namesOperations).ifPresent(notices::add);
    } else {
      coverage.separateGaps(from, this::isShown, wanted).stream()
          .map(this::inPlace)
          .forEach(placed);
    }
    if (!startHasTold && coverage.watchedLate(from, this::isShown).isPresent()) {
      // Every table was first watched at some time. That is news only if the history is older.
      Instant known = range.start() == Start.AT_MARK ? from : timeOf(extent.stored().first());
      Set<TableName> whole = capture.installation().takenUpAsNew();
      Predicate<TableName> tables =
          withoutStoredGap().and(this::isShown).and(table -> !whole.contains(table));
      coverage.watchedLate(Collections.max(List.of(from, known)), tables).ifPresent(notices::add);
    }
    return notices;
  }

  /**
   * Triggers that were last seen working after No. 4, and repaired after No. 9, have their gap
   * after No. 9. A reader of No. 5 to 6 never gets there, yet those may lack writes.
   */
  private List<Notice> laterGaps() {
    if (!range.isBounded()) {
      return List.of();
    }
    return capture.installation().gapsReachingBackTo(range.upTo()).stream()
        .filter(gap -> !range.contains(gap))
        .filter(
            gap ->
                gap.afterNo() != Long.MAX_VALUE
                    || wanted.test(requireNonNull(gap.notice().table())))
        .map(Gap::notice)
        .toList();
  }

  private NoticeEntry inPlace(Notice gap) {
    long last = Math.min(range.upTo(), extent.stored().last());
    long next = capture.log().firstSince(Coverage.storable(gap.at())).orElse(last + 1);
    return new NoticeEntry(Math.max(range.after(), Math.min(next - 1, last)), gap);
  }

  private boolean isShown(TableName table) {
    return EventFilter.passes(table, shown);
  }

  private Predicate<TableName> withoutStoredGap() {
    List<Gap> gaps = extent.gaps() == 0 ? List.of() : capture.log().gaps();
    return table ->
        gaps.stream()
            .filter(range::contains)
            .noneMatch(gap -> gap.notice().table() == null || table.equals(gap.notice().table()));
  }

  private Instant startTime() {
    return switch (range.start()) {
      case AT_MARK, AT_TIME -> range.time();
      case AT_OPERATION -> timeOf(range.after() + 1);
      case AFTER_NUMBER ->
          range.after() < extent.stored().first() ? Instant.MIN : timeOf(range.after());
    };
  }

  /** Returns the end of time for an operation that is not there yet. */
  private Instant timeOf(long no) {
    long nearest = Math.max(no, extent.stored().first());
    return nearest > extent.stored().last()
        ? Instant.MAX
        : read(nearest).map(Operation::at).orElse(Instant.MAX);
  }

  private Optional<Operation> read(long no) {
    return capture.log().read(new Range(no, no), false).events().stream()
        .filter(Operation.class::isInstance)
        .map(Operation.class::cast)
        .findFirst();
  }

  /**
   * {@code -l 2} shows two of a transaction's five operations, which could pass for all of it.
   * Someone who gives both ends with {@code --no} has chosen the part, and is not told.
   */
  private Optional<Notice> splitTransaction() {
    long before = range.after();
    if (range.isBounded() || before < extent.stored().first() || before >= extent.stored().last()) {
      return Optional.empty();
    }
    EventFilter filter = new EventFilter(view, shown);
    String message = "The selection starts inside a transaction, which is No. %d to %d.";
    return capture
        .log()
        .transactionOf(before)
        .filter(whole -> whole.last() > before && read(before).map(filter::apply).isPresent())
        .map(
            whole ->
                notice(Cause.PARTIAL_SELECTION, message.formatted(whole.first(), whole.last())));
  }

  private Notice notice(Cause cause, String message) {
    return Notice.now(database, cause, null, message);
  }
}
