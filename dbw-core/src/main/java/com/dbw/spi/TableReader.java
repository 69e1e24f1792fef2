package com.dbw.spi;

import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads watched tables as they are now, with the values that their history would have. */
@FunctionalInterface
public interface TableReader {
  /**
   * Passes on all rows of a table as of one moment, by key. It makes no writer wait, and leaves out
   * the rows of tables that inherit from this one.
   *
   * @param table one of {@link AuditLog#layouts}, as it is now
   * @return for the transactions that committed during the call, whether the rows include their
   *     changes. Without it, dbw reads again if there were any
   * @throws DatabaseException also if the table has other columns by now, or a row may be hidden
   */
  Optional<Predicate<Transaction>> read(Table table, Consumer<Row> rows);

  /**
   * Like {@link #read}, but it may leave out the rows that lack some values.
   *
   * @param values canonical texts by the positions of their columns; a number may have other digits
   */
  default void readMatching(Table table, Map<Integer, String> values, Consumer<Row> rows) {
    var unused = read(table, rows);
  }
}
