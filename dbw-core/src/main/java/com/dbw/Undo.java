package com.dbw;

import com.dbw.spi.AuditLog.Range;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * An undo that is prepared: its operations have been read, and nothing is changed yet. Whatever is
 * written meanwhile, it takes back these operations or refuses.
 */
public interface Undo extends AutoCloseable {

  /** Returns the counts of its operations. */
  Summary summary();

  /**
   * Returns the numbers of its first and last operation, unless it has none. With the same filters,
   * {@link Selection.Numbers} of these selects the same operations.
   */
  Optional<Range> numbers();

  /** Tells whether its operations are those of an earlier undo, whose change it makes again. */
  boolean isRedo();

  /** Returns who made the changes, in order of their first. */
  Set<Writer> writers();

  /** Returns what the sources said while it was read. None is a gap, or the undo would refuse. */
  List<Notice> notices();

  /**
   * Lets it cross schema changes: it takes the rows back, and leaves the schema as it is. It still
   * refuses the rows of a table that has since been converted, reshaped or made anew.
   *
   * @return this undo
   */
  Undo rowsOnly();

  /**
   * Refuses if a schema change is in the way, as each of the methods below does first.
   *
   * @throws UndoRefusedException which names the change
   */
  void checkSchema();

  /**
   * Returns some lines that say what it would do. They show no masked value.
   *
   * @throws UndoRefusedException if the history alone shows that it cannot be exact
   */
  List<String> outline();

  /**
   * Writes a script with the same guards as {@link #apply}.
   *
   * @throws UndoRefusedException before any text, also if the script would show a masked value
   */
  void printScript(OutputStream out);

  /**
   * Takes the operations back, all or nothing.
   *
   * @param progress takes how many of them are done
   * @throws UndoRefusedException if the rows cannot be put back exactly
   */
  void apply(LongConsumer progress);

  @Override
  void close();
}
