package com.dbw.spi;

import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Undo and redo in a database's own SQL. Both are all or nothing: each step must find its row
 * exactly as expected, and leave it exactly as wanted. Both throw {@link
 * com.dbw.UndoRefusedException}, naming the row and the reason, when that cannot be.
 */
public interface Replayer {

  /**
   * Writes a script that has the same guards as {@link #apply}. A refusal comes before any text.
   * Values never act as SQL, and no control character in one is written raw.
   */
  void print(Replay replay, Consumer<String> text);

  /**
   * Makes the steps in one transaction.
   *
   * @param progress takes the number of steps made so far
   */
  void apply(Replay replay, LongConsumer progress);
}
