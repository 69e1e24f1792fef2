package com.dbw;

/**
 * The events of a {@link Session}'s sources, filtered, masked and merged by time. Each source keeps
 * its own order, and transactions stay whole. A feed runs once.
 */
public interface Feed {

  /**
   * Sends the events to an output, on the calling thread, until every source has ended or until
   * {@link #stop} or an interrupt. If one source fails, the others go on, and its exception is
   * thrown at the end.
   */
  void run(Output output);

  /** Makes {@link #run} return soon. May be called from any thread. */
  void stop();

  /**
   * Waits until the feed makes no more calls to a database. {@link #run} does not wait for one that
   * is under way when the feed is stopped.
   */
  void awaitIdle() throws InterruptedException;
}
