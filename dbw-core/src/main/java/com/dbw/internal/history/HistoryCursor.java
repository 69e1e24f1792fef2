package com.dbw.internal.history;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Reads a history forwards, and says so wherever something is missing from it. */
public final class HistoryCursor {
  private final AuditLog log;
  private final Database database;
  private final boolean withQuery;
  private final Set<String> knownGaps;

  /** The stored gaps and schema changes that are still to come, in order. */
  private final List<Gap> pendingGaps = new ArrayList<>();

  private String lineage;
  private long no;
  private long storedGaps;
  private long lastSchemaChange;
  private boolean midTransaction;

  /** Up to {@link #searchedTo}, only {@link #part} and then these parts are read. */
  private Supplier<Optional<Range>> laterParts = Optional::empty;

  private Range part = new Range(1, 0);
  private long searchedTo;

  HistoryCursor(AuditLog log, Database database, Position start, boolean withQuery) {
    this.log = log;
    this.database = database;
    this.withQuery = withQuery;
    this.knownGaps = new HashSet<>(start.pastGaps());
    this.lineage = start.lineage();
    this.no = start.no();
    this.lastSchemaChange = start.lastSchemaChange();
  }

  public long no() {
    return no;
  }

  public boolean isMidTransaction() {
    return midTransaction;
  }

  /** Moves forward without reading. */
  public void skipTo(long later) {
    if (later > no) {
      no = later;
      midTransaction = false;
      pendingGaps.removeIf(gap -> gap.afterNo() < later);
    }
  }

  /** Takes in the history's present state: new gaps and schema changes, and a restore. */
  public void meet(Extent extent, List<Event> events) {
    boolean replaced = !extent.lineage().equals(lineage);
    if (replaced || extent.gaps() != storedGaps) {
      log.gaps().stream().filter(gap -> knownGaps.add(gap.id())).forEach(pendingGaps::add);
      storedGaps = extent.gaps();
      sortPending();
    }
    if (extent.lastSchemaChange() > lastSchemaChange) {
      expect(log.schemaChanges(lastSchemaChange, extent.lastSchemaChange(), 0), Long.MAX_VALUE);
      lastSchemaChange = extent.lastSchemaChange();
    }
    if (replaced || extent.stored().last() < no) {
      lineage = extent.lineage();
      searchedTo = 0;
      no = Math.min(no, replaced ? extent.lineageStart() : extent.stored().last());
      midTransaction = false;
      if (pendingGaps.stream().noneMatch(gap -> gap.notice().table() == null)) {
        events.add(
            gap(
                Cause.HISTORY_REPLACED,
                "The history was removed, or replaced with an older one. Changes made meanwhile"
                    + " may be missing. Numbers go on from %d.".formatted(no + 1)));
      }
    }
  }

  /** Makes it report these schema changes in their places, and no later than after a number. */
  void expect(List<StoredChange> changes, long latestNo) {
    for (StoredChange change : changes) {
      pendingGaps.add(new Gap("", Math.min(change.afterNo(), latestNo), change.notice()));
    }
    sortPending();
  }

  /** A new table's creation comes before the gap for its rows. */
  private void sortPending() {
    if (pendingGaps.size() > 1) {
      pendingGaps.sort(
          Comparator.comparingLong(Gap::afterNo)
              .thenComparing(gap -> gap.notice().kind() != Notice.Kind.SCHEMA));
    }
  }

  /**
   * Makes it skip the operations of a range that are in none of some rising parts. It still meets
   * the gaps and schema changes among them.
   */
  void readOnly(Range range, Supplier<Optional<Range>> parts) {
    part = new Range(no + 1, range.first() - 1); // deleted, which a reading reports
    laterParts = parts;
    searchedTo = range.last();
  }

  /** Returns the notices up to a number, each in its place, and reads no operation. */
  List<NoticeEntry> skimTo(long upTo, Range stored) {
    List<NoticeEntry> notices = new ArrayList<>();
    long deleted = Math.min(stored.first() - 1, upTo) - no;
    if (deleted > 0) {
      notices.add(new NoticeEntry(no, deletion(deleted)));
    }
    pendingGaps.stream()
        .filter(gap -> gap.afterNo() <= upTo)
        .forEach(gap -> notices.add(new NoticeEntry(gap.afterNo(), gap.notice())));
    return notices;
  }

  /** Reads the next page, no further than a number. */
  public void read(long upTo, List<Event> events) {
    takeGaps(upTo, events);
    long end = pendingGaps.isEmpty() ? upTo : Math.min(upTo, pendingGaps.get(0).afterNo());
    if (no < Math.min(end, searchedTo)) {
      while (part.last() <= no) {
        part = laterParts.get().orElse(new Range(searchedTo + 1, Long.MAX_VALUE));
      }
      no = Math.max(no, Math.min(part.first() - 1, end));
      end = Math.min(end, part.last());
      midTransaction &= no < searchedTo;
    }
    if (no < end) {
      Page page = log.read(new Range(no + 1, end), withQuery);
      long deleted = page.covers().first() - no - 1;
      if (deleted > 0) {
        events.add(deletion(deleted));
      }
      events.addAll(page.events());
      no = page.covers().last();
      midTransaction = page.midTransaction();
    }
    takeGaps(upTo, events);
  }

  private Notice deletion(long deleted) {
    return gap(
        Cause.HISTORY_DELETED,
        (deleted == 1
                ? "1 unread operation (No. %d)".formatted(no + 1)
                : "%d unread operations (No. %d to %d)".formatted(deleted, no + 1, no + deleted))
            + " had been deleted, by an operationsLimit or by -D.");
  }

  private void takeGaps(long upTo, List<Event> events) {
    while (!pendingGaps.isEmpty() && pendingGaps.get(0).afterNo() <= Math.min(no, upTo)) {
      events.add(pendingGaps.remove(0).notice());
    }
  }

  private Notice gap(Cause cause, String message) {
    return Notice.now(database, cause, null, message);
  }
}
