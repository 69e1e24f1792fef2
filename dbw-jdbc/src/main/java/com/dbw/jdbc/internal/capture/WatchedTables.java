package com.dbw.jdbc.internal.capture;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.TableList;
import com.dbw.internal.cache.BoundedCache;
import com.dbw.jdbc.internal.sql.Identifiers;
import com.dbw.jdbc.internal.vendor.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Which tables are watched, and by which keys. Case never counts. Thread-safe. */
public final class WatchedTables {
  /** The entries of a scope without any table. */
  public static final List<String> NOTHING = List.of("~*");

  private final boolean watchesAny;
  private final Predicate<TableName> notExcluded;
  private final Predicate<TableName> watched;
  private final Predicate<TableName> watchedInSomeSchema;
  private final List<DeclaredKey> keys = new ArrayList<>();
  private final BoundedCache<TableName, Boolean> candidates = new BoundedCache<>();
  private final BoundedCache<Table, Table> tables = new BoundedCache<>();

  private final Map<TableName, Set<TableName>> names = new ConcurrentHashMap<>();

  private record DeclaredKey(Predicate<TableName> table, List<String> columns) {}

  public WatchedTables(List<String> entries, Map<String, List<String>> declaredKeys) {
    watchesAny = !entries.equals(NOTHING);
    notExcluded = matcher(entries.stream().filter(entry -> entry.startsWith("~")).toList());
    watched = matcher(entries);
    watchedInSomeSchema =
        matcher(
            entries.stream()
                .filter(entry -> !(entry.startsWith("~") && entry.contains(".")))
                .map(entry -> entry.substring(entry.indexOf('.') + 1))
                .toList());
    declaredKeys.forEach(
        (table, columns) -> keys.add(new DeclaredKey(matcher(List.of(table)), columns)));
  }

  private static Predicate<TableName> matcher(List<String> entries) {
    return TableList.of(entries, "The proxy's tables").matcher(List.of(), null);
  }

  /** Tells whether a name, which may lack its schema, can be that of a watched table. */
  public boolean mayWatch(TableName name) {
    return candidates.get(name, (name.schema() == null ? watchedInSomeSchema : watched)::test);
  }

  /** Tells whether a table is watched, given its own name and those of its ancestors. */
  boolean watches(List<TableName> names) {
    return names.stream().anyMatch(this::mayWatch) && names.stream().noneMatch(this::excludes);
  }

  /** Notes by which names a mask may mean the columns of a table. */
  void addNames(TargetTable target) {
    if (target.names().size() > 1) {
      names
          .computeIfAbsent(target.table().name(), table -> ConcurrentHashMap.newKeySet())
          .addAll(target.names());
    }
  }

  /** Returns the names of a table's ancestors, and of those partitions that were written to. */
  Set<TableName> relatedNames(TableName table) {
    return Set.copyOf(names.getOrDefault(table, Set.of()));
  }

  public boolean watchesAny() {
    return watchesAny;
  }

  /** Tells whether a table is left out on purpose, and not merely unlisted. */
  boolean excludes(TableName name) {
    return !notExcluded.test(name);
  }

  /** Returns one instance per shape, with the declared key if the table has none of its own. */
  Table keyed(Table described) {
    return tables.get(
        described,
        table ->
            keys.stream()
                .filter(key -> table.key().isEmpty() && key.table.test(table.name()))
                .findFirst()
                .map(
                    key ->
                        new Table(
                            table.id(),
                            table.name(),
                            table.columns(),
                            Identifiers.positions(key.columns, table)))
                .orElse(table));
  }
}
