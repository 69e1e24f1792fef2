package com.dbw.internal.mask;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A {@link LayoutHistory}, as the sources address it. Thread-safe. */
public final class Aliases {
  private final LayoutHistory history = new LayoutHistory();

  /** What a table and its columns were called at one time. */
  public record Naming(String id, TableName name, List<String> columns, @Nullable Table table) {
    public Naming(String id, TableName name, List<String> columns) {
      this(id, name, columns, null);
    }

    public static Naming of(Table table) {
      return new Naming(table.id(), table.watchedName(), table.columnNames(), table);
    }
  }

  public LayoutHistory history() {
    return history;
  }

  public void note(Naming naming) {
    if (naming.table != null) {
      history.add(naming.table);
    } else {
      history.add(naming.id, naming.name, naming.columns);
    }
  }

  public void noteKin(Map<TableName, List<TableName>> more) {
    history.addRelated(more);
  }

  public Set<TableName> namesOf(Table table) {
    return history.tableNames().namesOf(table);
  }

  public Set<TableName> namesOf(TableName name) {
    return history.tableNames().namesOf(name);
  }

  public Set<String> idsOf(TableName name) {
    return history.tableNames().idsOf(name);
  }

  public Columns columns(Predicate<String> wanted) {
    return history.columns(wanted);
  }

  public ColumnList widen(ColumnList list) {
    return ColumnRules.underAllNames(list, history);
  }
}
