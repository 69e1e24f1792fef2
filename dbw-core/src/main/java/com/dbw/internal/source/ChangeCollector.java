package com.dbw.internal.source;

import com.dbw.Baseline;
import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Undo;
import com.dbw.internal.connection.ApplicationConnections;
import com.dbw.internal.history.Position;
import com.dbw.internal.names.TableInheritance;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog.OpenWrite;
import java.sql.Connection;
import java.util.List;
import java.util.function.Predicate;

/**
 * Reads a history into memory, for {@link Capture} and {@link Changes}. Thread-safe: calls take
 * turns on the source's connection.
 */
public interface ChangeCollector {

  /** Where a capture starts: a position, and how many notices about tables came before it. */
  record Start(Position position, int notices) {}

  /**
   * Whole, unmasked operations.
   *
   * @param tables those that were watched
   * @param lastCommitted the operations with higher numbers are not committed
   * @param unread the uncommitted writes of other connections than those that were read
   */
  record Collected(
      List<TableName> tables,
      List<Operation> operations,
      List<Notice> notices,
      long lastCommitted,
      List<OpenWrite> unread) {}

  /** Takes up the tables that were created until now, and returns this moment. */
  Start now();

  /** Returns what has been committed since a start, and then what some connections have not. */
  Collected since(Start start, List<Connection> uncommitted);

  /** Returns the rows at a start, with the sequences as they are now. */
  Baseline baseline(Start start);

  /** See {@link com.dbw.Watcher#abandonedBaselines}. */
  List<Baseline> abandonedBaselines();

  /** Returns a selection of the stored operations. */
  Collected select(Selection selection);

  /** Asks the database for a table's keys. */
  TableKeys keys(TableName table);

  /** Returns which of the tables inherit from which. */
  TableInheritance inheritance();

  /** Returns the filter that ignores and masks columns of the operations that it has collected. */
  EventFilter columnFilter();

  /**
   * Prepares the undo of collected events. {@code tables} passes the tables of which no operation
   * was left out.
   */
  Undo undo(List<Event> events, Predicate<Table> tables);

  /** Returns the database's name for a connection, as in {@link Transaction#session}. */
  String sessionOf(Connection connection);

  /** Returns the connections that the application gets from the same data source or URL. */
  ApplicationConnections application();

  /** Returns a text that identifies the database, whatever the login. */
  String address();

  /** Throws if its source is closed. */
  void requireOpen();
}
