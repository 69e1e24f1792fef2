package com.dbw.internal.source;

import com.dbw.TableName;
import com.dbw.config.TableList;
import com.dbw.internal.names.TableNames;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** The tables that a session shows, of those that its sources watch: the CLI's {@code -t}. */
public final class TableScope {
  private final TableList list;
  private volatile BiPredicate<Set<TableName>, Set<TableName>> test;

  public TableScope(TableList list) {
    this.list = list;
    this.test = list.familyMatcher(List.of(), null);
  }

  public TableList list() {
    return list;
  }

  /** Takes the tables that exist, which decide whether an entry matches exactly or in any case. */
  public void resolve(List<TableName> existing) {
    test = list.familyMatcher(existing, null);
  }

  public boolean includes(TableNames names) {
    return test.test(names.own(), names.ancestors());
  }
}
