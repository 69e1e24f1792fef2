package com.dbw.jdbc.internal.sql;

import com.dbw.Table;
import com.dbw.internal.text.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Names in SQL. */
public final class Identifiers {
  private Identifiers() {}

  /** Returns an identifier without quotes; one that had none, in lower case. */
  static String unquote(String name) {
    return name.startsWith("\"") || name.startsWith("`")
        ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
        : SqlParser.restore(name).toLowerCase(Locale.ROOT);
  }

  /**
   * Returns where a table has some columns.
   *
   * @throws CannotCaptureException if a name fits none, or several
   */
  public static List<Integer> positions(List<String> names, Table table) {
    List<Integer> positions = new ArrayList<>();
    for (String name : names) {
      List<String> found = Names.matching(name, table.columnNames());
      CannotCaptureException.unless(found.size() == 1, "the table has no column " + name);
      positions.add(table.indexOf(found.get(0)));
    }
    return positions;
  }
}
