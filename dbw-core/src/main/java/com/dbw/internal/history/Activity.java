package com.dbw.internal.history;

import com.dbw.Timeline.Bucket;
import com.dbw.Timeline.Span;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.UsageException;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.HistorySearch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** How many operations of a history pass a filter in each second. Each is counted once. */
public final class Activity {
  private static final int MOST_BUCKETS = 10_000;

  private final NavigableMap<Long, Long> bySecond = new TreeMap<>();
  private String lineage = "";
  private Range counted = new Range(1, 0);

  /** Counts what has been stored since the last call, or all if operations have gone. */
  public void update(AuditLog log, EventFilter filter) {
    Extent extent = log.advance();
    Range stored = extent.stored();
    if (!extent.lineage().equals(lineage) || stored.first() != counted.first()) {
      bySecond.clear();
      lineage = extent.lineage();
      counted = new Range(stored.first(), stored.first() - 1);
    }
    Range fresh = new Range(counted.last() + 1, stored.last());
    if (fresh.isEmpty()) {
      return;
    }
    // Kept apart until all is counted, so that a failed call counts nothing twice.
    NavigableMap<Long, Long> found = new TreeMap<>();
    Optional<HistorySearch> search = log.search();
    if (search.isPresent()
        && fresh.size() >= Candidates.LEAST_SEARCHED
        && !Candidates.isSelective(log, filter)) {
      found.putAll(search.get().operationsBySecond(fresh));
    } else {
      TransactionWalk walk = new TransactionWalk(log, filter, fresh, false);
      for (Optional<TransactionEntry> next = walk.next(); next.isPresent(); next = walk.next()) {
        long second = next.get().transaction().at().getEpochSecond();
        found.merge(second, next.get().summary().total(), Long::sum);
      }
    }
    found.forEach((second, count) -> bySecond.merge(second, count, Long::sum));
    counted = stored;
  }

  public Optional<Span> span() {
    return bySecond.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Span(
                Instant.ofEpochSecond(bySecond.firstKey()),
                Instant.ofEpochSecond(bySecond.lastKey() + 1)));
  }

  /** Divides a time into equal parts. */
  public List<Bucket> buckets(Instant from, Instant to, int count) {
    if (count < 1 || count > MOST_BUCKETS || to.isBefore(from)) {
      throw new UsageException(
          "Activity needs a time that ends after it starts, in 1 to %d buckets."
              .formatted(MOST_BUCKETS));
    }
    Duration width = Duration.between(from, to).dividedBy(count);
    List<Bucket> buckets = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Instant start = from.plus(width.multipliedBy(i));
      Instant end = i == count - 1 ? to : start.plus(width);
      long operations = 0;
      for (long each : bySecond.subMap(nextSecond(start), nextSecond(end)).values()) {
        operations += each;
      }
      buckets.add(new Bucket(start, end, operations));
    }
    return buckets;
  }

  private static long nextSecond(Instant time) {
    return time.getEpochSecond() + (time.getNano() > 0 ? 1 : 0);
  }
}
