package com.dbw.postgres.internal.wal.catalog;

import com.dbw.postgres.internal.wal.log.UndecodableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A row of a system catalog. Saved dictionaries depend on its components' names.
 *
 * @param writer its xmin
 * @param values the text of each of {@link SystemCatalog#columns}; empty for NULL
 */
public record CatalogRow(SystemCatalog table, int writer, List<String> values) {
  /** Stands for a value that could not be read. */
  static final String UNREAD = "?";

  /** Starts a value that is given as its bytes, in hex. No saved dictionary has one. */
  static final String UNDECODED = "#";

  private static final Map<SystemCatalog, List<String>> COLUMNS =
      Stream.of(SystemCatalog.values())
          .collect(Collectors.toUnmodifiableMap(table -> table, SystemCatalog::columns));

  public CatalogRow {
    values = List.copyOf(values);
    UndecodableException.unless(values.size() == columns(table).size());
  }

  static List<String> columns(SystemCatalog table) {
    return Objects.requireNonNull(COLUMNS.get(table));
  }

  /** Returns the OID of the object that the row is about. */
  long id() {
    return Long.parseLong(values.get(0));
  }

  long key() {
    return table.key(id(), table == SystemCatalog.PG_ATTRIBUTE ? (int) number("attnum") : 0);
  }

  String text(String column) {
    return values.get(columns(table).indexOf(column));
  }

  long number(String column) {
    return Long.parseLong(text(column));
  }

  CatalogRow with(String column, String value) {
    List<String> changed = new ArrayList<>(values);
    changed.set(columns(table).indexOf(column), value);
    return new CatalogRow(table, writer, changed);
  }

  boolean is(String column) {
    return text(column).equals("t");
  }
}
