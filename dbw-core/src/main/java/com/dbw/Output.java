package com.dbw;

/**
 * Where a feed sends its events. All calls come from one thread. A transaction arrives one
 * operation at a time and may be larger than memory.
 */
public interface Output {

  /** Takes the next operation. The first one, and each after an end, starts a transaction. */
  void operation(Operation operation);

  /** Ends the current transaction, which had at least one operation. */
  default void endTransaction() {}

  /** Takes a notice, between transactions or inside one. */
  default void notice(Notice notice) {}

  /** Nothing more is at hand for now: pass on what is buffered. May come inside a transaction. */
  default void flush() {}

  /** The feed has reached its end. */
  default void finish() {
    flush();
  }
}
