package com.dbw.app;

import com.dbw.Database;
import com.dbw.Selection;
import com.dbw.Timeline;
import com.dbw.Timeline.Entry;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Timeline.Page;
import com.dbw.Timeline.TransactionEntry;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Passes on the entries of several timelines by time, each timeline's in its own order. */
final class MergedTimelines {
  private static final int PAGE = 5000;

  private MergedTimelines() {}

  /** Takes the entries. */
  interface Sink {
    void entry(Database database, Entry entry);
  }

  /** Passes on a whole selection, and returns the number of its transactions. */
  static long all(List<Timeline> timelines, Selection selection, Sink sink) {
    return merge(timelines.stream().map(each -> new Cursor(each, selection)).toList(), 0, sink);
  }

  /** Like {@link #all}, for the latest transactions of all timelines together. */
  static long latest(List<Timeline> timelines, Selection selection, long count, Sink sink) {
    List<Cursor> cursors = timelines.stream().map(each -> new Cursor(each, selection)).toList();
    long found = cursors.stream().mapToLong(each -> each.goBack(count)).sum();
    return merge(cursors, Math.max(0, found - count), sink);
  }

  private static long merge(List<Cursor> cursors, long skipped, Sink sink) {
    long transactions = 0;
    while (true) {
      Optional<Cursor> next =
          cursors.stream().filter(Cursor::hasNext).min(Comparator.comparing(Cursor::time));
      if (next.isEmpty()) {
        return transactions - skipped;
      }
      Entry entry = next.get().entries.removeFirst();
      if (!(entry instanceof TransactionEntry) || ++transactions > skipped) {
        sink.entry(next.get().timeline.database(), entry);
      }
    }
  }

  /** Reads one timeline forwards. */
  private static final class Cursor {
    private final Timeline timeline;
    private final Selection selection;
    private final Deque<Entry> entries = new ArrayDeque<>();
    private Set<String> lastNotices = Set.of();
    private long after;
    private boolean hasMore = true;

    Cursor(Timeline timeline, Selection selection) {
      this.timeline = timeline;
      this.selection = selection;
    }

    /** Makes the latest transactions all that it gives, and returns how many there are. */
    long goBack(long count) {
      hasMore = false;
      entries.addAll(
          timeline
              .before(selection, Long.MAX_VALUE, (int) Math.min(count, Integer.MAX_VALUE))
              .entries());
      return entries.stream().filter(TransactionEntry.class::isInstance).count();
    }

    boolean hasNext() {
      while (entries.isEmpty() && hasMore) {
        Page page = timeline.after(selection, after, PAGE);
        Set<String> notices = new HashSet<>();
        for (Entry entry : page.entries()) {
          if (entry instanceof NoticeEntry each) {
            notices.add(each.notice().message());
            // A warning about a long time opens each page that it concerns.
            if (each.afterNo() <= after && lastNotices.contains(each.notice().message())) {
              continue;
            }
          }
          entries.add(entry);
        }
        lastNotices = notices;
        after = page.covers().last();
        hasMore = page.more();
      }
      return !entries.isEmpty();
    }

    /** A mark or a notice has its place by number, and does not wait for other databases. */
    Instant time() {
      return entries.getFirst() instanceof TransactionEntry next
          ? next.transaction().at()
          : Instant.MIN;
    }
  }
}
