package com.dbw.render;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import org.jspecify.annotations.Nullable;

/** The names of a table and its columns, safe for a terminal. */
public final class Labels {
  final String table;
  final Cell[] columns;

  /** Works out the names, cutting those of columns that are wider than some cells. */
  Labels(Table source, int width) {
    table = of(source.name());
    columns = new Cell[source.columns().size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = Cell.label(source.columns().get(i).name(), width);
    }
  }

  /** Leaves out the schema that people leave out themselves. */
  public static String of(TableName name) {
    return TerminalText.escape("public".equals(name.schema()) ? name.name() : name.toString());
  }

  /** Returns a schema change's message, with its table spelled as in a header. */
  public static String of(Notice change) {
    TableName table = change.table();
    String message = change.message();
    return table != null && message.startsWith(table + ":")
        ? of(table) + TerminalText.escape(message.substring(table.toString().length()))
        : TerminalText.escape(message);
  }

  static String kindOf(Operation operation) {
    return operation.found() ? "INSERT (found)" : operation.kind().name();
  }

  static String of(Database database) {
    return TerminalText.escape(database.name() + " (" + database.type() + ")");
  }

  /** Returns one more part of a header, or nothing if the fact is missing. */
  static String fact(String caption, @Nullable String fact) {
    return fact == null || fact.isEmpty()
        ? ""
        : Page.SEPARATOR + caption + TerminalText.escape(fact);
  }
}
