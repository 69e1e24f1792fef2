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
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.Coverage;
import com.dbw.spi.TriggerCapture;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Refuses an undo across a schema change. Taking back a migration's rows would delete its entry in
 * the ledger and leave its tables, after which the application cannot migrate. A guard serves one
 * buffer.
 */
final class SchemaGuard {
  private static final int LONGEST_NAMED = 200;
  private static final Set<Cause> CREATIONS = Set.of(Cause.TABLE_CREATED, Cause.TABLE_REMADE);

  private final TriggerCapture capture;
  private final CatalogCache catalog;
  private final Predicate<Table> shown;
  private final ColumnRules masks;
  private final boolean takesWholeSelection;
  private final String command;

  /** The stored changes that reach the buffer's first operation. Null until they are read. */
  private @Nullable List<StoredChange> later;

  private long lastChange;

  /**
   * Makes a guard that has not read the catalog yet.
   *
   * @param takesWholeSelection whether a change counts that only stands inside the selection, and
   *     that none of the selected transactions has made
   * @param command {@code undo} or {@code reset}, for the message
   */
  SchemaGuard(HistoryUndo history, boolean takesWholeSelection, String command) {
    this.capture = history.capture();
    this.catalog = history.catalog();
    this.shown = history.shown();
    this.masks = history.masks();
    this.takesWholeSelection = takesWholeSelection;
    this.command = command;
  }

  boolean takesWholeSelection() {
    return takesWholeSelection;
  }

  /** Like {@link #check}, with the catalog as it is now. */
  void checkAgain(ReplayBuffer buffer, boolean rowsOnly) {
    later = null;
    check(buffer, rowsOnly);
  }

  /** Refuses if it must. Only the first call reads the catalog. */
  void check(ReplayBuffer buffer, boolean rowsOnly) {
    Set<String> crossed = new LinkedHashSet<>();
    if (takesWholeSelection) {
      buffer.schemaChanges().forEach(notice -> crossed.add(notice.message()));
    }
    Operation first = buffer.first();
    Optional<TableName> unseen = Optional.empty();
    if (first != null) {
      if (later == null) {
        lastChange = catalog.refresh().lastSchemaChange();
        later = capture.log().schemaChanges(0, lastChange, first.no());
      }
      Range numbers = new Range(first.no(), requireNonNull(buffer.last()).no());
      requireRowsFit(buffer, later);
      later.stream()
          .filter(change -> change.operations().overlaps(numbers))
          .forEach(change -> crossed.add(message(change.notice())));
      // Found rows are stored by dbw itself, in a transaction that writes nothing else.
      unseen = rowsOnly || first.found() ? unseen : newAndUncaptured(first, later);
    }
    if (!rowsOnly && !crossed.isEmpty()) {
      String one = abridged(crossed.iterator().next());
      throw new UndoRefusedException(
          (crossed.size() == 1
                  ? "It would cross a schema change, which %s cannot take back: %s."
                      .formatted(command, one)
                  : "It would cross %d schema changes, which %s cannot take back. The first is %s."
                      .formatted(crossed.size(), command, one))
              + remedy());
    }
    if (unseen.isPresent()) {
      throw new UndoRefusedException(
          ("%1$s was new and had no triggers yet, so the history lacks what these transactions wrote"
                  + " to it. If they left it alone, say so with -t '~%1$s'.")
              .formatted(unseen.get()));
    }
    if (!rowsOnly && !takesWholeSelection && first != null && first.found()) {
      throw new UndoRefusedException(
          "No. %d was found in the new table %s, and may be part of the migration that created it."
                  .formatted(first.no(), first.table().name())
              + remedy());
    }
    // Flyway commits a migration, and then its entry in a transaction of its own. A selection that
    // starts with such an entry lacks the migration, and so shows no schema change.
    if (!rowsOnly && first != null && MigrationLedgers.include(first.table().name())) {
      throw new UndoRefusedException(
          "No. %d is an entry in %s, and the migration that it stands for would stay applied."
                  .formatted(first.no(), first.table().name())
              + remedy());
    }
  }

  /**
   * Refuses found rows of a table that was created before the mark at which the buffer starts. A
   * mark that is set with a config leaves other tables alone, so their rows can be found after it.
   */
  static void requireFoundRowsAfterMark(ReplayBuffer buffer) {
    Set<String> created =
        buffer.schemaChanges().stream()
            .filter(notice -> CREATIONS.contains(notice.cause()))
            .map(notice -> requireNonNull(notice.change()).latest().id())
            .collect(Collectors.toSet());
    for (Table table : buffer.withFoundRows()) {
      if (!created.contains(table.id())) {
        throw new UndoRefusedException(
            ("%1$s was not watched at the mark, so the rows that dbw has found in it may be older"
                    + " than the mark. Leave it out with -t '~%1$s'.")
                .formatted(table.name()));
      }
    }
  }

  /**
   * Finds a table that was created before an operation and got its triggers only after it. What was
   * written to it in between is among its found rows, which a selection of one transaction lacks.
   */
  private Optional<TableName> newAndUncaptured(Operation first, List<StoredChange> later) {
    if (lastChange == 0) {
      return Optional.empty();
    }
    Coverage coverage = catalog.coverage(first.at());
    Set<TableName> created = createdBefore(first, later);
    if (coverage.since().values().stream().anyMatch(first.at()::isBefore)) {
      // A running watch stores a creation a moment before it adds the triggers, and so perhaps
      // before the operation. Of such older ones, a table that is gone or renamed says nothing.
      createdBefore(first, capture.log().schemaChanges(0, lastChange, 0)).stream()
          .filter(coverage.since()::containsKey)
          .forEach(created::add);
    }
    return created.stream()
        .filter(table -> EventFilter.passes(table, shown))
        .filter(table -> !coverage.covers(table, first.at(), first.at()))
        .findFirst();
  }

  private static Set<TableName> createdBefore(Operation operation, List<StoredChange> changes) {
    return changes.stream()
        .filter(change -> change.afterNo() < operation.no())
        .map(StoredChange::notice)
        .filter(notice -> CREATIONS.contains(notice.cause()))
        .map(notice -> requireNonNull(notice.change()).latest().table().name())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  private String remedy() {
    return " To take back the rows and leave the schema as it is, use dbw %1$s --rows-only (in Java, %1$sRows)."
        .formatted(command);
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
