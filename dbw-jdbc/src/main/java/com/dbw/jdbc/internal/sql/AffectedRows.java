package com.dbw.jdbc.internal.sql;

import com.dbw.Table;
import java.util.List;
import java.util.function.Function;

/** The rows that a write touches, as far as its text tells. Column names are unquoted. */
public sealed interface AffectedRows {

  /** An INSERT with VALUES, or a TRUNCATE. No stored row needs to be read. */
  record Literal() implements AffectedRows {}

  /** Inserts the rows of a query, whose size the query tells. */
  record FromQuery(RowQuery source) implements AffectedRows {}

  /** Updates or deletes the rows of the query. */
  record Matched(RowQuery rows, List<String> assigned) implements AffectedRows {}

  /**
   * Updates the rows of the query, and inserts others.
   *
   * @param conflict the columns by which it finds a stored row; empty for the key
   * @param sources a query for the size of each query that supplies rows
   */
  record Upserted(
      Function<Table, RowQuery> rows,
      List<String> conflict,
      List<String> assigned,
      List<RowQuery> sources)
      implements AffectedRows {}

  /** The text does not tell. */
  record Unknown(String reason) implements AffectedRows {}
}
