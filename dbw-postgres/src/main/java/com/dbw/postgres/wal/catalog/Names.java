package com.dbw.postgres.wal.catalog;

import static com.dbw.postgres.wal.catalog.Relations.add;

import com.dbw.TableName;
import com.dbw.postgres.wal.catalog.Catalog.Edit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/** Every name that the tables whose rows are shown, and their columns, have had. */
public final class Names {
  private final Map<Long, Set<TableName>> names = new HashMap<>();
  private final Set<Long> bornPartitions = new HashSet<>();

  /**
   * A partition has no parent for a moment while it is made or dropped. Were its own name to count,
   * excluding the partitioned table would not exclude its rows.
   */
  private final Map<Long, Set<TableName>> passingNames = new HashMap<>();

  private final Map<Long, Map<Long, Set<String>>> columnNames = new HashMap<>();

  Names(List<Edit> edits) {
    Map<Long, Integer> makers = new HashMap<>();
    for (Edit edit : edits) {
      Fact after = edit.after();
      if (after != null && after.table() == SystemTable.PG_CLASS) {
        if (edit.before() == null) {
          makers.put(after.id(), edit.xid());
        }
        if (after.is("relispartition") && Objects.equals(makers.get(after.id()), edit.xid())) {
          bornPartitions.add(after.id());
        }
      }
    }
  }

  /** A schema gives its name to its tables, and a partitioned table to its partitions. */
  static boolean renamesOthers(Edit edit) {
    Fact after = edit.after();
    return edit.before() != null
        && after != null
        && !edit.before().values().equals(after.values())
        && (after.table() == SystemTable.PG_NAMESPACE
            || (after.table() == SystemTable.PG_CLASS && after.text("relkind").equals("p")));
  }

  /** Returns every name that a table whose rows are logged has had. */
  public Set<TableName> tables() {
    return names.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
  }

  /**
   * Returns the columns' whole names that fail a test, although the same column has had one that
   * passes.
   */
  public List<String> otherNames(BiPredicate<TableName, String> test) {
    List<String> others = new ArrayList<>();
    names.forEach(
        (oid, tableNames) -> {
          for (Set<String> column : columnNames.getOrDefault(oid, Map.of()).values()) {
            List<String> failing = new ArrayList<>();
            for (TableName table : tableNames) {
              column.stream()
                  .filter(name -> !test.test(table, name))
                  .forEach(name -> failing.add(table + "." + name));
            }
            if (failing.size() < tableNames.size() * column.size()) {
              others.addAll(failing);
            }
          }
        });
    return others;
  }

  /** Returns, under each name of a table, every name that its columns have had. */
  public Map<TableName, Set<String>> columns() {
    Map<TableName, Set<String>> all = new HashMap<>();
    names.forEach(
        (oid, tableNames) -> {
          for (TableName table : tableNames) {
            columnNames
                .getOrDefault(oid, Map.of())
                .values()
                .forEach(all.computeIfAbsent(table, any -> new HashSet<>())::addAll);
          }
        });
    return all;
  }

  Map<Long, Set<TableName>> byTable() {
    return names;
  }

  void addTable(Fact fact, Catalog catalog, long lsn) {

    Fact root = catalog.root(fact, lsn);
    boolean isPassing = root.is("relispartition") || bornPartitions.contains(root.id());
    add(
        isPassing && root.id() == fact.id() ? passingNames : names,
        fact.id(),
        catalog.name(root, lsn));
  }

  void addColumn(Fact fact) {
    add(
        columnNames.computeIfAbsent(fact.id(), any -> new HashMap<>()),
        fact.key(),
        fact.text("attname"));
  }

  /** A partition whose parent was never seen keeps its own name. */
  void finish() {
    passingNames.forEach(names::putIfAbsent);
  }
}
