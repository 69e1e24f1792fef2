package com.dbw.spi;

import com.dbw.Event;
import com.dbw.Notice;
import java.time.Duration;
import java.util.List;

/**
 * One watch's stream of changes. dbw calls {@link #enter}, attaches tables through the {@link
 * #installation}, calls {@link #begin}, and reads. After a failure it calls {@link #disconnect} and
 * starts over. One thread reads while another uses the installation.
 */
public interface ChangeStream {
  /**
   * Returns what decides which tables are streamed. To it, a table has working triggers when its
   * changes come with whole rows. {@link Installation#unregister} puts everything back.
   */
  Installation installation();

  /** Throws, with the remedy, if the server or the role does not allow a stream. */
  void check();

  /** Connects, and shows other watches that this one is alive. */
  void enter();

  /**
   * Returns once later commits will be streamed.
   *
   * @throws DatabaseException with {@code BLOCKED} if it should be called again
   */
  void begin();

  /**
   * Adds the next events to a list, numbering the operations on from the last one.
   *
   * @throws DatabaseException if the stream is lost. The events that it added are valid
   */
  AuditSource.State read(Duration wait, List<Event> events);

  /**
   * Looks at the catalog, and returns the latest schema changes, each with the time at which it was
   * found. {@link #read} gives them too. May be called from any thread.
   */
  default List<Notice> recentSchemaChanges() {
    return List.of();
  }

  /** Makes {@link #read} end after what has committed by now. May be called from any thread. */
  void endHere();

  /**
   * Disconnects, so that the server need no longer keep its log. May be called twice, and from any
   * thread.
   */
  void disconnect();
}
