package com.dbw.internal.source;

import com.dbw.Database;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.feed.View;
import com.dbw.spi.AuditSource;
import java.util.List;
import java.util.Optional;

/** A watch that keeps no history: it follows a database from its start to its end. */
public interface Follower extends AutoCloseable {
  Database database();

  View view();

  /**
   * Returns what to do instead when a command needs something that only triggers give, or nothing
   * if triggers on the same database give it.
   */
  Optional<String> remedy();

  /** Tells whether it reports each change of a row, or only their net effect. */
  default boolean seesEveryChange() {
    return true;
  }

  /** Checks what is to be watched, changes nothing, and returns the names that a list may use. */
  List<TableName> inspect();

  /** Tells whether a table's operations belong to this watch. */
  boolean covers(Table table);

  /**
   * After {@link #inspect}: returns once changes are seen.
   *
   * @param waitForAll whether a table that another session holds is waited for, or left for later
   */
  void start(boolean waitForAll);

  /** Returns the changes since the start. Without a start, it starts when the database is up. */
  AuditSource source();

  /** Makes the source end after what has committed by now. May be called from any thread. */
  void endHere();

  /** Says what is watched, as the words after "Watching". */
  String subject();

  /** Ends the watch, and leaves the database as it was. */
  @Override
  void close();
}
