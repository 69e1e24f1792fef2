package com.dbw.internal.history;

import com.dbw.feed.Filter;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.HistorySearch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks a range of a history from one end, and gives the parts that may hold an operation which
 * passes a filter. The steps grow, so that the first parts come soon and the last ones cheaply.
 */
final class Candidates {
  /** So few operations are read as quickly as they are searched. */
  static final long LEAST_SEARCHED = 1000;

  /** One search holds a snapshot, and cannot report progress. */
  private static final long MOST_SEARCHED = 500_000;

  private static final long LARGEST_PART = 20_000;

  /** Reading the operations between two parts costs less than another round trip. */
  private static final long LONGEST_BRIDGE = 100;

  private final AuditLog log;
  private final EventFilter filter;
  private final boolean backwards;
  private final Deque<Range> found = new ArrayDeque<>();
  private Range unsearched;
  private long searchStep = 8;
  private long partSize = 8;

  private @Nullable HistorySearch search;
  private boolean searchIsChosen;

  /** In a history without a search, every number is a candidate. */
  Candidates(AuditLog log, EventFilter filter, Range range, boolean backwards) {
    this.log = log;
    this.filter = filter;
    this.unsearched = range;
    this.backwards = backwards;
  }

  /** Tells whether a filter leaves out some of what a history may hold. */
  static boolean isSelective(AuditLog log, EventFilter filter) {
    return !filter.criteria().equals(Filter.ALL)
        || !log.layouts().stream().allMatch(filter::showsTable);
  }

  /** Returns the next part, or nothing at the end. */
  Optional<Range> next() {
    while (found.isEmpty() && !unsearched.isEmpty()) {
      searchMore();
    }
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Range whole = backwards ? found.removeLast() : found.removeFirst();
    Range part = near(whole, partSize);
    Range rest = beyond(whole, part);
    if (!rest.isEmpty() && backwards) {
      found.addLast(rest);
    } else if (!rest.isEmpty()) {
      found.addFirst(rest);
    }
    partSize = Math.min(partSize * 4, LARGEST_PART);
    return Optional.of(part);
  }

  private void searchMore() {
    Range window = near(unsearched, searchStep);
    boolean isLarge = window.size() >= LEAST_SEARCHED;
    if (isLarge && !searchIsChosen) {
      search = log.search().filter(any -> isSelective(log, filter)).orElse(null);
      searchIsChosen = true;
    }
    List<Range> parts =
        search != null && isLarge
            ? search.candidates(window, filter.criteria(), filter::maySearch)
            : List.of(window);
    unsearched = beyond(unsearched, window);
    searchStep = Math.min(searchStep * 8, MOST_SEARCHED);
    for (Range part : parts) {
      boolean isNear = !found.isEmpty() && part.first() - found.getLast().last() <= LONGEST_BRIDGE;
      found.add(isNear ? new Range(found.removeLast().first(), part.last()) : part);
    }
  }

  /** Returns the numbers of a range that the walk meets first. */
  private Range near(Range range, long size) {
    return range.intersection(
        backwards
            ? new Range(range.last() - size + 1, range.last())
            : new Range(range.first(), range.first() + size - 1));
  }

  private Range beyond(Range range, Range near) {
    return backwards
        ? new Range(range.first(), near.first() - 1)
        : new Range(near.last() + 1, range.last());
  }
}
