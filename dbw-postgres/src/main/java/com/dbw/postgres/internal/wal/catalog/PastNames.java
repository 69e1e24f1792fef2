package com.dbw.postgres.internal.wal.catalog;

import static com.dbw.postgres.internal.wal.catalog.RelationFiles.add;

import com.dbw.TableName;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.spi.LogMining.ColumnNames;
import com.dbw.spi.LogTables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Every name that the user's tables and their columns have had. A partition has its root's. */
public final class PastNames {
  private final Map<Long, Set<TableName>> names = new HashMap<>();
  private final Map<Long, Set<TableName>> related = new HashMap<>();
  private final Set<Long> unlogged = new HashSet<>();
  private final Map<Long, Map<Long, Set<String>>> columnNames = new HashMap<>();
  private final LongFunction<Optional<TableName>> lastName;

  /** Takes what gives a table's name at the end of the log, unless it has been dropped. */
  PastNames(LongFunction<Optional<TableName>> lastName) {
    this.lastName = lastName;
  }

  /** A schema gives its name to its tables, and a partitioned table to its partitions. */
  static boolean renamesOthers(Edit edit) {
    CatalogRow after = edit.after();
    return edit.before() != null
        && after != null
        && !edit.before().values().equals(after.values())
        && (after.table() == SystemCatalog.PG_NAMESPACE
            || (after.table() == SystemCatalog.PG_CLASS && after.text("relkind").equals("p")));
  }

  /** Returns every name that a table has had. */
  public Set<TableName> tables() {
    return names.values().stream()
        .flatMap(Set::stream)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** Returns every name that each column has had. */
  public List<ColumnNames> columns() {
    List<ColumnNames> all = new ArrayList<>();
    names.forEach(
        (oid, tables) -> {
          for (Set<String> column : columnNames.getOrDefault(oid, Map.of()).values()) {
            all.add(new ColumnNames(tables, related.getOrDefault(oid, Set.of()), column));
          }
        });
    return all;
  }

  /** Returns the test for a table none of whose changes a choice leaves out, or the log lacks. */
  public Predicate<TableName> complete(LogTables choice) {
    Set<TableName> complete = tables();
    names.forEach(
        (oid, all) -> {
          if (unlogged.contains(oid) || all.stream().anyMatch(choice.excluded())) {
            complete.removeAll(all);
          }
        });
    return choice.wanted().and(complete::contains);
  }

  /** Returns the chosen tables that were unlogged at some time. */
  public List<TableName> unlogged(LogTables choice) {
    return chosen(choice).stream()
        .filter(unlogged::contains)
        .flatMap(oid -> lastName.apply(oid).stream())
        .distinct()
        .sorted(Comparator.comparing(TableName::toString))
        .toList();
  }

  Set<Long> oids() {
    return Set.copyOf(names.keySet());
  }

  /** Returns the OIDs of the tables that have had a wanted name, and have no excluded one now. */
  Set<Long> chosen(LogTables choice) {
    return names.entrySet().stream()
        .filter(table -> table.getValue().stream().anyMatch(choice.wanted()))
        .map(Map.Entry::getKey)
        .filter(oid -> lastName.apply(oid).filter(choice.excluded()).isEmpty())
        .collect(Collectors.toSet());
  }

  void addTable(CatalogRow fact, TableName name) {
    add(names, fact.id(), name);
    if (fact.text("relkind").equals("r") && fact.text("relpersistence").equals("u")) {
      unlogged.add(fact.id());
    }
  }

  /** Notes a table's own name, or an ancestor's. */
  void addRelated(long oid, TableName name) {
    add(related, oid, name);
  }

  void addColumn(CatalogRow fact) {
    add(
        columnNames.computeIfAbsent(fact.id(), any -> new HashMap<>()),
        fact.key(),
        fact.text("attname"));
  }
}
