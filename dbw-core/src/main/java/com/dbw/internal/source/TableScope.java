package com.dbw.internal.source;

import com.dbw.TableName;
import com.dbw.config.TableList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The tables that a session shows, of those that its sources watch: the CLI's {@code -t}. */
public final class TableScope {
  private final TableList list;
  private volatile Predicate<Set<TableName>> test;

  public TableScope(TableList list) {
    this.list = list;
    this.test = list.aliasMatcher(List.of(), null);
  }

  public TableList list() {
    return list;
  }

  /** Takes the tables that exist, which decide whether an entry matches exactly or in any case. */
  public void resolve(List<TableName> existing) {
    test = list.aliasMatcher(existing, null);
  }

  /** Tells whether a table is shown, given all the names that stand for it. */
  public boolean includes(Set<TableName> names) {
    return test.test(names);
  }
}
