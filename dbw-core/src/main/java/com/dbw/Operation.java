package com.dbw;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One changed row, or one truncated table.
 *
 * @param no its number in the database's history, from 1 and without gaps. A source without history
 *     counts from 1 in each run
 * @param at when the change was made
 * @param before the old row of an update or a delete
 * @param after the new row of an insert or an update
 * @param query the statement that the client sent, if it was asked for and is known
 * @param found whether this is an insert of a row that a new table already held when dbw began to
 *     watch it. Its transaction and time are those in which dbw read the row, and it has no writer
 *     or statement
 */
public record Operation(
    long no,
    Transaction transaction,
    Instant at,
    Kind kind,
    Table table,
    @Nullable Row before,
    @Nullable Row after,
    @Nullable String query,
    boolean found)
    implements Event {

  /** Makes an operation that was seen as it was made. */
  public Operation(
      long no,
      Transaction transaction,
      Instant at,
      Kind kind,
      Table table,
      @Nullable Row before,
      @Nullable Row after,
      @Nullable String query) {
    this(no, transaction, at, kind, table, before, after, query, false);
  }

  /** What was done. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE
  }

  /** Returns the new row, or the old one of a delete; null for a truncate. */
  public @Nullable Row row() {
    return after != null ? after : before;
  }

  /** Returns the primary key of {@link #row()}; empty for a truncate or a table without one. */
  public Map<String, Value> key() {
    Row row = row();
    return row == null ? Map.of() : row.key();
  }

  /** Tells whether this is an update that is known to have changed the column at a position. */
  public boolean isChanged(int position) {
    return before != null
        && after != null
        && !before.get(position).equals(after.get(position))
        && !isUnknown(position);
  }

  /** Tells whether the old or the new value at a position is not known. */
  public boolean isUnknown(int position) {
    return (before != null && before.get(position).isUnknown())
        || (after != null && after.get(position).isUnknown());
  }

  /** Returns the names of the columns that an update changed, in table order. */
  public List<String> changed() {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < table.columns().size(); i++) {
      if (isChanged(i)) {
        names.add(table.columns().get(i).name());
      }
    }
    return names;
  }

  /** Returns one line, such as {@code No. 42 UPDATE public.film {cost=2} -> {cost=1}}. */
  @Override
  public String toString() {
    String rows =
        (before == null ? "" : " " + before)
            + (kind == Kind.UPDATE ? " ->" : "")
            + (after == null ? "" : " " + after);
    return "No. " + no + " " + kind + " " + table.name() + rows;
  }
}
