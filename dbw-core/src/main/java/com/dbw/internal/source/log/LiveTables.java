package com.dbw.internal.source.log;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.names.TableInheritance;
import com.dbw.internal.names.TableNames;
import com.dbw.internal.names.UnnamedTables;
import com.dbw.internal.source.TableScope;
import com.dbw.internal.text.Glob;
import com.dbw.spi.LogStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a live log, and which of them are watched. It only grows, so that a table stays
 * watched and masked under a new name, and a recording can be filtered after its tables are gone.
 * One thread adds, and any may ask.
 */
final class LiveTables {
  private final TableList list;
  private final @Nullable String schema;
  private final TableScope scope;
  private final LayoutHistory layouts = new LayoutHistory();
  private final Map<TableName, List<TableName>> ancestors = new ConcurrentHashMap<>();
  private final TableInheritance inheritance = new TableInheritance(ancestors);
  private final Set<String> everWatched = ConcurrentHashMap.newKeySet();
  private final Set<TableName> leftAlone = ConcurrentHashMap.newKeySet();
  private final Map<String, Table> latest = new HashMap<>();
  private volatile Predicate<TableName> matcher = name -> false;
  private volatile LogStream.Tables present =
      new LogStream.Tables(List.of(), Map.of(), Set.of(), Map.of());

  /** The schema is that of the list's unqualified names; null for any. */
  LiveTables(TableList list, @Nullable String schema, TableScope scope) {
    this.list = LogSource.withHeirs(list);
    this.schema = schema;
    this.scope = scope;
  }

  void add(LogStream.Tables tables) {
    List<Table> changed = new ArrayList<>();
    for (Table table : tables.all()) {
      if (!table.equals(latest.put(table.id(), table))) {
        changed.add(table);
        layouts.add(table);
        TableName root = table.partitionOf();
        if (root != null) {
          layouts.addRelated(Map.of(root, List.of(table.name()), table.name(), List.of(root)));
        }
      }
    }
    boolean hasNewAncestors = !tables.ancestors().equals(present.ancestors());
    if (hasNewAncestors) {
      addAncestors(tables.ancestors());
    }
    present = tables;

    List<TableName> names = tables.all().stream().map(Table::name).toList();
    Set<TableName> unnamed = UnnamedTables.of(tables.ofTools(), list, names, schema);
    // A hypertable's chunks are in its extension's schema, but hold the application's rows.
    unnamed.removeIf(name -> !tables.ofTools().containsAll(inheritance.ancestorsOf(Set.of(name))));
    names.stream()
        .filter(name -> !leftAlone.isEmpty() && !unnamed.contains(name))
        .forEach(leftAlone::remove);
    leftAlone.addAll(unnamed);
    matcher = inheritance.matcher(list, names, schema).and(name -> !leftAlone.contains(name));
    for (Table table : hasNewAncestors ? tables.all() : changed) {
      if (table.partitionOf() == null && covers(table)) {
        everWatched.add(table.id());
      }
    }
  }

  /** A list may know a parent by an earlier name. */
  private void addAncestors(Map<TableName, List<TableName>> more) {
    layouts.addRelated(more);
    more.forEach(
        (table, parents) -> {
          Set<TableName> all = new HashSet<>(ancestors.getOrDefault(table, List.of()));
          parents.forEach(parent -> all.addAll(layouts.tableNames().namesOf(parent)));
          ancestors.put(table, List.copyOf(all));
        });
  }

  /** Throws if a list names a table whose rows cannot show under that name. */
  void requireWatchable(TableList names, @Nullable String in, LogStream.Tables tables) {
    List<TableName> existing = tables.all().stream().map(Table::name).toList();
    for (TableList.Entry entry : names.entries()) {
      Predicate<TableName> meant = entry.matcher(existing, in);
      for (Table table :
          entry.regex() || Glob.isGlob(entry.text()) ? List.<Table>of() : tables.all()) {
        if (meant.test(table.name()) && table.partitionOf() != null) {
          throw new UsageException(
              "%s: %s is a partition, and shows under %s. Name that table, or narrow it with --row."
                  .formatted(entry.origin(), table.name(), table.partitionOf()));
        } else if (meant.test(table.name())
            && !entry.excludes()
            && tables.unseen().containsKey(table.name())) {
          throw new UsageException(
              "%s: cannot watch %s, since %s. Use triggers."
                  .formatted(entry.origin(), table.name(), tables.unseen().get(table.name())));
        }
      }
    }
  }

  /** Returns the tables that are watched now. */
  List<TableName> watched() {
    return covered(
            table -> table.partitionOf() == null && !present.unseen().containsKey(table.name()))
        .stream()
        .map(Table::name)
        .toList();
  }

  /** Returns the tables and partitions that would be, if the log held their changes. */
  List<Table> unseen() {
    return covered(table -> present.unseen().containsKey(table.name()));
  }

  private List<Table> covered(Predicate<Table> test) {
    return present.all().stream()
        .filter(test.and(this::covers))
        .sorted(Comparator.comparing(table -> table.name().toString()))
        .toList();
  }

  LayoutHistory layouts() {
    return layouts;
  }

  /** Tells whether a table is on the target's list, or was under another name. */
  boolean covers(Table table) {
    Set<String> ids =
        table.id().isEmpty() || table.partitionOf() != null
            ? layouts.tableNames().idsOf(table.watchedName())
            : Set.of(table.id());
    return ids.stream().anyMatch(everWatched::contains) || matcher.test(table.watchedName());
  }

  /** Tells whether it passes the session's filter too. */
  boolean shows(Table table) {
    Set<TableName> own =
        table.partitionOf() == null
            ? layouts.tableNames().namesOf(table)
            : layouts.tableNames().namesOf(table.watchedName());
    return covers(table) && scope.includes(new TableNames(own, inheritance.ancestorsOf(own)));
  }
}
