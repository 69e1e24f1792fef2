package com.dbw.internal.history;

import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.UsageException;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.text.Names;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Works out which numbers of one database a {@link Selection} means. */
public final class SelectionResolver {
  private static final long MOST_READ_AT_ONCE = 20_000;

  private final AuditLog log;
  private final Extent extent;
  private final EventFilter filter;

  // For "the latest n", the history is read backwards in growing steps.

  /** The operations that pass the filter and are read but not yet taken, oldest first. */
  private final Deque<Candidate> candidates = new ArrayDeque<>();

  private long lastUnread;
  private long step = 8;
  private long firstTaken;

  private record Candidate(long no, Instant transactionTime) {}

  public SelectionResolver(AuditLog log, Extent extent, EventFilter filter) {
    this.log = log;
    this.extent = extent;
    this.filter = filter;
    this.lastUnread = extent.stored().last();
    this.firstTaken = lastUnread + 1;
  }

  /** Returns one range for each database. */
  public static List<SelectedRange> resolve(
      Selection selection, List<SelectionResolver> resolvers) {
    if (selection instanceof Selection.Latest latest) {
      takeLatest(latest.count(), resolvers);
    } else if (selection instanceof Selection.LastTransaction) {
      takeLatest(1, resolvers);
    }
    List<Optional<SelectedRange>> found =
        resolvers.stream().map(each -> each.range(selection)).toList();
    if (selection instanceof Selection.OfTransaction transaction
        && found.stream().allMatch(Optional::isEmpty)) {
      throw new UsageException(
          "No transaction %s is stored. The line and JSON formats show the ids."
              .formatted(transaction.id()));
    }
    List<SelectedRange> ranges = new ArrayList<>();
    for (int i = 0; i < resolvers.size(); i++) {
      ranges.add(found.get(i).orElse(SelectedRange.fromOperation(resolvers.get(i).last() + 1)));
    }
    return ranges;
  }

  public static Mark mark(String name, Map<String, Mark> marks) {
    Mark mark = marks.get(name);
    if (mark == null) {
      throw new UsageException(
          "There is no mark '%s'.%s Set one with 'dbw mark', or give --since a number or a time."
              .formatted(name, Names.suggestion(name, marks.keySet())));
    }
    return mark;
  }

  private Optional<SelectedRange> range(Selection selection) {
    if (selection instanceof Selection.Latest) {
      return Optional.of(SelectedRange.fromOperation(firstTaken));
    } else if (selection instanceof Selection.LastTransaction && firstTaken <= last()) {
      return log.transactionOf(firstTaken).map(whole -> SelectedRange.fromOperation(whole.first()));
    } else if (selection instanceof Selection.Recent recent) {
      return Optional.of(since(extent.now().minus(recent.time())));
    } else if (selection instanceof Selection.SinceTime since) {
      return Optional.of(since(since.time()));
    } else if (selection instanceof Selection.SinceNo since) {
      return Optional.of(SelectedRange.afterNumber(Math.min(since.no(), last())));
    } else if (selection instanceof Selection.SinceMark since) {
      return Optional.of(SelectedRange.fromMark(mark(since.name(), log.marks())));
    } else if (selection instanceof Selection.Numbers numbers) {
      return Optional.of(
          SelectedRange.of(new Range(Math.min(numbers.first(), last() + 1), numbers.last())));
    } else if (selection instanceof Selection.OfTransaction transaction) {
      return log.transaction(transaction.id()).map(SelectedRange::of);
    }
    return Optional.empty();
  }

  private long last() {
    return extent.stored().last();
  }

  private SelectedRange since(Instant time) {
    long first = Math.min(log.firstSince(time).orElse(Long.MAX_VALUE), last() + 1);
    return SelectedRange.fromTime(time, first);
  }

  /** Takes the latest operations of all databases together, by the time of their transactions. */
  private static void takeLatest(long count, List<SelectionResolver> resolvers) {
    for (long taken = 0; taken < count; taken++) {
      Optional<SelectionResolver> latest =
          resolvers.stream()
              .filter(SelectionResolver::hasEarlier)
              .max(Comparator.comparing(each -> each.candidates.getLast().transactionTime));
      if (latest.isEmpty()) {
        return;
      }
      latest.get().takeOne();
    }
  }

  private void takeOne() {
    firstTaken = candidates.removeLast().no;
  }

  private boolean hasEarlier() {
    while (candidates.isEmpty() && lastUnread >= extent.stored().first()) {
      long from = Math.max(extent.stored().first(), lastUnread - step + 1);
      for (long next = from; next <= lastUnread; ) {
        Page page = log.read(new Range(next, lastUnread), false);
        for (Event event : filter.apply(page.events())) {
          if (event instanceof Operation found) {
            candidates.add(new Candidate(found.no(), found.transaction().at()));
          }
        }
        next = page.covers().last() + 1;
      }
      lastUnread = from - 1;
      step = Math.min(step * 8, MOST_READ_AT_ONCE);
    }
    return !candidates.isEmpty();
  }
}
