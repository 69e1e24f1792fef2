package com.dbw;

import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One database's stored history, for looking through: its transactions, its activity, and its
 * tables as they were. The session's tables and masks hold for all of it, and it changes no data.
 *
 * <p>Any thread may call it, and calls take turns. Do not call it while a {@link Feed} of the same
 * session runs.
 */
public interface Timeline {
  /** Returns the database that stores it. */
  Database database();

  /** Returns this timeline with a filter in place of the session's. */
  Timeline where(Filter filter);

  /**
   * Returns this timeline with only some of the session's tables.
   *
   * @throws UsageException if a name matches no table
   */
  Timeline tables(TableList only);

  /** Returns the watched tables that it shows, by today's names. */
  List<TableName> tableNames();

  /** Returns the marks by name. */
  Map<String, Mark> marks();

  /**
   * Returns the newest transactions of a selection that precede a number, and pass the filters.
   *
   * @param no {@link Long#MAX_VALUE} for the newest of all
   */
  Page before(Selection selection, long no, int count);

  /** Returns the oldest transactions of a selection that follow a number, and pass the filters. */
  Page after(Selection selection, long no, int count);

  /** Waits until something may have committed since the last call. False means that nothing has. */
  boolean await(Duration longest) throws InterruptedException;

  /** Returns the times of the stored transactions, or nothing if there is none. */
  Optional<Span> span();

  /**
   * Counts the operations that pass the filters, in equal parts of a time. A transaction counts in
   * the second of its last change. Later calls count only what has been stored since.
   */
  List<Bucket> activity(Instant from, Instant to, int buckets);

  /** Like {@link Session#read}, with this timeline's filters. */
  Feed read(Selection selection);

  /** Like {@link Session#readNet}, with this timeline's filters. */
  Feed readNet(Selection selection);

  /**
   * Passes on a table's rows as they were at a point, by key. Of the filter, only {@code row} and
   * {@code grep} apply. The table may be larger than memory, and no writer has to wait.
   *
   * @param table as in a {@link TableList}
   * @return the table, with the columns that are shown
   * @throws DbwException before any row, if the rows cannot be known exactly
   */
  Table rowsAt(String table, Point point, RowVisitor rows);

  /**
   * Like {@link #rowsAt} for the present, where the history does not matter. It reads no more rows
   * than the visitor takes, and finds a row by its key through the table's index.
   */
  Table rowsNow(String table, RowVisitor rows);

  /**
   * Sends the net operations that lead from {@link #rowsAt} to the table as it is now.
   *
   * @throws DbwException as {@link #rowsAt} does
   */
  void differences(String table, Point point, Output output);

  /** Takes the rows of a table as they were. */
  @FunctionalInterface
  interface RowVisitor {
    /**
     * Takes the next row, and returns whether to go on.
     *
     * @param now the same row today, or null if it has been deleted
     */
    boolean visit(Row then, @Nullable Row now);
  }

  /**
   * A part of a timeline.
   *
   * @param entries oldest first
   * @param covers the numbers that it accounts for. Ask for the next page before the first of them,
   *     or after the last
   * @param more whether the selection goes on in the direction that was read
   */
  record Page(List<Entry> entries, Range covers, boolean more) {}

  /** Something that has a place among the numbers. */
  sealed interface Entry {
    /** Returns the number of the last operation before it. */
    long afterNo();
  }

  /**
   * A transaction.
   *
   * @param numbers of all its operations, as far as they are selected
   * @param summary of those that pass the filters
   */
  record TransactionEntry(Transaction transaction, Range numbers, Summary summary)
      implements Entry {
    @Override
    public long afterNo() {
      return numbers.first() - 1;
    }
  }

  /** A {@link History#mark mark}. */
  record MarkEntry(String name, long afterNo, Instant at) implements Entry {}

  /** A gap, a schema change, or a remark on the selection. */
  record NoticeEntry(long afterNo, Notice notice) implements Entry {}

  /** The times of the first and the last transaction, widened to whole seconds. */
  record Span(Instant first, Instant last) {}

  /** The number of operations from one time up to, but not including, another. */
  record Bucket(Instant from, Instant to, long operations) {}
}
