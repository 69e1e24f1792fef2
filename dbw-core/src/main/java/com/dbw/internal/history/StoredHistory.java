package com.dbw.internal.history;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.feed.View;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.TriggerCapture;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One database's stored history, as one watch reads it. */
public final class StoredHistory {
  private final Database database;
  private final AuditLog log;
  private final TriggerCapture capture;
  private final View view;
  private final Predicate<TableName> wanted;

  /** Gaps that this watch's start has stored. Its user hears of them, whatever the selection. */
  private Set<String> unannouncedGaps = Set.of();

  /** The last schema change that was stored before this watch's start, once that is known. */
  private long schemaChangesBeforeStart = Long.MAX_VALUE;

  /** {@code wanted} passes the tables that this watch would put triggers on. */
  public StoredHistory(
      Database database, TriggerCapture capture, View view, Predicate<TableName> wanted) {
    this.wanted = wanted;
    this.database = database;
    this.log = capture.log();
    this.capture = capture;
    this.view = view;
  }

  /** Returns the ids of the stored gaps. */
  public Set<String> gapIds() {
    return gapIds(gap -> true);
  }

  /** Makes the next reading report every stored gap except these, wherever it starts. */
  public void announceGapsBut(Set<String> known) {
    unannouncedGaps = gapIds(gap -> !known.contains(gap.id()));
  }

  /** Makes a reading of no stored operations report the schema changes that are found from now. */
  public void announceSchemaChanges() {
    if (schemaChangesBeforeStart == Long.MAX_VALUE) {
      schemaChangesBeforeStart = log.advance().lastSchemaChange();
    }
  }

  /** Returns what is stored now, with every schema change, for the reading of a selection. */
  public Extent extentFor(Selection selection) {
    if (isFromNow(selection)) {
      announceSchemaChanges();
    }
    return log.advanceWithSchema();
  }

  private static boolean isFromNow(Selection selection) {
    return selection instanceof Selection.Nothing
        || (selection instanceof Selection.Latest latest && latest.count() == 0);
  }

  /** Takes over what another watch of this history was to report. */
  public void announceGapsOf(StoredHistory other) {
    Set<String> both = new HashSet<>(unannouncedGaps);
    both.addAll(other.unannouncedGaps);
    unannouncedGaps = both;
    schemaChangesBeforeStart = Math.min(schemaChangesBeforeStart, other.schemaChangesBeforeStart);
  }

  /**
   * Returns the position at an extent's end. Unannounced gaps lie before it, so they go to the
   * messages.
   */
  public Position endOf(Extent extent, Consumer<Notice> messages) {
    takeUnannounced(gap -> true).forEach(messages);
    return end(extent);
  }

  /** Returns a cursor at the end of what is stored. */
  public HistoryCursor cursorAtEnd(Extent extent) {
    return cursorAt(end(extent));
  }

  /**
   * Returns a source that reads a range, after the given notices and its own warnings.
   *
   * @param pauses if given, takes each time without triggers in its place, rather than one warning
   */
  public HistoryReader open(
      Selection selection,
      SelectedRange range,
      Extent extent,
      Predicate<Table> shown,
      List<Notice> notices,
      @Nullable Consumer<NoticeEntry> pauses) {
    List<Notice> first = new ArrayList<>(notices);
    List<Notice> warnings =
        new SelectionWarnings(database, capture, view, shown, wanted, range, extent)
            .all(!notices.isEmpty(), pauses);
    if (range.isBounded()) {
      // These are about the present, so for a part of the past they are only remarks.
      first.addAll(
          takeUnannounced(gap -> !range.contains(gap) && !warnings.contains(gap.notice())));
      first.replaceAll(notice -> notice.as(Notice.Kind.STATUS));
    }
    first.addAll(warnings);
    Position start = position(extent, range.after(), gap -> !range.contains(gap));
    HistoryCursor cursor = cursorAt(start);
    cursor.expect(schemaChanges(selection, range, extent), range.upTo());
    return new HistoryReader(cursor, extent, range.upTo(), first);
  }

  private List<StoredChange> schemaChanges(
      Selection selection, SelectedRange range, Extent extent) {
    long last = extent.lastSchemaChange();
    if (isFromNow(selection)) {
      return schemaChangesBeforeStart < last
          ? log.schemaChanges(schemaChangesBeforeStart, last, 0)
          : List.of();
    } else if (last == 0) {
      return List.of();
    }
    // "The latest 20" of 3 operations is the whole history, also what came before the first of
    // them.
    // Not to an undo, which asks for whole rows: it does not cross what precedes all its
    // operations.
    Range stored = extent.stored();
    boolean isAll =
        selection instanceof Selection.Latest latest
            && latest.count() > stored.last() - stored.first() + 1
            && range.after() < stored.first()
            && !view.wholeRows();
    return log.schemaChanges(0, last, range.after()).stream()
        .filter(change -> isAll || range.contains(change))
        .toList();
  }

  /** Deletes the oldest stored operations, and returns how many there were. */
  public long deleteOldest(long count) {
    Range stored = log.advance().stored();
    long deleted = Math.min(count, stored.last() - stored.first() + 1);
    if (deleted > 0) {
      log.deleteThrough(stored.first() + deleted - 1);
    }
    return deleted;
  }

  HistoryCursor cursorAt(Position position) {
    return new HistoryCursor(log, database, position, view.showsQuery());
  }

  private List<Notice> takeUnannounced(Predicate<Gap> told) {
    List<Gap> gaps = unannouncedGaps.isEmpty() ? List.of() : log.gaps();
    Set<String> ids = unannouncedGaps;
    unannouncedGaps = Set.of();
    return gaps.stream()
        .filter(gap -> ids.contains(gap.id()))
        .filter(told)
        .map(Gap::notice)
        .toList();
  }

  private Position end(Extent extent) {
    return position(extent, extent.stored().last(), gap -> true);
  }

  private Position position(Extent extent, long no, Predicate<Gap> isPast) {
    Set<String> past =
        extent.gaps() == 0
            ? Set.of()
            : gapIds(gap -> isPast.test(gap) && !unannouncedGaps.contains(gap.id()));
    return new Position(extent.lineage(), no, extent.now(), past, extent.lastSchemaChange());
  }

  private Set<String> gapIds(Predicate<Gap> test) {
    return log.gaps().stream().filter(test).map(Gap::id).collect(Collectors.toSet());
  }
}
