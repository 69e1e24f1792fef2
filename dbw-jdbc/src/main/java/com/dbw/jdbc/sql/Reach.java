package com.dbw.jdbc.sql;

import com.dbw.Table;
import java.util.List;
import java.util.function.Function;

/** The rows that a write touches, as far as its text tells. Column names are unquoted. */
public sealed interface Reach {

  /** No stored row is read: the text spells out the new rows, or the table is truncated. */
  record Spelled() implements Reach {}

  /** Inserts the rows of a query, whose size the lookup tells. */
  record Selected(Lookup source) implements Reach {}

  /** Updates or deletes the rows of the lookup. */
  record Matched(Lookup rows, List<String> assigned) implements Reach {}

  /**
   * Updates the rows of the lookup, and inserts others.
   *
   * @param conflict the columns by which it finds a stored row; empty for the key
   * @param sources a lookup for the size of each query that supplies rows
   */
  record Upserted(
      Function<Table, Lookup> rows,
      List<String> conflict,
      List<String> assigned,
      List<Lookup> sources)
      implements Reach {}

  /** The text does not tell. */
  record Unknown(String reason) implements Reach {}
}
