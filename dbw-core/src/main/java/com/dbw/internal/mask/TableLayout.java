package com.dbw.internal.mask;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a table and its columns were called at one time.
 *
 * @param columnIds each column's {@link Column#id()}, which is 0 where it is not known
 */
record TableLayout(String id, TableName name, List<String> columns, List<Integer> columnIds) {
  static TableLayout of(Table table) {
    return new TableLayout(
        table.id(),
        table.watchedName(),
        table.columnNames(),
        table.columns().stream().map(Column::id).toList());
  }

  /** Returns the position here of the column with the id of another layout's column, or -1. */
  int positionById(TableLayout other, int position) {
    int columnId = other.columnIds.get(position);
    return columnId != 0 && id.equals(other.id) ? columnIds.indexOf(columnId) : -1;
  }

  /**
   * Returns the columns here that stand where another layout has a column. Columns keep their
   * order, so that is between the nearest of its neighbours that have kept their names, and no
   * later than its own name. If {@code id, a, password, z} has become {@code id, b, c, z}, both
   * {@code b} and {@code c} stand where {@code password} did.
   */
  BitSet positionsInPlaceOf(TableLayout other, int position) {
    BitSet found = new BitSet();
    int sameName = columns.indexOf(other.columns.get(position));
    int left = -1;
    for (int i = position - 1; i >= 0 && left < 0; i--) {
      left = columns.indexOf(other.columns.get(i));
      // A neighbour that has moved right was dropped and added again, and so marks no boundary.
      for (int j = i; sameName < 0 && j < left; j++) {
        found.set(j, !other.columns.contains(columns.get(j)));
      }
    }
    int right = -1;
    for (int i = position + 1; i < other.columns.size() && right < 0; i++) {
      right = columns.indexOf(other.columns.get(i));
    }
    int end = right < 0 ? columns.size() : right;
    if (sameName >= 0) {
      found.set(sameName);
      end = Math.min(end, sameName);
    }
    if (left + 1 < end && sameName != position) {
      found.set(left + 1, end);
    }
    return found;
  }

  /** Tells whether both columns are here, in this order. */
  boolean hasInOrder(String first, String second) {
    int position = columns.indexOf(first);
    return position >= 0 && columns.indexOf(second) > position;
  }

  // Written by hand: a record's generated equals and hashCode add 20 ms to the CLI's start.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableLayout that
        && id.equals(that.id)
        && name.equals(that.name)
        && columns.equals(that.columns)
        && columnIds.equals(that.columnIds);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, name, columns, columnIds);
  }
}
