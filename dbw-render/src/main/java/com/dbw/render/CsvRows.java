package com.dbw.render;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import java.io.OutputStream;
import java.util.regex.Pattern;

/** CSV as PostgreSQL writes it: NULL is an empty field, and an empty text is in quotes. */
final class CsvRows implements RowsFormat {
  /**
   * The start of a formula, also in the full-width signs that some locales accept. Apostrophes may
   * precede it, so that a reader can tell an added one from the text's own.
   */
  private static final Pattern FORMULA =
      Pattern.compile("'*+[\\t\\r\\n]|['\\s]*+[-=+@\\uFF0B\\uFF0D\\uFF1D\\uFF20]");

  /** Some spreadsheets also split at semicolons and tabs. COPY ends at a backslash and a dot. */
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\\t\\r\\n]|^\\\\\\.$|^$");

  private final LineBuffer lines;
  private final boolean forTerminal;
  private boolean hasHeader;

  CsvRows(OutputStream stream, boolean forTerminal) {
    this.lines = new LineBuffer(stream);
    this.forTerminal = forTerminal;
  }

  @Override
  public void row(Row row) {
    header(row.table());
    for (int i = 0; i < row.values().size(); i++) {
      Value value = row.get(i);
      lines.text.append(i > 0 ? "," : "");
      if (value instanceof Value.Absent absent) {
        lines.text.append(
            absent.isNull() ? "" : absent.isMasked() ? "***" : Literal.marker(absent));
      } else if (row.table().columns().get(i).kind() == Column.Kind.NUMBER) {
        lines.text.append(value.asString());
      } else {
        text(value.asString());
      }
    }
    lines.endLine();
  }

  @Override
  public void finish(Table table) {
    header(table);
    lines.flush();
  }

  private void header(Table table) {
    if (!hasHeader) {
      for (int i = 0; i < table.columns().size(); i++) {
        lines.text.append(i > 0 ? "," : "");
        text(table.columns().get(i).name());
      }
      lines.endLine();
      hasHeader = true;
    }
  }

  private void text(String value) {
    String text = FORMULA.matcher(value).lookingAt() ? "'" + value : value;
    text = forTerminal ? TerminalText.escape(text) : text;
    text = NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
    lines.text.append(text);
  }
}
