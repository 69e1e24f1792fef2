package com.dbw.internal.source.trigger;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline.RowVisitor;
import com.dbw.Transaction;
import com.dbw.UsageException;
import com.dbw.Value;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.text.Names;
import com.dbw.internal.text.Words;
import com.dbw.spi.TableReader;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;

/** The table that a user has named, with a filter for its rows. */
final class WatchedTable {
  private final SharedHistory history;
  private final Table table;
  private final Filter values;

  WatchedTable(SharedHistory history, String name, Filter values) {
    this.history = history;
    this.table = find(name);
    this.values = values;
    values.row().keySet().forEach(this::requireColumn);
  }

  private Table find(String name) {
    // This throws where there is no history.
    var unused = history.open(Selection.all(), View::unfiltered, any -> true);
    history.reader().formerNames(); // a gap has the name that its table had then
    EventFilter shown = history.filter(View::unfiltered);
    List<Table> tables =
        StoredTimeline.watchedTables(history).stream().filter(shown::showsTable).toList();
    List<TableName> names = tables.stream().map(Table::name).toList();
    TableList list = TableList.of(List.of(name), "Among the watched tables");
    list.check(names, null);
    List<TableName> found = names.stream().filter(list.matcher(names, null)).toList();
    if (found.size() != 1) {
      throw new UsageException(
          "'%s' must name one watched table, and means %s."
              .formatted(name, found.isEmpty() ? "none" : Words.abridged(found)));
    }
    return tables.get(names.indexOf(found.get(0)));
  }

  /** No rows would pass for "there was no such row". */
  private void requireColumn(String name) {
    int position = Filter.columnOrRootOf(table, name);
    if (position < 0) {
      throw new UsageException(
          "%s has no column '%s'.%s"
              .formatted(table.name(), name, Names.suggestion(name, table.columnNames())));
    } else if (history.reader().columnRules().masked(table).get(position)) {
      throw new UsageException(
          "'%s' is masked, so no row matches by it. Filter by another column.".formatted(name));
    }
  }

  Table table() {
    return table;
  }

  TableReader reader() {
    return history
        .log()
        .tableReader()
        .orElseThrow(
            () ->
                new UsageException(
                    "This kind of database (%s) cannot show a table as it was. --row shows a row's changes."
                        .formatted(history.database().type())));
  }

  /** Returns the filter that tests whole rows. */
  EventFilter wanted() {
    return history.filter(view -> view.withFilter(values).whole());
  }

  /** Returns the filter that masks and ignores. */
  EventFilter columns() {
    return history.filter(view -> view.unfiltered().withUnchanged());
  }

  /** Passes on the wanted rows as they are now, and returns the table as it is shown. */
  Table visit(RowVisitor visitor) {
    EventFilter wanted = wanted();
    EventFilter columns = columns();
    Transaction reading =
        new Transaction(history.database(), "", Instant.EPOCH, null, null, null, null, null);
    try {
      reader()
          .readMatching(
              table,
              plainValues(),
              row -> {
                Operation insert = insert(reading, row);
                if (wanted.apply(insert) != null) {
                  Row shown =
                      Objects.requireNonNull(Objects.requireNonNull(columns.apply(insert)).after());
                  if (!visitor.visit(shown, shown)) {
                    throw new CancellationException();
                  }
                }
              });
    } catch (CancellationException enough) {
      // A reader has no other way to stop.
    }
    Row nulls = new Row(table, Collections.nCopies(table.columns().size(), Value.Absent.NULL));
    return Objects.requireNonNull(columns.apply(insert(reading, nulls))).table();
  }

  /** Filters take operations, so a row passes as an insert. */
  private Operation insert(Transaction reading, Row row) {
    return new Operation(0, reading, reading.at(), Operation.Kind.INSERT, table, null, row, null);
  }

  /** Leaves out the conditions with a second meaning: NULL, a text in quotes, and a JSON path. */
  private Map<Integer, String> plainValues() {
    Map<Integer, String> plain = new HashMap<>();
    values
        .row()
        .forEach(
            (name, typed) -> {
              int position = Filter.columnOf(table, name);
              if (position >= 0 && !typed.equalsIgnoreCase("null") && !typed.startsWith("'")) {
                plain.put(position, typed);
              }
            });
    return plain;
  }
}
