package com.dbw.spi;

import com.dbw.Event;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.AuditSource.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Follows a database's own log as it is written, and changes nothing in the database. One thread
 * starts it and reads it.
 */
public interface LogStream extends AutoCloseable {

  /** Returns the tables as they are now. Throws, with the remedy, if the log cannot be followed. */
  Tables plan();

  /** Returns once later commits will be read. */
  void start();

  /**
   * Adds the next events to a list. It starts the stream if that has not been done, and connects
   * again after a failure. It then goes on where it was, or adds a gap.
   *
   * @throws DatabaseException only between transactions. The events that it added are valid
   */
  State read(Duration wait, List<Event> events);

  /** Makes {@link #read} end after what has committed by now. May be called from any thread. */
  void endHere();

  /** Disconnects, so that the server need no longer keep its log. May be called from any thread. */
  @Override
  void close();

  /**
   * A database's tables at one moment.
   *
   * @param all with the partitions, each of which names its partitioned table
   * @param unseen those whose changes cannot be read from the log, each with the reason
   * @param ofTools those of extensions and other tools, which are watched only when named
   * @param ancestors of each table that inherits from others
   */
  record Tables(
      List<Table> all,
      Map<TableName, String> unseen,
      Set<TableName> ofTools,
      Map<TableName, List<TableName>> ancestors) {}

  /** What a stream asks and tells, on the thread that calls it. */
  interface Listener {
    /** Takes the tables at the start, and after each migration but before its events. */
    void tablesChanged(Tables tables);

    /** Tells whether a table's rows are worth decoding. */
    boolean wants(Table table);

    /** Takes a remark on how the stream works here. */
    void remark(String message);
  }
}
