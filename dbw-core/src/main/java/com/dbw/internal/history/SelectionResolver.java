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
  private static final long WIDEST_STEP = 20_000;

  private final AuditLog log;
  private final Extent extent;
  private final EventFilter lens;

  /** The matching operations of the stretch read last, while going backwards. */
  private final Deque<Operation> behind = new ArrayDeque<>();

  private long unread;
  private long step = 8;
  private long latestFrom;
  private List<Operation> edge = List.of();

  public SelectionResolver(AuditLog log, Extent extent, EventFilter lens) {
    this.log = log;
    this.extent = extent;
    this.lens = lens;
    this.unread = extent.stored().last();
    this.latestFrom = unread;
  }

  /** Returns one window per selector. */
  public static List<Window> resolve(Selection selection, List<SelectionResolver> selectors) {
    if (selection instanceof Selection.Latest latest) {
      takeLatest(latest.count(), selectors);
    } else if (selection instanceof Selection.LastTransaction) {
      takeLatest(1, selectors);
    }
    List<Optional<Window>> found = selectors.stream().map(each -> each.window(selection)).toList();
    if (selection instanceof Selection.OfTransaction transaction
        && found.stream().allMatch(Optional::isEmpty)) {
      throw new UsageException(
          "No transaction %s is stored. The line and JSON formats show the ids."
              .formatted(transaction.id()));
    }
    List<Window> windows = new ArrayList<>();
    for (int i = 0; i < selectors.size(); i++) {
      windows.add(found.get(i).orElse(selectors.get(i).after(selectors.get(i).last())));
    }
    return windows;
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

  private Optional<Window> window(Selection selection) {
    if (selection instanceof Selection.Latest) {
      return Optional.of(after(latestFrom).withEdge(edge));
    } else if (selection instanceof Selection.LastTransaction && latestFrom < last()) {
      return log.transactionOf(latestFrom + 1).map(whole -> after(whole.first() - 1));
    } else if (selection instanceof Selection.Recent recent) {
      return Optional.of(since(extent.now().minus(recent.time())));
    } else if (selection instanceof Selection.SinceTime since) {
      return Optional.of(since(since.time()));
    } else if (selection instanceof Selection.SinceNo since) {
      return Optional.of(Window.after(Math.min(since.no(), last()), Instant.MIN));
    } else if (selection instanceof Selection.SinceMark since) {
      Mark mark = mark(since.name(), log.marks());
      return Optional.of(Window.after(mark.no(), mark.at()));
    } else if (selection instanceof Selection.Numbers numbers) {
      return Optional.of(
          Window.of(new Range(Math.min(numbers.first(), last() + 1), numbers.last())));
    } else if (selection instanceof Selection.OfTransaction transaction) {
      return log.transaction(transaction.id()).map(Window::of);
    }
    return Optional.empty();
  }

  private long last() {
    return extent.stored().last();
  }

  private Window after(long no) {
    return Window.after(no, Instant.MAX);
  }

  private Window since(Instant time) {
    long first = Math.min(log.firstSince(time).orElse(Long.MAX_VALUE), last() + 1);
    return new Window(first - 1, Long.MAX_VALUE, time, true);
  }

  /** Walks all histories backwards together, by time. */
  private static void takeLatest(long count, List<SelectionResolver> selectors) {
    for (long taken = 0; taken < count; taken++) {
      Optional<SelectionResolver> latest =
          selectors.stream()
              .filter(SelectionResolver::hasEarlier)
              .max(Comparator.comparing(each -> each.behind.getLast().transaction().at()));
      if (latest.isEmpty()) {
        return;
      }
      latest.get().takeOne();
    }
  }

  private void takeOne() {
    Operation taken = behind.removeLast();
    latestFrom = taken.no() - 1;
    edge = behind.isEmpty() ? List.of(taken) : List.of(behind.getLast(), taken);
  }

  private boolean hasEarlier() {
    while (behind.isEmpty() && unread >= extent.stored().first()) {
      long from = Math.max(extent.stored().first(), unread - step + 1);
      for (long next = from; next <= unread; ) {
        Page page = log.read(new Range(next, unread), false);
        for (Event event : lens.apply(page.events())) {
          if (event instanceof Operation found) {
            behind.add(withoutRows(found));
          }
        }
        next = page.covers().last() + 1;
      }
      unread = from - 1;
      step = Math.min(step * 8, WIDEST_STEP);
    }
    return !behind.isEmpty();
  }

  private static Operation withoutRows(Operation found) {
    return new Operation(
        found.no(), found.transaction(), found.at(), found.kind(), found.table(), null, null, null);
  }
}
