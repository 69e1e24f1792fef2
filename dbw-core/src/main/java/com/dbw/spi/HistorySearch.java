package com.dbw.spi;

import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.feed.Filter;
import com.dbw.spi.AuditLog.Range;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Searches and counts an {@link AuditLog} where it is stored. It only adds speed: without one, dbw
 * reads the operations. Any method may throw {@link DatabaseException}.
 */
public interface HistorySearch {
  /**
   * Returns the parts of a range that may hold an operation of these tables which passes a filter.
   * They may hold any others too, since dbw tests each operation that it reads.
   *
   * @return rising, and without overlaps
   */
  List<Range> candidates(Range range, Filter filter, Predicate<Table> tables);

  /** Returns the counts of the runs of operations that overlap a range, in order. */
  List<Tally> tallies(Range range);

  /**
   * Counts the operations of a range by the second of their {@link Transaction#at}, since 1970. The
   * range starts and ends between transactions, or where the stored history does.
   */
  Map<Long, Long> operationsBySecond(Range range);

  /**
   * Consecutive operations of one transaction.
   *
   * @param whole the numbers of the transaction
   * @param counts in the order of first change. If they do not add up, dbw reads the operations
   */
  record Tally(Transaction transaction, Range whole, Range numbers, List<Count> counts) {}

  /** A number of operations of one table and kind. */
  record Count(Table table, Operation.Kind kind, long operations) {}
}
