package com.dbw.spi;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * An undo or a redo, as steps in the order in which they are to be made. No value that they need is
 * unknown, and only a redo has truncates.
 *
 * @param steps may be read more than once, and may be larger than memory
 * @param netSteps the same with one step for each row, from its first state to its last, which may
 *     be equal. No constraint need hold between them, but each truncate keeps its place. The list
 *     is worked out on first use, and may be larger than memory
 * @param tables each shape of a table that the steps have
 * @param firstTransaction the id of the transaction that made the earliest of the changes
 * @param masked the columns whose values no message may show
 */
public record Replay(
    boolean isUndo,
    Iterable<Step> steps,
    long size,
    List<Step> netSteps,
    List<Table> tables,
    String firstTransaction,
    BiPredicate<TableName, String> masked,
    UndoContext context) {
  private static final int LONGEST_SHOWN = 40;
  private static final int SHOWN_WITHOUT_KEY = 3;

  /** Returns these steps with another context. */
  public Replay with(UndoContext other) {
    return new Replay(isUndo, steps, size, netSteps, tables, firstTransaction, masked, other);
  }

  /** Names a step's row in a message, such as {@code No. 42, public.film film_id=1}. */
  public String describe(Step step) {
    Table table = step.table();
    StringJoiner words = new StringJoiner(" ").add("No. " + step.no() + ", " + table.name());
    Row row = step.from() != null ? step.from() : step.to();
    int count = table.key().isEmpty() ? SHOWN_WITHOUT_KEY : table.key().size();
    for (int i = 0; row != null && i < Math.min(count, table.columns().size()); i++) {
      int position = table.key().isEmpty() ? i : table.key().get(i);
      String column = table.columns().get(position).name();
      words.add(
          column + "=" + (masked.test(table.name(), column) ? "***" : cut(row.get(position))));
    }
    return words.toString();
  }

  private static String cut(Value value) {
    String text = value.toString();
    return text.length() <= 2 * LONGEST_SHOWN
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_SHOWN)) + "...";
  }

  /**
   * Turns one row into another.
   *
   * @param no the number of the operation that it undoes or redoes
   * @param from null if the row is to be inserted
   * @param to null if it is to be deleted
   */
  public record Step(long no, Table table, @Nullable Row from, @Nullable Row to) {

    /** Returns the statement that the step needs. */
    public Operation.Kind kind() {
      if (from == null) {
        return to == null ? Operation.Kind.TRUNCATE : Operation.Kind.INSERT;
      }
      return to == null ? Operation.Kind.DELETE : Operation.Kind.UPDATE;
    }

    /** Tells whether this is an update that changes the column at a position. */
    public boolean changes(int position) {
      return from != null && to != null && !from.get(position).equals(to.get(position));
    }

    /** Tells whether the value at a position is not known, and need not be. */
    public boolean canDoWithout(int position) {
      return (from != null || to != null)
          && (from == null || from.get(position) == Value.Absent.UNNEEDED)
          && (to == null || to.get(position) == Value.Absent.UNNEEDED);
    }

    /** Returns the step that takes this one back. */
    public Step reversed() {
      return new Step(no, table, to, from);
    }
  }
}
