package com.dbw.jdbc.internal.capture;

import com.dbw.Table;
import com.dbw.jdbc.internal.sql.AffectedRows;
import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.sql.RowQuery;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.RowImage;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts the rows that a write is about to change, and reads and locks the stored ones. */
final class OldRowReader {
  private final InternalStatements errands;
  private final Vendor vendor;
  private final FailureGuard guard;
  private final Write write;
  private final WriteCall attempt;
  private final int rowLimit;
  private final List<List<RowImage>> locked = new ArrayList<>();
  private int room;
  private long changesBefore;

  /** The transaction already holds {@code used} of its {@code rowLimit} changes. */
  OldRowReader(
      InternalStatements errands,
      Vendor vendor,
      FailureGuard guard,
      Write write,
      WriteCall attempt,
      int rowLimit,
      int used) {
    this.errands = errands;
    this.vendor = vendor;
    this.guard = guard;
    this.write = write;
    this.attempt = attempt;
    this.rowLimit = rowLimit;
    this.room = rowLimit - used;
  }

  /** Returns the rows of each entry of the batch. */
  List<List<RowImage>> locked() {
    return locked;
  }

  /** Returns each row once. */
  List<RowImage> distinct() {
    Map<String, RowImage> distinct = new LinkedHashMap<>();
    locked.forEach(rows -> rows.forEach(row -> distinct.put(row.place(), row)));
    return List.copyOf(distinct.values());
  }

  /**
   * Fails if the rows were read for a batch, and more than its own entries may have changed them.
   */
  void confirm(Table table, int written) throws SQLException {
    if (locked.size() > 1) {
      guard.raise();
      CannotCaptureException.unless(
          !vendor.mayHaveChangedMore(table, changesBefore + written),
          "a trigger or cascade may have changed the table between the entries of the batch");
    }
  }

  void read(Table table) throws SQLException {
    AffectedRows reach = write.reach();
    if (reach instanceof AffectedRows.Selected selected) {
      count(selected.source());
    } else if (reach instanceof AffectedRows.Upserted upserted) {
      for (RowQuery source : upserted.sources()) {
        count(source);
      }
      lock(upserted.rows().apply(table), table);
    } else if (reach instanceof AffectedRows.Matched matched) {
      if (write.verb() == Write.Verb.DELETE && vendor.returnsDeletedRows()) {
        count(matched.rows());
      } else {
        lock(matched.rows(), table);
      }
    }
  }

  /** The driver holds all that a write gives back, so its size must be known beforehand. */
  private void count(RowQuery lookup) throws SQLException {
    guard.raise();
    String sql =
        "SELECT count(*) FROM (SELECT 1 %s FETCH FIRST %d ROWS ONLY) dbw_rows"
            .formatted(lookup.sql(), rowLimit + 1L);
    for (int entry = 0; entry < attempt.entries(); entry++) {
      take(
          errands
              .list(sql, attempt.binder(entry, lookup.parameters()), row -> row.getInt(1))
              .get(0));
    }
  }

  private void lock(RowQuery lookup, Table table) throws SQLException {
    guard.raise();
    for (int entry = 0; entry < attempt.entries(); entry++) {
      List<RowImage> rows =
          vendor.lock(
              write, lookup, attempt.binder(entry, lookup.parameters()), table, rowLimit + 1L);
      take(rows.size());
      locked.add(rows);
    }
    changesBefore = locked.size() > 1 ? vendor.changesTo(table) : 0;
  }

  /** Counts rows against the limit. */
  void take(int rows) {
    room -= rows;
    if (room < 0) {
      throw new CannotCaptureException(
          "the transaction changes more than " + rowLimit + " rows, which is the proxy's rowLimit");
    }
  }
}
