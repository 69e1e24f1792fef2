package com.dbw.internal.history;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.UsageException;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.text.Names;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Coverage;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out which numbers of one database a {@link Selection} means. */
public final class SelectionResolver {

  private final AuditLog log;
  private final Extent extent;
  private final EventFilter filter;

  // For "the latest n", the history is read backwards in growing steps.

  /** The operations that pass the filter and are read but not yet taken, oldest first. */
  private final Deque<Match> matches = new ArrayDeque<>();

  /** The parts that have been read, oldest first. */
  private final Deque<Range> read = new ArrayDeque<>();

  private @Nullable Candidates unread;

  /** Where the selection ends, or the history if that is earlier. */
  private long end;

  private long firstTaken;

  /** The earliest number that could not be read, and so may pass the filter. */
  private long firstUnreadable = Long.MAX_VALUE;

  private record Match(long no, Instant transactionTime) {}

  public SelectionResolver(AuditLog log, Extent extent, EventFilter filter) {
    this.log = log;
    this.extent = extent;
    this.filter = filter;
    this.end = extent.stored().last();
    this.firstTaken = end + 1;
  }

  /** Returns one range for each database. */
  public static List<SelectedRange> resolve(
      Selection selection, List<SelectionResolver> resolvers) {
    if (selection instanceof Selection.Until until) {
      List<SelectedRange> ends = resolvers.stream().map(each -> each.endAt(until.end())).toList();
      List<SelectedRange> ranges = resolve(until.selection(), resolvers);
      return IntStream.range(0, ranges.size())
          .mapToObj(i -> ranges.get(i).until(ends.get(i).after(), ends.get(i).pointTime()))
          .toList();
    } else if (selection instanceof Selection.Latest latest) {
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
          "There is no mark '%s'.%s Set one with 'dbw mark'. A selection also takes a number, or a time such as 14:30."
              .formatted(name, Names.suggestion(name, marks.keySet())));
    }
    return mark;
  }

  /** Returns all that lies after a point. */
  public SelectedRange after(Point point) {
    if (point instanceof Point.No number) {
      return SelectedRange.afterNumber(Math.max(0, Math.min(number.no(), last())));
    } else if (point instanceof Point.Mark named) {
      return SelectedRange.fromMark(mark(named.name(), log.marks()));
    }
    return since(((Point.Time) point).time());
  }

  private SelectedRange endAt(Point point) {
    SelectedRange rest = after(point);
    end = Math.min(end, rest.after());
    firstTaken = end + 1;
    return rest;
  }

  private Optional<SelectedRange> range(Selection selection) {
    if (selection instanceof Selection.Latest) {
      return Optional.of(SelectedRange.fromOperation(firstTaken).withCandidates(List.copyOf(read)));
    } else if (selection instanceof Selection.LastTransaction && firstTaken <= end) {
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
    long first =
        Math.min(log.firstSince(Coverage.storable(time)).orElse(Long.MAX_VALUE), last() + 1);
    return SelectedRange.fromTime(time, first);
  }

  /** Takes the latest operations of all databases together, by the time of their transactions. */
  private static void takeLatest(long count, List<SelectionResolver> resolvers) {
    for (long taken = 0; taken < count; taken++) {
      Optional<SelectionResolver> latest =
          resolvers.stream()
              .filter(SelectionResolver::hasEarlier)
              .max(Comparator.comparing(each -> each.matches.getLast().transactionTime));
      if (latest.isEmpty()) {
        return;
      }
      latest.get().takeOne();
    }
  }

  private void takeOne() {
    firstTaken = matches.removeLast().no;
  }

  private boolean hasEarlier() {
    if (unread == null) {
      unread = new Candidates(log, filter, new Range(extent.stored().first(), end), true);
    }
    while (matches.isEmpty()) {
      Optional<Range> earlier = unread.next();
      if (earlier.isEmpty()) {
        // Too few were found, so the selection takes in the damage, and its reading reports that.
        firstTaken = Math.min(firstTaken, firstUnreadable);
        return false;
      }
      Range part = earlier.get();
      boolean isAdjacent = !read.isEmpty() && read.getFirst().first() == part.last() + 1;
      read.addFirst(isAdjacent ? new Range(part.first(), read.removeFirst().last()) : part);
      for (long next = part.first(); next <= part.last(); ) {
        Page page = log.read(new Range(next, part.last()), false);
        noteUnreadable(page);
        for (Event event : filter.apply(page.events())) {
          if (event instanceof Operation found) {
            matches.add(new Match(found.no(), found.transaction().at()));
          }
        }
        next = page.covers().last() + 1;
      }
    }
    return true;
  }

  private void noteUnreadable(Page page) {
    long no = page.covers().first();
    for (Event event : page.events()) {
      if (event instanceof Operation operation) {
        no = operation.no() + 1;
      } else if (((Notice) event).cause() == Notice.Cause.UNREADABLE) {
        firstUnreadable = Math.min(firstUnreadable, no);
      }
    }
  }
}
