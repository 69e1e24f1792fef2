package com.dbw.internal.history;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Summary;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Transaction;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.HistorySearch;
import com.dbw.spi.HistorySearch.Count;
import com.dbw.spi.HistorySearch.Tally;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks a range of a history from one end, and sums up each transaction that has an operation which
 * passes a filter. It reads the operations only where the history's own counts cannot tell.
 */
public final class TransactionWalk {
  private final AuditLog log;
  private final EventFilter filter;
  private final Range range;
  private final boolean backwards;
  private final @Nullable HistorySearch counter;
  private final Candidates candidates;
  private final Deque<Piece> pieces = new ArrayDeque<>();
  private final List<NoticeEntry> notices = new ArrayList<>();

  /** The numbers that have not been counted. */
  private Range left;

  /** Consecutive operations of a transaction, whose numbers may not be known yet. */
  private record Piece(Transaction transaction, long no, @Nullable Range whole, Summary summary) {}

  public TransactionWalk(AuditLog log, EventFilter filter, Range range, boolean backwards) {
    this.log = log;
    this.filter = filter;
    this.range = range;
    this.left = range;
    this.backwards = backwards;
    this.counter = filter.criteria().testsValues() ? null : log.search().orElse(null);
    this.candidates = new Candidates(log, filter, range, backwards);
  }

  /** Returns the next transaction, or nothing at the end. */
  public Optional<TransactionEntry> next() {
    if (!hasPiece()) {
      return Optional.empty();
    }
    Piece first = pieces.getFirst();
    Range whole =
        first.whole != null
            ? first.whole
            : log.transactionOf(first.no).orElse(new Range(first.no, first.no));
    List<Summary> parts = new ArrayList<>();
    do {
      parts.add(pieces.removeFirst().summary);
    } while ((!pieces.isEmpty() || (left.overlaps(whole) && hasPiece()))
        && pieces.getFirst().transaction.equals(first.transaction));
    if (backwards) {
      Collections.reverse(parts);
    }
    Summary summary = new Summary();
    parts.forEach(summary::add);
    return Optional.of(new TransactionEntry(first.transaction, whole.intersection(range), summary));
  }

  /** Returns the notices that have been met among the operations, such as of a damaged record. */
  public List<NoticeEntry> notices() {
    return notices;
  }

  private boolean hasPiece() {
    while (pieces.isEmpty()) {
      Optional<Range> part = candidates.next();
      if (part.isEmpty()) {
        return false;
      }
      List<Piece> found = count(part.get().intersection(left));
      if (backwards) {
        Collections.reverse(found);
      }
      pieces.addAll(found);
    }
    return true;
  }

  private List<Piece> count(Range part) {
    List<Piece> found = new ArrayList<>();
    if (part.isEmpty()) {
      return found;
    }
    long first = part.first();
    long next = first;
    for (Tally tally : counter == null ? List.<Tally>of() : counter.tallies(part)) {
      // A run that reaches beyond the part is taken whole, so that its counts hold.
      Range run = tally.numbers().intersection(left);
      read(new Range(next, run.first() - 1), found);
      if (!addCounts(tally, run, found)) {
        read(run, found);
      }
      first = Math.min(first, run.first());
      next = run.last() + 1;
    }
    read(new Range(next, part.last()), found);
    left =
        backwards
            ? new Range(left.first(), first - 1)
            : new Range(Math.max(next, part.last() + 1), left.last());
    return found;
  }

  /** Returns false if the counts do not say what passes the filter. */
  private boolean addCounts(Tally tally, Range run, List<Piece> found) {
    List<Count> counts = tally.counts();
    if (counts.stream().mapToLong(Count::operations).sum() != run.size()
        || !run.equals(tally.numbers())) {
      return false;
    }
    Summary summary = new Summary();
    for (Count count : counts) {
      Transaction transaction = tally.transaction();
      Operation sample =
          new Operation(
              run.first(),
              transaction,
              transaction.at(),
              count.kind(),
              count.table(),
              null,
              null,
              null);
      if (filter.apply(sample) != null) {
        if (filter.mayHide(sample)) {
          return false;
        }
        summary.add(count.table().name(), count.kind(), count.operations());
      }
    }
    if (summary.total() > 0) {
      found.add(new Piece(tally.transaction(), run.first(), tally.whole(), summary));
    }
    return true;
  }

  private void read(Range part, List<Piece> found) {
    for (long next = part.first(); next <= part.last(); ) {
      Page page = log.read(new Range(next, part.last()), false);
      long no = next - 1;
      for (Event event : page.events()) {
        if (event instanceof Operation operation) {
          no = operation.no();
          add(operation, found);
        } else if (filter.apply((Notice) event) != null) {
          notices.add(new NoticeEntry(no, (Notice) event));
        }
      }
      next = page.covers().last() + 1;
    }
  }

  private void add(Operation operation, List<Piece> found) {
    if (filter.apply(operation) == null) {
      return;
    }
    Transaction transaction = operation.transaction();
    if (found.isEmpty() || !found.get(found.size() - 1).transaction.equals(transaction)) {
      found.add(new Piece(transaction, operation.no(), null, new Summary()));
    }
    found.get(found.size() - 1).summary.add(operation);
  }
}
