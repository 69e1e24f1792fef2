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
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Which tables are watched, and by which keys. Case never counts. Thread-safe. */
public final class WatchedTables {
  /** The table list that matches no table. */
  public static final List<String> NOTHING = List.of("~*");

  private final boolean watchesAny;
  private final Predicate<TableName> notExcluded;
  private final Predicate<TableName> watched;
  private final BiPredicate<Set<TableName>, Set<TableName>> watchedWithAncestors;
  private final Predicate<TableName> watchedInSomeSchema;
  private final List<DeclaredKey> keys = new ArrayList<>();
  private final BoundedCache<TableName, Boolean> candidates = new BoundedCache<>();
  private final BoundedCache<TargetTable, Table> tables = new BoundedCache<>();

  private record DeclaredKey(Predicate<TableName> table, List<String> columns) {}

  public WatchedTables(List<String> entries, Map<String, List<String>> declaredKeys) {
    watchesAny = !entries.equals(NOTHING);
    notExcluded = matcher(entries.stream().filter(entry -> entry.startsWith("~")).toList());
    watched = matcher(entries);
    watchedWithAncestors = list(entries).familyMatcher(List.of(), null);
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
    return list(entries).matcher(List.of(), null);
  }

  private static TableList list(List<String> entries) {
    return TableList.of(entries, "The proxy's tables");
  }

  /** Tells whether a name, which may lack its schema, can be that of a watched table. */
  public boolean mayWatch(TableName name) {
    return candidates.get(name, (name.schema() == null ? watchedInSomeSchema : watched)::test);
  }

  /** Tells whether a table is watched, given its own name and those of its ancestors. */
  boolean watches(List<TableName> names) {
    return watchedWithAncestors.test(
        Set.of(names.get(0)), Set.copyOf(names.subList(1, names.size())));
  }

  public boolean watchesAny() {
    return watchesAny;
  }

  /** Tells whether a table is left out on purpose, and not merely unlisted. */
  boolean excludes(TableName name) {
    return !notExcluded.test(name);
  }

  /**
   * Returns a table, with the declared key if it has no primary key. Equal descriptions get the
   * same instance, by which outputs and the event filter cache what they derive from it.
   */
  Table withDeclaredKey(TargetTable target) {
    return tables.get(target, each -> withDeclaredKey(each.table()));
  }

  private Table withDeclaredKey(Table table) {
    for (DeclaredKey key : keys) {
      if (table.key().isEmpty() && key.table.test(table.name())) {
        return new Table(
            table.id(), table.name(), table.columns(), Identifiers.positions(key.columns, table));
      }
    }
    return table;
  }
}
