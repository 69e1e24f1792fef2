package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.postgres.internal.wal.catalog.Migration.Step;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Turns transactions' edits of the catalog into schema changes. One command makes many edits, so
 * all those between two changed rows are taken together.
 */
public final class SchemaChangeFinder {
  private final Database database;
  private final RelationFiles relations;
  private final Map<Integer, Migration> migrations;
  private final Set<Long> chosen;
  private final Deque<Step> pending = new ArrayDeque<>();
  private Instant committedAt = Instant.EPOCH;

  /** What some edits did to one table. */
  private static final class TableEdits {
    long first = Long.MAX_VALUE;
    long last;
    final Set<String> options = new HashSet<>();
    final Set<Integer> retyped = new HashSet<>();
    final Set<Integer> converted = new HashSet<>();
  }

  SchemaChangeFinder(
      Database database,
      RelationFiles relations,
      Map<Integer, Migration> migrations,
      Set<Long> chosen) {
    this.database = database;
    this.relations = relations;
    this.migrations = migrations;
    this.chosen = chosen;
  }

  /** Turns to a transaction, and tells whether it wrote to the catalog. */
  public boolean begin(int xid) {
    Migration migration = migrations.get(xid);
    if (migration != null) {
      pending.addAll(migration.steps());
      committedAt = migration.at();
    }
    return migration != null;
  }

  /** Returns the current transaction's changes up to a position, each only once. */
  public List<Notice> takeUpTo(long lsn) {
    if (pending.isEmpty() || pending.element().edit().lsn() > lsn) {
      return List.of();
    }
    List<Step> steps = new ArrayList<>();
    while (!pending.isEmpty() && pending.element().edit().lsn() <= lsn) {
      steps.add(pending.remove());
    }
    return notices(steps, committedAt);
  }

  /** Returns the changes of all transactions that committed at or after a position. */
  public List<Notice> committedFrom(long lsn) {
    return migrations.values().stream()
        .filter(migration -> migration.commit() >= lsn)
        .flatMap(migration -> notices(migration.steps(), migration.at()).stream())
        .toList();
  }

  private List<Notice> notices(List<Step> steps, Instant at) {
    List<TableDefinition> before = new ArrayList<>();
    List<TableDefinition> after = new ArrayList<>();
    Map<String, Set<Integer>> converted = new HashMap<>();
    byTable(steps)
        .forEach(
            (oid, edits) -> {
              relations.definition(oid, edits.first - 1).ifPresent(before::add);
              relations.definition(oid, edits.last).ifPresent(after::add);
              converted.put(Long.toString(oid), edits.converted);
            });
    List<Notice> notices = new ArrayList<>();
    for (SchemaChange change : SchemaChange.between(before, after)) {
      Set<Integer> numbers = Objects.requireNonNull(converted.get(change.latest().id()));
      Set<String> names = new HashSet<>();
      change.latest().table().columns().stream()
          .filter(column -> numbers.contains(column.id()))
          .forEach(column -> names.add(column.name()));
      new SchemaChange(change.before(), change.after(), names)
          .notice(database, at)
          .ifPresent(notices::add);
    }
    return notices;
  }

  private Map<Long, TableEdits> byTable(List<Step> steps) {
    Map<Long, TableEdits> tables = new LinkedHashMap<>();
    for (Step step : steps) {
      Edit edit = step.edit();
      CatalogRow row = Objects.requireNonNull(edit.after() != null ? edit.after() : edit.before());
      for (long oid : tablesOf(edit, row)) {
        TableEdits edits = tables.computeIfAbsent(oid, any -> new TableEdits());
        edits.first = Math.min(edits.first, edit.lsn());
        edits.last = edit.lsn();
        // PostgreSQL 15.20 gives an altered column a new pg_attver in its options, and then writes
        // the same one to each later column. Only the first of these rows was altered.
        boolean isRestamped = !step.newOptions().isEmpty() && !edits.options.add(step.newOptions());
        if (step.mayConvert() && !isRestamped) {
          edits.retyped.add((int) row.number("attnum"));
        }
      }
      // Values are converted while the rows are copied to a transient table, which names the real
      // one in relrewrite. A change of type that needs no copy leaves the values as they are.
      if (row.table() == SystemCatalog.PG_CLASS && edit.before() == null) {
        TableEdits rewritten = tables.get(relations.rootOf(row.number("relrewrite"), edit.lsn()));
        if (rewritten != null) {
          rewritten.converted.addAll(rewritten.retyped);
        }
      }
    }
    return tables;
  }

  private Set<Long> tablesOf(Edit edit, CatalogRow row) {
    return switch (row.table()) {
      case PG_ENUM -> Set.of();
      case PG_NAMESPACE -> PastNames.renamesOthers(edit) ? chosen : Set.of();
      default -> chosen.contains(row.id()) ? Set.of(row.id()) : Set.of();
    };
  }
}
