package com.dbw.postgres.internal.wal.catalog;

import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import java.time.Instant;
import java.util.List;

/**
 * A committed transaction that wrote to the catalog.
 *
 * @param commit the position of its commit record
 * @param steps in order of position
 */
record Migration(long commit, Instant at, List<Step> steps) {

  /**
   * One of its edits.
   *
   * @param mayConvert whether it wrote a column's row as {@code ALTER COLUMN … TYPE} does
   * @param newOptions a column's {@code attoptions} if it changed those, or else empty
   */
  record Step(Edit edit, boolean mayConvert, String newOptions) {}
}
