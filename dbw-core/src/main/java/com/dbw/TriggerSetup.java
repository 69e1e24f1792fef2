package com.dbw;

import com.dbw.spi.AuditLog.Range;
import java.util.List;
import java.util.Optional;

/** The triggers and other objects that dbw has in one database. They outlast a {@link Session}. */
public interface TriggerSetup {

  /** Returns the database that has them. */
  Database database();

  /** Names the user, server and database, without a password. */
  String place();

  /** Once the session is planned: tells whether dbw's objects are in the database. */
  boolean isInstalled();

  /** Once the session is planned: tells whether there is a history, in the database or local. */
  boolean hasHistory();

  /**
   * Once the session is planned: tells whether its triggers go again at its end because it has a
   * {@link Session.Builder#localHistory}. They do not if the same user has kept them before.
   */
  boolean isTemporary();

  /** Tells whether dbw can take the history along, and so leave nothing in this database. */
  boolean canLeave();

  /** Tells whether only a former database of this address has a local history. */
  boolean wasReplaced();

  /** Returns the numbers of the local history, if it has any. */
  Optional<Range> savedLocally();

  /** Tells whether this session may have created triggers, even by a start that failed. */
  boolean wasTouched();

  /** Tells whether the dialect advises to leave triggers in place between runs. */
  boolean isKeptByDefault();

  /** Tells whether another dbw is connected, which would install itself again after a purge. */
  boolean isInUseElsewhere();

  /** Reports what is watched and stored, by anyone and any kind of capture. Changes nothing. */
  Status status();

  /**
   * Returns the tables of the session that it cannot watch, though its role may change their rows.
   * An undo of "all that this program did" would miss those changes.
   */
  List<Status.TableStatus> skippedButWritable();

  /**
   * Removes the triggers that no other watch needs, and returns the number of their tables. The
   * history stays.
   */
  int remove();

  /**
   * Removes everything that dbw created, for every watch, and puts back what it has altered.
   * Deletes the session's local history too.
   */
  void purge();
}
