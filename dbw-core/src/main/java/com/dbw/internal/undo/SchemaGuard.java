package com.dbw.internal.undo;

import static java.util.Objects.requireNonNull;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Operation;
import com.dbw.SchemaChange;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.feed.View;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Refuses an undo across a schema change. Taking back a migration's rows would delete its entry in
 * the ledger and leave its tables, after which the application cannot migrate.
 *
 * @param takesWholeSelection whether a change counts that only stands inside the selection, and
 *     that none of the selected transactions has made
 * @param command {@code undo} or {@code reset}, for the message
 */
record SchemaGuard(AuditLog log, ColumnRules masks, boolean takesWholeSelection, String command) {
  private static final int MOST_NAMED = 3;
  private static final int LONGEST_NAMED = 200;

  /** Looks at the catalog as it is now, and refuses if it must. */
  void check(ReplayBuffer buffer, boolean rowsOnly) {
    Set<String> crossed = new LinkedHashSet<>();
    if (takesWholeSelection) {
      buffer.schemaChanges().forEach(notice -> crossed.add(notice.message()));
    }
    Operation first = buffer.first();
    if (first != null) {
      Range numbers = new Range(first.no(), requireNonNull(buffer.last()).no());
      List<StoredChange> later =
          log.schemaChanges(0, log.advanceWithSchema().lastSchemaChange(), first.no());
      requireRowsFit(buffer, later);
      later.stream()
          .filter(change -> change.operations().overlaps(numbers))
          .forEach(change -> crossed.add(message(change.notice())));
    }
    if (!rowsOnly && !crossed.isEmpty()) {
      throw new UndoRefusedException(
          ("It would cross %s, which %3$s cannot take back: %2$s. To take back the rows and leave"
                  + " the schema as it is, use dbw %3$s --rows-only (in Java, %3$sRows).")
              .formatted(
                  crossed.size() == 1 ? "a schema change" : crossed.size() + " schema changes",
                  crossed.stream()
                      .limit(MOST_NAMED)
                      .map(SchemaGuard::abridged)
                      .collect(
                          Collectors.joining(". ", "", crossed.size() > MOST_NAMED ? ". .." : "")),
                  command));
    }
  }

  private void requireRowsFit(ReplayBuffer buffer, List<StoredChange> changes) {
    Map<TableName, List<Table>> byName = new HashMap<>();
    for (Table table : buffer.firstNumbers().keySet()) {
      byName.computeIfAbsent(table.name(), name -> new ArrayList<>()).add(table);
    }
    for (StoredChange stored : changes) {
      for (Table changed : requireNonNull(stored.notice().change()).tables()) {
        for (Table table : byName.getOrDefault(changed.name(), List.of())) {
          long no = requireNonNull(buffer.firstNumbers().get(table));
          if (outdates(stored.notice(), table, no <= stored.afterNo())) {
            throw new UndoRefusedException(
                "No. %d is older than this schema change, so not even --rows-only can take it back: %s."
                    .formatted(no, abridged(message(stored.notice()))));
          }
        }
      }
    }
  }

  /**
   * Tells whether a change keeps a row out of the table that has its table's name now. A change's
   * place is not always exact, so the ids of the table and its columns decide where they can.
   *
   * @param table as the row has it
   */
  private static boolean outdates(Notice notice, Table table, boolean isPlacedAfterRow) {
    SchemaChange change = requireNonNull(notice.change());
    Table latest = change.latest().table();
    boolean wasThisTable = change.before() != null && change.before().id().equals(table.id());
    if (notice.cause() == Cause.COLUMNS_CHANGED) {
      List<Integer> ids = ids(latest);
      boolean lostColumn =
          wasThisTable
              && ids(change.tables().get(0)).stream()
                  .anyMatch(id -> id != 0 && !ids.contains(id) && ids(table).contains(id));
      boolean fits = ids(table).equals(ids) && table.columnNames().equals(latest.columnNames());
      return lostColumn || (isPlacedAfterRow && !fits);
    }
    return switch (notice.cause()) {
      case TABLE_DROPPED -> wasThisTable;
      case TABLE_REMADE -> wasThisTable || (isPlacedAfterRow && !latest.id().equals(table.id()));
      case TABLE_CREATED -> isPlacedAfterRow && !latest.id().equals(table.id());
      case TABLE_RENAMED ->
          isPlacedAfterRow
              && !(latest.id().equals(table.id()) && latest.name().equals(table.name()));
      default -> isPlacedAfterRow && notice.cause().outdatesRows();
    };
  }

  private static List<Integer> ids(Table table) {
    return table.columns().stream().map(Column::id).toList();
  }

  private String message(Notice notice) {
    EventFilter filter = new EventFilter(View.ALL, masks, table -> true, operation -> true);
    return requireNonNull(filter.apply(notice)).message();
  }

  static String abridged(String message) {
    return message.codePointCount(0, message.length()) <= LONGEST_NAMED
        ? message
        : message.substring(0, message.offsetByCodePoints(0, LONGEST_NAMED)) + "…";
  }
}
