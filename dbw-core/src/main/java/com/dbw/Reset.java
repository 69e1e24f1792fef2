package com.dbw;

import java.util.List;
import java.util.function.LongConsumer;

/**
 * A reset that is prepared: nothing is changed yet. Unlike an {@link Undo}, it also takes back what
 * is written until it is applied. After {@link #apply}, its methods describe what was done.
 */
public interface Reset extends AutoCloseable {

  /** Returns the counts of the operations since the mark, or since the last reset to it. */
  Summary summary();

  /** Returns the sequences that it puts back. Those that have not moved are left out. */
  List<TableName> sequences();

  /** Returns what it leaves as it is, such as a sequence that an unwatched table draws from. */
  List<Notice> notices();

  /**
   * Makes {@link #apply} refuse if there is more to take back by then, or the mark has moved. That
   * suits a caller who has shown the {@link #summary} to someone.
   *
   * @return this reset
   */
  Reset onlyAsPrepared();

  /**
   * Puts the rows and sequences back, all or nothing. Writers wait meanwhile. If one has written
   * since the reset was prepared, it needs a second connection.
   *
   * @param progress takes how many of the operations are done
   * @throws UndoRefusedException if they cannot be put back exactly
   */
  void apply(LongConsumer progress);

  @Override
  void close();
}
