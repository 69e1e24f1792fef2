package com.dbw.render.snapshot;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableKeys;
import com.dbw.TableKeys.ForeignKey;
import com.dbw.TableName;
import com.dbw.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the generated keys and random UUIDs in one database's changes, and their symbols. */
final class StableNames {
  /** Versions 1, 4, 6 and 7. The others are computed from a name, or written by hand. */
  static final Pattern RANDOM_UUID =
      Pattern.compile(
          "(?i)(?<!\\p{XDigit})\\p{XDigit}{8}-\\p{XDigit}{4}-[1467]\\p{XDigit}{3}-[89ab]\\p{XDigit}{3}"
              + "-\\p{XDigit}{12}(?!\\p{XDigit})");

  private static final Pattern ULID_OR_CUID =
      Pattern.compile("[0-7][0-9A-HJKMNP-TV-Z]{25}|c(?=.*\\d)[0-9a-z]{24}");
  private static final Pattern ID_NAME = Pattern.compile("(?i:(.*_)?id)|.*[a-z]I[dD]");

  /** A column of a table. */
  record Place(TableName table, String column) {}

  private record Cell(Place place, Value value) {}

  /** A row that was inserted, and the operation's number. */
  private record NewRow(@Nullable Symbol symbol, long no) {}

  private final Function<TableName, TableKeys> catalog;
  private final Map<TableName, TableKeys> keys = new HashMap<>();
  private final Map<Place, List<Place>> parents = new HashMap<>();

  /** The generated keys of new rows, and their UUIDs. */
  private final Map<Cell, NewRow> inserted = new HashMap<>();

  private final Map<Cell, NewRow> insertedInSetUp = new HashMap<>();
  private final Set<List<?>> newRowKeys = new HashSet<>();
  private final IdentityHashMap<Operation, Symbol> rowNames = new IdentityHashMap<>();
  private final Map<String, Symbol> uuids = new HashMap<>();

  /** They are older than the run. A name would hide which of the old rows is meant. */
  private final Set<String> oldUuids = new HashSet<>();

  StableNames(
      Function<TableName, TableKeys> catalog, List<Operation> setUp, List<Operation> changes) {
    this.catalog = catalog;
    Map<TableName, Integer> counts = new HashMap<>();
    for (Operation insert : setUp) {
      Symbol symbol = add(insert, "#setup", insertedInSetUp);
      if (symbol != null) {
        symbol.number = counts.merge(insert.table().watchedName(), 1, Integer::sum);
      }
    }
    for (Operation change : changes) {
      Symbol symbol = change.kind() == Operation.Kind.INSERT ? add(change, "#", inserted) : null;
      if (symbol != null) {
        rowNames.put(change, symbol);
      }
    }
    changes.forEach(this::findOldUuids);
  }

  /** Returns the name of the row that an operation inserts, if that has a generated key. */
  @Nullable Symbol ofRow(Operation operation) {
    return rowNames.get(operation);
  }

  /**
   * Returns the name of the new row whose generated key a column holds or refers to.
   *
   * @param before rows that were inserted from this number on cannot be meant
   */
  @Nullable Symbol ofKey(Place place, Value value, long before) {
    NewRow row = find(place, value, before);
    return row == null ? null : row.symbol;
  }

  /** Returns the name of a random UUID, unless it is older than the run. */
  @Nullable Symbol ofUuid(String uuid) {
    String spelled = uuid.toLowerCase(Locale.ROOT);
    return oldUuids.contains(spelled)
        ? null
        : uuids.computeIfAbsent(spelled, any -> new Symbol("uuid#", false));
  }

  /** Tells whether a row was inserted during the run or its set-up. */
  boolean isNew(Row row) {
    return newRowKeys.contains(identity(row));
  }

  /** Returns the columns that a column refers to. */
  List<Place> parentsOf(Place place) {
    return parents.computeIfAbsent(
        place,
        any -> {
          List<Place> found = new ArrayList<>();
          for (ForeignKey key : keysOf(place.table).foreignKeys()) {
            int at = key.columns().indexOf(place.column);
            if (at >= 0) {
              found.add(new Place(key.parent(), key.parentColumns().get(at)));
            }
          }
          return found;
        });
  }

  static Place place(Table table, int position) {
    return new Place(table.watchedName(), table.columns().get(position).name());
  }

  private @Nullable NewRow find(Place place, Value value, long before) {
    // Several steps, as where photo refers to profile, whose key refers to account.
    List<Place> places = new ArrayList<>(List.of(place));
    for (int i = 0; i < places.size(); i++) {
      Cell cell = new Cell(places.get(i), value);
      NewRow row = inserted.get(cell);
      row = row != null && row.no < before ? row : insertedInSetUp.get(cell);
      if (row != null) {
        return row;
      }
      parentsOf(cell.place).stream().filter(next -> !places.contains(next)).forEach(places::add);
    }
    return null;
  }

  /** Notes an inserted row, and returns its name if it has a generated key. */
  private @Nullable Symbol add(Operation insert, String separator, Map<Cell, NewRow> cells) {
    Table table = insert.table();
    Row row = Objects.requireNonNull(insert.after());
    Symbol symbol = null;
    newRowKeys.add(identity(row));
    for (int i = 0; i < row.values().size(); i++) {
      Place place = place(table, i);
      if (!(row.get(i) instanceof Value.Text value) || !parentsOf(place).isEmpty()) {
        continue;
      }
      boolean isUuid = isUuid(value);
      if (isGenerated(table, i, value.text()) || (isUuid && table.key().equals(List.of(i)))) {
        symbol =
            symbol != null
                ? symbol
                : new Symbol(Spelling.table(table.watchedName()) + separator, true);
        cells.put(new Cell(place, value), new NewRow(symbol, insert.no()));
        if (isUuid) {
          uuids.put(value.text().toLowerCase(Locale.ROOT), symbol);
        }
      } else if (isUuid) {
        cells.put(new Cell(place, value), new NewRow(null, insert.no()));
      }
    }
    return symbol;
  }

  private boolean isGenerated(Table table, int position, String value) {
    Column column = table.columns().get(position);
    TableKeys ofTable = keysOf(table.watchedName());
    if (ofTable.generated().contains(column.name())) {
      return true;
    } else if (!table.key().equals(List.of(position))) {
      return false;
    }
    // Hibernate draws ids from a sequence that the catalog does not tie to their column.
    return column.kind() == Column.Kind.NUMBER
        ? ofTable.hasFreeSequence() && ID_NAME.matcher(column.name()).matches()
        : ULID_OR_CUID.matcher(value).matches();
  }

  /** Those in a row that was there before the run, and those that refer to such a row. */
  private void findOldUuids(Operation change) {
    for (Row row : new Row[] {change.before(), change.after()}) {
      boolean isOld = row != null && row.equals(change.before()) && !isNew(row);
      for (int i = 0; row != null && i < row.values().size(); i++) {
        if (row.get(i) instanceof Value.Text value && value.text().length() >= 36) {
          Place place = place(row.table(), i);
          if (isOld
              || (!parentsOf(place).isEmpty() && find(place, value, Long.MAX_VALUE) == null)) {
            RANDOM_UUID
                .matcher(value.text().toLowerCase(Locale.ROOT))
                .results()
                .filter(uuid -> !uuids.containsKey(uuid.group()))
                .forEach(uuid -> oldUuids.add(uuid.group()));
          }
        }
      }
    }
  }

  private TableKeys keysOf(TableName table) {
    return keys.computeIfAbsent(table, catalog);
  }

  private static boolean isUuid(Value.Text value) {
    return value.text().length() == 36 && RANDOM_UUID.matcher(value.text()).matches();
  }

  private static List<?> identity(Row row) {
    List<Integer> key = row.table().key();
    return List.of(
        row.table().watchedName(),
        key.isEmpty() ? row.values() : key.stream().map(row::get).toList());
  }
}
