package com.dbw.internal.local;

import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.UndoLog.StoredUndo;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The index's entry for one installation of dbw in the database.
 *
 * @param after the last local number before its operations
 * @param shift what is added to its numbers. It is 0 unless another history has set them
 * @param changesBefore the schema changes between the previous run and this one
 */
record Run(
    String installation,
    Instant savedAt,
    long after,
    long shift,
    List<StoredChange> changesBefore,
    Contents contents) {

  /**
   * What an installation has stored beside its operations.
   *
   * @param masks the columns whose values were not saved
   */
  record Contents(
      List<Capture> captures,
      List<PlacedGap> gaps,
      List<StoredChange> changes,
      List<StoredUndo> undos,
      List<Table> layouts,
      Map<TableName, List<TableName>> ancestors,
      List<String> masks) {

    static final Contents NONE =
        new Contents(List.of(), List.of(), List.of(), List.of(), List.of(), Map.of(), List.of());

    Contents withLayouts(List<Table> other) {
      return new Contents(captures, gaps, changes, undos, other, ancestors, masks);
    }
  }

  /** A time for which a table had its triggers. */
  record Capture(TableName table, Instant from, Instant until) {}

  /** A gap, which may have begun as early as after operation {@code fromNo}. */
  record PlacedGap(Gap gap, long fromNo) {}

  /** Returns the tables that were created during this run, and captured by it. */
  List<TableName> takenUpAsNew() {
    Set<TableName> created =
        contents.changes.stream()
            .map(StoredChange::notice)
            .filter(notice -> notice.cause() == Notice.Cause.TABLE_CREATED)
            .map(Notice::table)
            .collect(Collectors.toSet());
    return contents.captures.stream().map(Capture::table).filter(created::contains).toList();
  }

  Run with(Contents other) {
    return new Run(installation, savedAt, after, shift, changesBefore, other);
  }
}
