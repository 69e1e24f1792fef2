package com.dbw.postgres.internal.trigger;

import static java.util.Objects.requireNonNull;

import com.dbw.Database;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.TableDefinition.Part;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One row of dbw_schema_change: a table's items at two of dbw's looks, as definitions.sql describes
 * them. Several migrations may have run in between, so it gives one change for each place among the
 * operations at which an item was altered.
 */
final class StoredDefinitions {
  private static final String TABLE = "t";

  private final long id;
  private final Place unknown;
  private final Map<String, Item> before = new HashMap<>();
  private final Map<String, Item> after = new HashMap<>();
  private final Map<String, Place> places = new HashMap<>();
  private final Set<String> converted = new HashSet<>();
  private String oldRel = "";
  private String newRel = "";

  /** A table, column, constraint or index. A dropped column has an empty name. */
  private record Item(
      String name, String text, String flag, String extra, String typeId, String xmin) {

    /** Returns it as it would be spelled now, were a type or a column that it names renamed. */
    Item spelledAs(Item now) {
      return new Item(
          name,
          xmin.equals(now.xmin) || typeId.equals(now.typeId) ? now.text : text,
          flag,
          xmin.equals(now.xmin) ? now.extra : extra,
          typeId,
          xmin);
    }

    boolean saysSameAs(@Nullable Item other) {
      return other != null
          && List.of(name, text, flag, extra)
              .equals(List.of(other.name, other.text, other.flag, other.extra));
    }
  }

  private record Place(long afterNo, Range operations, Instant at) {
    static final Comparator<Place> ORDER =
        Comparator.comparingLong(Place::afterNo)
            .thenComparingLong(place -> place.operations.last())
            .thenComparingLong(place -> place.operations.first());
  }

  private StoredDefinitions(ResultSet row) throws SQLException {
    id = row.getLong(1);
    unknown =
        new Place(row.getLong(4), new Range(row.getLong(3) + 1, row.getLong(4)), Sql.time(row, 2));
  }

  /** Reads the result of dbw.schema_changes. */
  static List<StoredChange> read(Database database, ResultSet rows) throws SQLException {
    List<StoredDefinitions> stored = new ArrayList<>();
    while (rows.next()) {
      if (stored.isEmpty() || stored.get(stored.size() - 1).id != rows.getLong(1)) {
        stored.add(new StoredDefinitions(rows));
      }
      stored.get(stored.size() - 1).add(rows);
    }
    List<StoredChange> changes = new ArrayList<>();
    stored.forEach(each -> each.split(database, changes));
    return changes;
  }

  private void add(ResultSet row) throws SQLException {
    String key = row.getString(7);
    String[] fields = Sql.texts(row, 8);
    for (int i = 0; i < fields.length; i++) {
      fields[i] = fields[i] == null ? "" : fields[i];
    }
    // Without a type's id, an item matches no other by it.
    String typeId = isColumn(key) && !fields[4].isEmpty() ? fields[4] : "/" + fields[6];
    Item item = new Item(fields[0], fields[1], fields[2], fields[3], typeId, fields[6]);
    if (!row.getBoolean(6)) {
      oldRel = row.getString(5);
      before.put(key, item);
      return;
    }
    newRel = row.getString(5);
    after.put(key, item);
    if (row.getBoolean(9)) {
      converted.add(key);
    }
    if (row.getObject(10) != null) {
      Instant at = row.getObject(13) == null ? unknown.at : Sql.time(row, 13);
      places.put(key, new Place(row.getLong(10), new Range(row.getLong(11), row.getLong(12)), at));
    }
  }

  private void split(Database database, List<StoredChange> changes) {
    if (!oldRel.equals(newRel)) {
      SchemaChange whole = new SchemaChange(definition(oldRel, before), definition(newRel, after));
      add(database, whole, places.getOrDefault(TABLE, unknown), changes);
      return;
    }
    before.replaceAll(
        (key, item) -> key.equals(TABLE) ? item : item.spelledAs(after.getOrDefault(key, item)));
    Map<String, Item> items = new HashMap<>(before);
    steps()
        .forEach(
            (place, keys) -> {
              TableDefinition earlier = definition(oldRel, items);
              Set<String> columns = new HashSet<>();
              for (String key : keys) {
                items.compute(key, (same, old) -> after.get(key));
                if (converted.contains(key)) {
                  columns.add(requireNonNull(after.get(key)).name);
                }
              }
              SchemaChange step = new SchemaChange(earlier, definition(newRel, items), columns);
              add(database, step, place, changes);
            });
  }

  /** Returns the keys of the items that differ, by their place. */
  private Map<Place, List<String>> steps() {
    TreeMap<Place, List<String>> steps = new TreeMap<>(Place.ORDER);
    Map<String, Place> byName = new HashMap<>();
    after.forEach(
        (key, item) -> {
          if (converted.contains(key) || !item.saysSameAs(before.get(key))) {
            Place place = places.getOrDefault(key, unknown);
            steps.computeIfAbsent(place, same -> new ArrayList<>()).add(key);
            byName.put(key.charAt(0) + item.name, place);
          }
        });
    // A dropped constraint or index leaves no catalog row. It goes with its successor if it has
    // one, and otherwise with the table's last change.
    Place last = steps.isEmpty() ? unknown : steps.lastKey();
    before.forEach(
        (key, item) -> {
          if (!after.containsKey(key)) {
            Place place = byName.getOrDefault(key.charAt(0) + item.name, last);
            steps.computeIfAbsent(place, same -> new ArrayList<>()).add(key);
          }
        });
    return steps;
  }

  private void add(Database database, SchemaChange change, Place place, List<StoredChange> all) {
    change
        .notice(database, place.at)
        .ifPresent(
            notice -> all.add(new StoredChange(id, place.afterNo, place.operations, notice)));
  }

  private static @Nullable TableDefinition definition(String rel, Map<String, Item> items) {
    Item table = items.get(TABLE);
    if (table == null) {
      return null;
    }
    List<ColumnDefinition> columns = new ArrayList<>();
    List<Part> constraints = new ArrayList<>();
    List<Part> indexes = new ArrayList<>();
    items.forEach(
        (key, item) -> {
          boolean flag = Boolean.parseBoolean(item.flag);
          if (isColumn(key) && !item.name.isEmpty()) {
            int number = Integer.parseInt(key.substring(1));
            columns.add(new ColumnDefinition(number, item.name, item.text, flag, item.extra));
          } else if (!isColumn(key) && !key.equals(TABLE)) {
            (key.startsWith("k") ? constraints : indexes)
                .add(new Part(key, item.name, item.text, flag));
          }
        });
    columns.sort(Comparator.comparingInt(ColumnDefinition::id));
    constraints.sort(Comparator.comparing(Part::name));
    indexes.sort(Comparator.comparing(Part::name));
    TableName root = table.flag.isEmpty() ? null : new TableName(table.extra, table.flag);
    return new TableDefinition(
        rel, new TableName(table.text, table.name), root, columns, constraints, indexes);
  }

  private static boolean isColumn(String key) {
    return key.startsWith("c");
  }
}
