package com.dbw.web.internal.page;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.TableKeys.ForeignKey;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.view.Detail;
import com.dbw.web.internal.view.Links;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The addresses to which the rows of one response lead. */
final class PageLinks implements Links {
  /** A longer key would not fit into an address. */
  private static final int LONGEST_KEY = 1000;

  private final Request request;
  private final Map<TableName, List<ForeignKey>> foreignKeys = new HashMap<>();

  PageLinks(Request request) {
    this.request = request;
  }

  @Override
  public String operation(Operation operation, Detail detail) {
    Address address = request.to("").with("no", operation.no());
    return (detail == Detail.WHOLE ? address.with("whole", 1) : address).toString();
  }

  @Override
  public @Nullable String undo(Operation operation) {
    return request.database().isStored()
        ? request.to("undo").with("no", operation.no()).toString()
        : null;
  }

  @Override
  public @Nullable String row(Row row) {
    List<String> key = List.copyOf(row.key().keySet());
    return key.isEmpty() ? null : life(row.table().watchedName(), key, row, key);
  }

  @Override
  public @Nullable String reference(Row row, int position) {
    String column = row.table().columns().get(position).name();
    return foreignKeys.computeIfAbsent(row.table().watchedName(), this::toWatchedTables).stream()
        .filter(key -> key.columns().contains(column))
        .findFirst()
        .map(key -> life(key.parent(), key.parentColumns(), row, key.columns()))
        .orElse(null);
  }

  private List<ForeignKey> toWatchedTables(TableName table) {
    return request.database().keys(table).foreignKeys().stream()
        .filter(key -> request.database().tables().contains(key.parent()))
        .toList();
  }

  /** Returns the address of a table's row whose columns have the values of another row's. */
  private @Nullable String life(
      TableName table, List<String> names, Row row, List<String> columns) {
    Address address = request.to("row").with("table", table);
    for (int i = 0; i < names.size(); i++) {
      int position = row.table().indexOf(columns.get(i));
      if (position < 0
          || names.get(i).contains("=")
          || !(row.get(position) instanceof Value.Text value)
          || value.text().length() > LONGEST_KEY) {
        return null;
      }
      address = address.and("row", names.get(i) + "=" + value.text());
    }
    return address.toString();
  }
}
