package com.dbw.render;

import com.dbw.Row;
import com.dbw.Table;
import java.io.OutputStream;

/** Writes any number of rows of one table. */
public interface RowsFormat {
  /** Returns the format for people: a table, or a list of whole values if there is one row. */
  static RowsFormat text(OutputStream stream, Style style) {
    return new TextRows(stream, style);
  }

  /** Returns one JSON object for each row. */
  static RowsFormat json(OutputStream stream) {
    return new JsonRows(stream);
  }

  /**
   * Returns CSV with a header. A text that a spreadsheet would take for a formula gets an
   * apostrophe before it.
   *
   * @param forTerminal whether control characters are written as escapes
   */
  static RowsFormat csv(OutputStream stream, boolean forTerminal) {
    return new CsvRows(stream, forTerminal);
  }

  /** Takes the next row. */
  void row(Row row);

  /** Ends the output. The table gives the header if there was no row. */
  void finish(Table table);
}
