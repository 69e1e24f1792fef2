package com.dbw.spi;

import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * A replayer that can also reset: make a replay that has an {@link UndoContext#reset} and a {@link
 * UndoContext#checkpoint}, with no other writer in between. Both methods return false, having
 * changed nothing, if another session got in their way and a new attempt may succeed.
 */
public interface Resetter extends Replayer {

  /** Locks the tables, and makes the replay unless anything was written since it was read. */
  boolean reset(Replay replay, LongConsumer progress);

  /**
   * Locks the tables first, and then has the replay read.
   *
   * @param second holds the locks and writes, so that this replayer's own link is free for reading
   * @param expected says what to lock
   */
  boolean resetUnderLock(
      Link second, UndoContext expected, Supplier<Replay> replay, LongConsumer progress);
}
