package com.dbw.internal.mask;

import com.dbw.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** A {@link LayoutHistory}, as the sources address it. Thread-safe. */
public final class Aliases {
  private final LayoutHistory history = new LayoutHistory();

  /** What a table and its columns were called at one time. */
  public record Naming(String id, TableName name, List<String> columns) {}

  public LayoutHistory history() {
    return history;
  }

  public void note(Naming naming) {
    history.add(naming.id, naming.name, naming.columns);
  }

  public void noteKin(Map<TableName, List<TableName>> more) {
    history.addRelated(more);
  }

  public Set<String> idsOf(TableName name) {
    return history.tableNames().idsOf(name);
  }

  public Columns columns(Predicate<String> wanted) {
    return history.columns(wanted);
  }
}
