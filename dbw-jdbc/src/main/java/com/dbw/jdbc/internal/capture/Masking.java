package com.dbw.jdbc.internal.capture;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.mask.Columns;
import com.dbw.internal.mask.Columns.NearMiss;
import com.dbw.internal.pipeline.EventFilter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies the watcher's view. The proxy cannot refuse a misspelt mask, since it meets tables only
 * as the application writes to them. So it hides the column that was likely meant, and says so.
 */
final class Masking {
  private final WatchedTables scope;
  private final Set<Table> checked = new HashSet<>();
  private View view;
  private EventFilter lens;

  Masking(View view, WatchedTables scope) {
    this.scope = scope;
    this.view = view.following(new Aliases());
    this.lens = lens(this.view, scope);
  }

  private static EventFilter lens(View view, WatchedTables scope) {
    return new EventFilter(view, table -> scope.mayWatch(table.name()));
  }

  List<Event> apply(List<Event> events) {
    List<Event> told = new ArrayList<>();
    for (Event event : events) {
      if (!view.mask().isEmpty()
          && event instanceof Operation first
          && checked.add(first.table())) {
        hideNearMisses(first, told);
      }
    }
    told.addAll(events);
    return lens.apply(told);
  }

  private void hideNearMisses(Operation first, List<Event> told) {
    Table table = first.table();
    for (NearMiss miss :
        new Columns(Map.of(table.name(), table.columnNames())).nearMisses(view.mask())) {
      String mask = miss.mask();
      String column = miss.column();
      String meant = mask.substring(0, mask.lastIndexOf('.') + 1) + column;
      if (ColumnList.matcher(meant).test(table.name(), column)) { // else it is for another table
        view = view.and(ColumnList.NONE, new ColumnList(List.of(table.name() + "." + column)));
        lens = lens(view, scope);
        String message =
            "The mask '%s' nearly names %s.%s, so that is hidden too. If it is not meant, write '%s*'."
                .formatted(mask, table.name(), column, mask);
        told.add(
            Notice.now(first.transaction().database(), Notice.Kind.STATUS, table.name(), message));
      }
    }
  }
}
