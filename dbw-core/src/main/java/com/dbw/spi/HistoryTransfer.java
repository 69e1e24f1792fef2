package com.dbw.spi;

import com.dbw.TableDefinition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What dbw needs in order to take a history out of a database, and to go on from it in a later
 * installation. The operations themselves are read through the {@link AuditLog}. The first four
 * methods work where nothing is installed, and change nothing. Any method may throw {@link
 * DatabaseException}.
 */
public interface HistoryTransfer {

  /** Tells whether any of dbw's tables is there. It is called often, and must be cheap. */
  boolean isInstalled();

  /** Returns the database's clock, by which the saved operations have their times. */
  Instant now();

  /** Returns a text that changes when the database is dropped and created again. */
  String databaseId();

  /** Returns the application's tables as they are now, without defaults and other expressions. */
  List<TableVersion> tables();

  /**
   * Makes an installation number its first operation after those of a local history. Does nothing
   * once a watch is registered, or if this has been done.
   *
   * @param installation as in {@link AuditLog.Extent}. Nothing is done to another one
   */
  void continueFrom(String installation, Continuation earlier);

  /** Returns what {@link #continueFrom} has stored. */
  Optional<Continuation> continuation();

  /**
   * Lets the {@link UndoLog} accept an undo whose first operation is not of this installation, but
   * of the local history that it continues.
   */
  void expectUndo(long no, String transactionId);

  /** Stores the columns that a run masks, for whichever dbw takes the history out. */
  void addMasks(List<String> entries);

  /** Returns all that {@link #addMasks} has stored. */
  List<String> masks();

  /**
   * The local history that an installation continues.
   *
   * @param lastNo its last number at that time
   */
  record Continuation(String history, long lastNo) {}

  /**
   * A table, with what shows that a column's values were computed anew: after that, the table has
   * none of its earlier files, and the column has another version.
   *
   * @param columnVersions by {@link TableDefinition.ColumnDefinition#id}
   */
  record TableVersion(
      TableDefinition definition, Set<String> files, Map<Integer, String> columnVersions) {}
}
