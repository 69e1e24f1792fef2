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
  private final InternalStatements statements;
  private final Vendor vendor;
  private final FailureGuard guard;
  private final Write write;
  private final WriteCall writeCall;
  private final int rowLimit;
  private final List<List<RowImage>> locked = new ArrayList<>();
  private int remaining;
  private long changesBefore;

  /** The transaction already holds {@code used} of its {@code rowLimit} changes. */
  OldRowReader(
      InternalStatements statements,
      Vendor vendor,
      FailureGuard guard,
      Write write,
      WriteCall writeCall,
      int rowLimit,
      int used) {
    this.statements = statements;
    this.vendor = vendor;
    this.guard = guard;
    this.write = write;
    this.writeCall = writeCall;
    this.rowLimit = rowLimit;
    this.remaining = rowLimit - used;
  }

  /** Returns the rows of each entry of the batch. */
  List<List<RowImage>> locked() {
    return locked;
  }

  /** Returns each row once. */
  List<RowImage> distinct() {
    Map<String, RowImage> distinct = new LinkedHashMap<>();
    locked.forEach(rows -> rows.forEach(row -> distinct.put(row.address(), row)));
    return List.copyOf(distinct.values());
  }

  /**
   * Checks that a batch's old rows were still current when each entry ran. They were all read
   * before the first entry, whose trigger or cascade may have changed a row that a later entry
   * updates.
   */
  void confirm(Table table, int written) throws SQLException {
    if (locked.size() > 1) {
      guard.begin();
      CannotCaptureException.unless(
          !vendor.mayHaveChangedMore(table, changesBefore + written),
          "a trigger or cascade may have changed the table between the entries of the batch");
    }
  }

  void read(Table table) throws SQLException {
    AffectedRows affectedRows = write.affectedRows();
    if (affectedRows instanceof AffectedRows.FromQuery selected) {
      count(selected.source());
    } else if (affectedRows instanceof AffectedRows.Upserted upserted) {
      for (RowQuery source : upserted.sources()) {
        count(source);
      }
      lock(upserted.rows().apply(table), table);
    } else if (affectedRows instanceof AffectedRows.Matched matched) {
      if (write.verb() == Write.Verb.DELETE && vendor.returnsDeletedRows()) {
        count(matched.rows());
      } else {
        lock(matched.rows(), table);
      }
    }
  }

  /** Counts rows before the write, since the driver will hold all that it returns in memory. */
  private void count(RowQuery rowQuery) throws SQLException {
    guard.begin();
    String sql =
        "SELECT count(*) FROM (SELECT 1 %s FETCH FIRST %d ROWS ONLY) dbw_rows"
            .formatted(rowQuery.sql(), rowLimit + 1L);
    for (int entry = 0; entry < writeCall.entries(); entry++) {
      take(
          statements
              .list(sql, writeCall.binder(entry, rowQuery.parameters()), row -> row.getInt(1))
              .get(0));
    }
  }

  private void lock(RowQuery rowQuery, Table table) throws SQLException {
    guard.begin();
    for (int entry = 0; entry < writeCall.entries(); entry++) {
      List<RowImage> rows =
          vendor.lock(
              write,
              rowQuery,
              writeCall.binder(entry, rowQuery.parameters()),
              table,
              rowLimit + 1L);
      take(rows.size());
      locked.add(rows);
    }
    changesBefore = locked.size() > 1 ? vendor.changesTo(table) : 0;
  }

  /** Counts rows against the limit. */
  void take(int rows) {
    remaining -= rows;
    if (remaining < 0) {
      throw new CannotCaptureException(
          "the transaction changes more than " + rowLimit + " rows, which is the proxy's rowLimit");
    }
  }
}
