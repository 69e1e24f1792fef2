package com.dbw.spi;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.UsageException;
import com.dbw.Writer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A database's numbered history. Numbers run from 1 without gaps, a transaction's are consecutive,
 * and they are the same for every reader. Any method may throw {@link DatabaseException}.
 */
public interface AuditLog {

  /** Numbers everything that committed before this call, and says what is stored. */
  Extent advance();

  /**
   * Like {@link #advance}, and it first stores the {@link #schemaChanges} made since any dbw last
   * looked, if the dialect keeps them.
   */
  default Extent advanceWithSchema() {
    return advance();
  }

  /**
   * Runs a check of the catalog, and then {@link #advanceWithSchema}. A dialect may only {@link
   * #advance} if it knows that no DDL has committed since a check that returned true. So a caller
   * can keep what it has read of the catalog until its check runs again.
   */
  default Extent advanceChecking(BooleanSupplier check) {
    var unused = check.getAsBoolean();
    return advanceWithSchema();
  }

  /**
   * Like {@link #advanceWithSchema}, between a commit and the screen: it leaves to {@link
   * Installation#storeSchemaChanges} what would take long.
   */
  default Extent advanceLive() {
    return advance();
  }

  /**
   * Returns stored schema changes, in the order of their ids.
   *
   * @param afterId only those with a higher id
   * @param lastId as in an {@link Extent}
   * @param reachingNo it may leave out those that are known to precede this operation
   */
  default List<StoredChange> schemaChanges(long afterId, long lastId, long reachingNo) {
    return List.of();
  }

  /**
   * Waits until something may have committed since the last {@link #advance}, DDL included.
   *
   * @return false only if nothing has
   */
  boolean await(Duration longest) throws InterruptedException;

  /** Reads the first stored operations in a range: a megabyte or so, and at least one if any. */
  Page read(Range range, boolean withQuery);

  /** Returns the stored notices of changes that could not be captured, oldest first. */
  default List<Gap> gaps() {
    return List.of();
  }

  /** Tells the running server from its physical copies, which share its lineage. */
  default Optional<String> instance() {
    return Optional.empty();
  }

  /** Returns the watched tables as they are now, and in every layout that the history has. */
  List<Table> layouts();

  /** Returns the tables that a table has ever been seen to inherit from, for each that has some. */
  default Map<TableName, List<TableName>> ancestors() {
    return Map.of();
  }

  /** Returns the first number of the earliest transaction that made a change at or after a time. */
  OptionalLong firstSince(Instant time);

  /** Returns the numbers of the transaction with an id, deleted ones included. */
  Optional<Range> transaction(String id);

  /** Returns the numbers of a stored operation's transaction, deleted ones included. */
  Optional<Range> transactionOf(long no);

  /**
   * Reads the changes that one of the user's connections has not committed yet, without disturbing
   * its transaction, and numbers them from {@code afterNo + 1}.
   */
  default List<Event> uncommitted(Connection connection, long afterNo, boolean withQuery)
      throws SQLException {
    throw new UsageException("This dialect cannot read uncommitted changes. Commit them first.");
  }

  /** Returns what {@link Transaction#session} is for one of the user's connections. */
  default String sessionOf(Connection connection) throws SQLException {
    throw new UsageException("This dialect cannot tell connections apart.");
  }

  /**
   * Tells whether a {@link Transaction#client} is known to be another machine than dbw's.
   *
   * @deprecated dbw no longer calls it. Implement {@link #writerOf}.
   */
  @Deprecated
  default boolean isElsewhere(@Nullable String client) {
    return false;
  }

  /** Returns the writer that the history names for a connection's changes, if that is known. */
  default Optional<Writer> writerOf(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** Returns the driver's property for the application name that the history records. */
  default Optional<String> appNameProperty() {
    return Optional.empty();
  }

  /** Returns the watched tables that open transactions have written to, as far as is known. */
  default List<OpenWrite> openWrites() {
    return List.of();
  }

  /** Deletes the operations up to and including a number. */
  void deleteThrough(long no);

  /** Names the moment just after an operation. An existing name moves. */
  void mark(String name, long no);

  /** Deletes a mark, if it exists. */
  default void deleteMark(String name) {
    throw new UsageException("This dialect cannot delete a mark.");
  }

  /** Returns the sequences. Without them, a {@link com.dbw.Baseline} winds none back. */
  default Optional<Sequences> sequences() {
    return Optional.empty();
  }

  /** Returns the marks by name. */
  Map<String, Mark> marks();

  /**
   * Returns what is kept for undo and reset. Without it, an undo counts as any other change, a
   * truncate cannot be taken back, and there is no reset.
   */
  default Optional<UndoLog> undoLog() {
    return Optional.empty();
  }

  /** Returns what searches and counts the operations without reading them. */
  default Optional<HistorySearch> search() {
    return Optional.empty();
  }

  /** Returns what reads today's rows, from which dbw works out the earlier ones. */
  default Optional<TableReader> tableReader() {
    return Optional.empty();
  }

  /** A table in which a transaction has uncommitted changes. Its tag is not known. */
  record OpenWrite(Transaction transaction, TableName table) {}

  /** A named moment: just after operation {@code no}, at a time on the database's clock. */
  record Mark(long no, Instant at) {}

  /** The numbers {@code first} to {@code last}, both included. */
  record Range(long first, long last) {
    public boolean isEmpty() {
      return last < first;
    }

    /** Returns how many numbers it has. */
    public long size() {
      return isEmpty() ? 0 : last - first + 1;
    }

    /** Returns the numbers that both have. */
    public Range intersection(Range other) {
      return new Range(Math.max(first, other.first), Math.min(last, other.last));
    }

    /** Tells whether both have a number in common. */
    public boolean overlaps(Range other) {
      return !intersection(other).isEmpty();
    }
  }

  /**
   * What is stored.
   *
   * @param installation changes when numbers start again from 1
   * @param lineage changes when numbers that a reader has seen may have come to mean something
   *     else: with the installation, and after a restore
   * @param lineageStart the last number when this lineage began
   * @param stored empty when nothing is; its {@code last} is still the last number given
   * @param gaps how many {@link #gaps} there are
   * @param now the database's clock
   * @param lastSchemaChange the highest id of the {@link #schemaChanges}, or 0
   */
  record Extent(
      String installation,
      String lineage,
      long lineageStart,
      Range stored,
      long gaps,
      Instant now,
      long lastSchemaChange) {

    /** For a dialect that stores no schema changes. */
    public Extent(
        String installation,
        String lineage,
        long lineageStart,
        Range stored,
        long gaps,
        Instant now) {
      this(installation, lineage, lineageStart, stored, gaps, now, 0);
    }
  }

  /**
   * Consecutive operations. A record that cannot be read is a notice in its place.
   *
   * @param covers the numbers that this page accounts for. It starts later than was asked when
   *     operations were deleted, and is empty, just past the range, when all were
   * @param midTransaction whether the last transaction goes on
   */
  record Page(List<Event> events, Range covers, boolean midTransaction) {}

  /** A stored notice, which belongs after operation {@code afterNo}. */
  record Gap(String id, long afterNo, Notice notice) {}

  /**
   * A schema change, which belongs after operation {@code afterNo}.
   *
   * @param id grows as changes are stored. Those of one table that were found together share it
   * @param operations those of the transaction that made it or, if that is not known, of all that
   *     may have. Empty if its transaction has none
   * @param notice with its {@link Notice#change}
   */
  record StoredChange(long id, long afterNo, Range operations, Notice notice) {}
}
