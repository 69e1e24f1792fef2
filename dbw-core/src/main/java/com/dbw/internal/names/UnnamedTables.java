package com.dbw.internal.names;

import com.dbw.TableName;
import com.dbw.config.TableList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables of extensions and tools that a list leaves alone, since it does not name them.
 */
public final class UnnamedTables {
  private UnnamedTables() {}

  /**
   * Returns those of the tools' tables. A name that fits a table of the application too, such as
   * {@code job}, means only that one.
   *
   * @param schema that of the list's unqualified names; null for any
   */
  public static Set<TableName> of(
      Set<TableName> tools, TableList list, List<TableName> existing, @Nullable String schema) {
    Set<TableName> unnamed = new HashSet<>(tools);
    for (TableList.Entry entry : tools.isEmpty() ? List.<TableList.Entry>of() : list.named()) {
      List<TableName> meant = existing.stream().filter(entry.matcher(existing, schema)).toList();
      if (tools.containsAll(meant)) {
        meant.forEach(unnamed::remove);
      }
    }
    return unnamed;
  }
}
