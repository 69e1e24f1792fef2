package com.dbw.internal.session;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.TableList;
import com.dbw.internal.source.Follower;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Which tables each source of a session shows. */
final class Scope {
  private @Nullable Predicate<Set<TableName>> shown;

  /** Shows only the tables of a list. The names decide whether case counts for an entry. */
  void narrow(TableList only, List<TableName> names) {
    shown = only.aliasMatcher(names, null);
  }

  Predicate<Table> tables(WatchedDatabase database) {
    return table -> database.covers(table) && isShown(database.aliases().namesOf(table));
  }

  Predicate<Table> tables(Follower follower) {
    return follower instanceof LogicalWatch watch
        ? table -> watch.covers(table) && isShown(watch.aliases().namesOf(table))
        : table -> follower.covers(table) && isShown(Set.of(table.watchedName()));
  }

  private boolean isShown(Set<TableName> names) {
    return shown == null || shown.test(names);
  }
}
