package com.dbw.internal.local;

import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.feed.Filter;
import com.dbw.internal.local.LocalHistory.Parts;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.HistorySearch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Searches the installation's part of a {@link JoinedLog} there. The local part has to be read. */
record JoinedSearch(LocalHistory history, HistorySearch database) implements HistorySearch {

  @Override
  public List<Range> candidates(Range range, Filter filter, Predicate<Table> tables) {
    return history.ask(
        parts -> {
          List<Range> found = new ArrayList<>(List.of(local(parts, range)));
          found.removeIf(Range::isEmpty);
          if (!rest(parts, range).isEmpty()) {
            found.addAll(database.candidates(rest(parts, range), filter, tables));
          }
          return found;
        });
  }

  /** Has none for the local part, which the caller then reads. */
  @Override
  public List<Tally> tallies(Range range) {
    return history.ask(
        parts -> rest(parts, range).isEmpty() ? List.of() : database.tallies(rest(parts, range)));
  }

  @Override
  public Map<Long, Long> operationsBySecond(Range range) {
    return history.ask(
        parts -> {
          Map<Long, Long> counts = new HashMap<>();
          if (!rest(parts, range).isEmpty()) {
            counts.putAll(database.operationsBySecond(rest(parts, range)));
          }
          if (parts.local() != null) {
            count(parts.local(), local(parts, range), counts);
          }
          return counts;
        });
  }

  private static void count(AuditLog log, Range range, Map<Long, Long> counts) {
    for (long next = range.first(); next <= range.last(); ) {
      Page page = log.read(new Range(next, range.last()), false);
      for (Event event : page.events()) {
        if (event instanceof Operation operation) {
          counts.merge(operation.transaction().at().getEpochSecond(), 1L, Long::sum);
        }
      }
      next = page.covers().last() + 1;
    }
  }

  private static Range local(Parts parts, Range range) {
    return range.intersection(new Range(1, lastLocal(parts)));
  }

  private static Range rest(Parts parts, Range range) {
    long last = parts.installation() == null ? 0 : Long.MAX_VALUE;
    return range.intersection(new Range(lastLocal(parts) + 1, last));
  }

  private static long lastLocal(Parts parts) {
    return parts.local() == null ? 0 : parts.local().index().last();
  }
}
