package com.dbw.spi.portable;

import com.dbw.SchemaChange;
import com.dbw.Table;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.Part;
import com.dbw.TableName;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.portable.Backend.Found;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds schema changes by comparing the backend's tables with the layouts that they had at the last
 * look of any dbw. It keeps three sorts of rows, which a release without it reads without harm:
 *
 * <ul>
 *   <li>in dbw_layout, {@code now LAYOUT} for each table as it was last seen;
 *   <li>in dbw_layout, {@code look FINGERPRINT NO}: the catalog at that look, and the last
 *       operation before it;
 *   <li>in dbw_gap, {@code schema ID NO BEFORE AFTER}: a change between two layouts, made after an
 *       operation and before the one that follows the row's after_no.
 * </ul>
 */
final class StoredSchemaChanges {
  /** The condition for a row of dbw_gap that is a schema change. */
  static final String IS_CHANGE = "id like 'schema %'";

  private static final String PRESENT = "now ";
  private static final String NONE = "-";

  /** Every row of dbw_layout must hold a table. */
  private static final Table PLACEHOLDER =
      new Table("", new TableName(null, OwnTable.LAYOUT.sqlName()), List.of(), List.of());

  private final Sql sql;
  private final Backend backend;
  private final Layouts layouts;
  private final Consumer<Runnable> locked;
  private String lastReadAt = "";
  private List<Found> lastRead = List.of();

  /** A look at the catalog. Any change that it lacks came after operation {@code no}. */
  private record Look(String fingerprint, long no) {
    static Look parse(String id) {
      String[] words = id.split(" ", -1);
      return new Look(words[1], Long.parseLong(words[2]));
    }

    String id() {
      return "look " + fingerprint + " " + no;
    }
  }

  private record Entry(long id, Range operations, Instant at, String before, String after) {}

  StoredSchemaChanges(Sql sql, Backend backend, Layouts layouts, Consumer<Runnable> locked) {
    this.sql = sql;
    this.backend = backend;
    this.layouts = layouts;
    this.locked = locked;
  }

  /** Reads the backend's tables, and keeps them for the next comparison. */
  List<Found> readTables() {
    return readTables(fingerprint());
  }

  private List<Found> readTables(String fingerprint) {
    lastRead = backend.tables();
    lastReadAt = fingerprint;
    return lastRead;
  }

  private String fingerprint() {
    return Layouts.digest(backend.fingerprint());
  }

  /**
   * Like {@link #store}, but it leaves changes until {@link #readTables} has seen them. A watch
   * thus gives a new table its triggers before it reports the table.
   */
  void storeIfRead() {
    Optional<Look> last = lastLook();
    if (last.isPresent()
        && last.get().fingerprint.equals(lastReadAt)
        && last.get().no == StateRow.read(sql).last()) {
      return;
    }
    store(false);
  }

  /** Stores what has changed since the last look. The first look only notes the tables. */
  void store() {
    store(true);
  }

  private void store(boolean mayRead) {
    Optional<Look> last = lastLook();
    long no = StateRow.read(sql).last();
    Look look = new Look(fingerprint(), no);
    if (last.equals(Optional.of(look))) {
      return;
    }
    boolean differs = last.isEmpty() || !last.get().fingerprint.equals(look.fingerprint);
    if (differs && !look.fingerprint.equals(lastReadAt)) {
      if (!mayRead) {
        return;
      }
      readTables(look.fingerprint);
    }
    boolean[] overtaken = {false};
    locked.accept(
        () -> {
          // Another dbw may have stored a later state of the catalog than was read here.
          overtaken[0] = !lastLook().equals(last);
          if (!overtaken[0]) {
            if (differs) {
              compare(last);
            }
            last.ifPresent(old -> layouts.delete(old.id()));
            layouts.insert(look.id(), PLACEHOLDER);
          }
        });
    if (overtaken[0] && differs) {
      store(mayRead);
    }
  }

  private Optional<Look> lastLook() {
    return sql.first(
        "select id from dbw_layout where id like 'look %'", row -> Look.parse(row.getString(1)));
  }

  private void compare(Optional<Look> last) {
    Map<String, Table> added = new LinkedHashMap<>();
    lastRead.stream()
        .filter(found -> found.nature() == Nature.TABLE)
        .forEach(found -> added.put(PRESENT + Layouts.id(found.table()), found.table()));
    List<Table> gone = new ArrayList<>();
    for (String id : sql.texts("select id from dbw_layout where id like 'now %' order by id")) {
      if (added.remove(id) == null) {
        gone.add(layouts.get(id));
        layouts.delete(id);
      }
    }
    added.forEach(layouts::insert);
    if (last.isPresent() && gone.size() + added.size() > 0) {
      insertChanges(gone, List.copyOf(added.values()), last.get().no);
    }
  }

  private void insertChanges(List<Table> before, List<Table> after, long lastLookNo) {
    RecordNumberer.run(sql, StateRow.read(sql).last());
    StateRow state = StateRow.read(sql);
    Instant now = backend.now();
    Map<TableDefinition, Table> tables = new HashMap<>();
    for (List<Table> side : List.of(before, after)) {
      side.forEach(table -> tables.put(definition(table), table));
    }
    long id = state.lastSchemaChange();
    for (SchemaChange change : SchemaChange.between(definitions(before), definitions(after))) {
      String old = storeLayout(tables.get(change.before()));
      String present = storeLayout(tables.get(change.after()));
      sql.update(
          "insert into dbw_gap (id, after_no, made_at, schema_name, table_name)"
              + " values (?, ?, ?, ?, ?)",
          "schema " + ++id + " " + lastLookNo + " " + old + " " + present,
          state.last(),
          Micros.of(now),
          change.latest().name().schema(),
          change.latest().name().name());
    }
  }

  private String storeLayout(@Nullable Table table) {
    if (table == null) {
      return NONE;
    }
    layouts.store(table);
    return Layouts.id(table);
  }

  /** Implements {@link com.dbw.spi.AuditLog#schemaChanges}. */
  List<StoredChange> read(long afterId, long lastId, long reachingNo) {
    List<Entry> entries =
        sql.list(
            "select id, after_no, made_at from dbw_gap where after_no >= ? and " + IS_CHANGE,
            row -> {
              String[] words = row.getString(1).split(" ", -1);
              Range operations = new Range(Long.parseLong(words[2]) + 1, row.getLong(2));
              Instant at = Micros.time(row.getLong(3));
              return new Entry(Long.parseLong(words[1]), operations, at, words[3], words[4]);
            },
            reachingNo);
    return entries.stream()
        .filter(entry -> entry.id > afterId && entry.id <= lastId)
        .sorted(Comparator.comparingLong(Entry::id))
        .flatMap(entry -> change(entry).stream())
        .toList();
  }

  private Optional<StoredChange> change(Entry entry) {
    return new SchemaChange(definition(entry.before), definition(entry.after))
        .notice(sql.link().database(), entry.at)
        .map(
            notice ->
                new StoredChange(entry.id, entry.operations.last(), entry.operations, notice));
  }

  private @Nullable TableDefinition definition(String layout) {
    return layout.equals(NONE) ? null : definition(layouts.get(layout));
  }

  private static List<TableDefinition> definitions(List<Table> tables) {
    return tables.stream().map(StoredSchemaChanges::definition).toList();
  }

  private static TableDefinition definition(Table table) {
    String key =
        table.key().stream()
            .map(table.columnNames()::get)
            .collect(Collectors.joining(", ", "(", ")"));
    List<Part> constraints =
        table.key().isEmpty() ? List.of() : List.of(new Part("", "PRIMARY KEY", key, false));
    return new TableDefinition(
        table.id(), table.name(), null, TableDefinition.of(table).columns(), constraints, null);
  }
}
