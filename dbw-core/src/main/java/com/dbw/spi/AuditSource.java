package com.dbw.spi;

import com.dbw.Event;
import java.time.Duration;
import java.util.List;

/**
 * A stream of committed transactions, in an order that respects each row's history. The operations
 * of a transaction follow each other and have equal {@link com.dbw.Transaction}s.
 */
public interface AuditSource {

  /**
   * Returns the next events, a few megabytes at most. With nothing at hand, it waits about as long
   * as asked. One thread calls it; an interrupt means that the feed has stopped.
   */
  Batch poll(Duration wait);

  /** Says that a batch has reached the output. Called in order, from another thread. */
  default void shown(Batch batch) {}

  /**
   * Some events.
   *
   * @param position the source's own note of how far this batch reaches
   */
  record Batch(List<Event> events, State state, long position) {}

  /** What follows a batch. */
  enum State {
    /** More of its last transaction. */
    MID_TRANSACTION,
    /** More transactions, at once. */
    MORE,
    /** Nothing until the database changes, or can be reached again. */
    WAITING,
    /** Nothing. */
    ENDED
  }
}
