package com.dbw.spi;

import com.dbw.Table;
import com.dbw.TableName;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Undo and redo in a database's own SQL. Both are all or nothing: each step must find its row
 * exactly as expected, and leave it exactly as wanted. Both throw {@link
 * com.dbw.UndoRefusedException}, naming the row and the reason, when that cannot be.
 */
public interface Replayer {

  /**
   * Returns today's foreign keys that refer to some tables, or at least those with an action.
   * Before an undo, dbw checks with them that no cascade is left out.
   */
  List<Cascade> cascades(Collection<Table> parents);

  /**
   * Writes a script that has the same guards as {@link #apply}. A refusal comes before any text.
   * Values never act as SQL, and no control character in one is written raw.
   */
  void print(Replay replay, Consumer<String> text);

  /** Refuses what {@link #print} would refuse. */
  default void requirePrintable(Replay replay) {
    print(replay, text -> {});
  }

  /**
   * Returns a replayer that may keep what it reads of the catalog from one replay to the next. dbw
   * stops using it once the catalog may have changed.
   */
  default Replayer caching() {
    return this;
  }

  /**
   * Tells whether {@link #apply} gives its transaction the application name {@link
   * com.dbw.Writer#DBW}. If not, dbw renames a borrowed connection meanwhile, in two round trips.
   */
  default boolean setsAppName() {
    return false;
  }

  /** Returns client settings that must precede even a script's opening comment, as whole lines. */
  default String preamble() {
    return "";
  }

  /**
   * Makes the steps in one transaction.
   *
   * @param progress takes the number of steps made so far
   */
  void apply(Replay replay, LongConsumer progress);

  /**
   * A foreign key, and when it deletes or updates the child's rows.
   *
   * @param childKey empty unless the dialect tells it, and logs a cascade after its cause
   * @param onDelete whether it may act on what is logged as a delete
   * @param onUpdate whether it acts on a change of {@code parentKey}, or of any column if that is
   *     empty
   */
  record Cascade(
      TableName parent,
      List<String> parentKey,
      TableName child,
      List<String> childKey,
      boolean onDelete,
      boolean onUpdate,
      boolean childIsPartitioned) {}
}
