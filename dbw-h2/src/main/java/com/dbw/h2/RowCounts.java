package com.dbw.h2;

import static com.dbw.spi.portable.RowReplayer.quote;

import com.dbw.Table;
import com.dbw.h2.CatalogCache.Changes;
import com.dbw.h2.H2Catalog.Relation;
import com.dbw.h2.engine.TriggerName;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.portable.Sql;
import java.sql.Connection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables that were truncated. H2's TRUNCATE fires no trigger and leaves no trace, so
 * dbw_count has each table's rows at the start, and a +1 or -1 for each insert or delete since. A
 * table with fewer rows than that sum has lost them to TRUNCATE.
 */
final class RowCounts {
  /** The rows of dbw_count, beyond one for each table, at which they are added up. */
  private static final int MOST_UNSUMMED = 200;

  private final Sql sql;
  private final CatalogCache catalogs;

  /** By table id, for the tables that have lost rows. */
  private final Map<String, Loss> losses = new TreeMap<>();

  private final Map<String, Table> byTrigger = new HashMap<>();
  private @Nullable H2Catalog checked;
  private long moment;

  private record Loss(String counter, long rows) {}

  RowCounts(Sql sql, CatalogCache catalogs) {
    this.sql = sql;
    this.catalogs = catalogs;
  }

  /** Call it while the table is locked. */
  void start(Table table, TriggerName trigger) {
    sql.update(
        "INSERT INTO dbw.dbw_count (counter, n) SELECT ?, COUNT(*) FROM " + quote(table.name()),
        trigger.counter());
  }

  /** Implements {@link com.dbw.spi.portable.Backend#truncations}. */
  @SuppressWarnings("ReferenceEquality") // the cache gives a new instance after any DDL
  Map<String, String> truncations() {
    H2Catalog catalog = catalogs.get();
    if (catalog != checked) {
      checked = catalog;
      moment = -1;
      losses.clear();
      byTrigger.clear();
      for (Relation each : catalog.relations().values()) {
        each.trigger().ifPresent(name -> byTrigger.put(name.toString(), each.table()));
      }
    }
    try {
      catalogs.changesSince(moment).ifPresent(this::check);
    } catch (DatabaseException e) {
      // A table has just been dropped, or dbw_count is missing. Either leads to another look.
      if (!H2Errors.isNotFound(H2Errors.code(e))) {
        throw e;
      }
    }
    Map<String, String> tokens = new TreeMap<>();
    losses.forEach((id, loss) -> tokens.put(id, loss.counter + " " + loss.rows));
    return tokens;
  }

  private void check(Changes changes) {
    if (!changes.triggers().isEmpty()) {
      sumUpIfDue();
    }
    for (String trigger : changes.triggers()) {
      Table table = byTrigger.get(trigger);
      if (table != null) {
        check(table, TriggerName.parse(trigger).orElseThrow().counter());
      }
    }
    moment = changes.moment();
  }

  private void check(Table table, String counter) {
    long known = Optional.ofNullable(losses.get(table.id())).map(Loss::rows).orElse(0L);
    // COUNT(*) reads no rows, but may be off while another transaction commits. SUM(1) never is.
    if (lost(table, counter, "COUNT(*)") != known) {
      long rows = lost(table, counter, "COALESCE(SUM(1), 0)");
      if (rows == 0) {
        losses.remove(table.id());
      } else {
        losses.put(table.id(), new Loss(counter, rows));
      }
    }
  }

  /** Returns 0 for a table without a count, as when a cleaner has emptied dbw's tables too. */
  private long lost(Table table, String counter, String count) {
    return sql.number(
        "SELECT (SELECT SUM(n) FROM dbw.dbw_count WHERE counter = ?) - (SELECT %s FROM %s)"
            .formatted(count, quote(table.name())),
        counter);
  }

  private void sumUpIfDue() {
    // Within a reset, the commit would release its locks.
    if (sql.link().call(Connection::getAutoCommit)
        && sql.number("SELECT COUNT(*) FROM dbw.dbw_count") > byTrigger.size() + MOST_UNSUMMED) {
      sql.atomically(
          () ->
              sql.list(
                      "SELECT counter, SUM(n) FROM OLD TABLE (DELETE FROM dbw.dbw_count)"
                          + " GROUP BY counter",
                      row -> new Object[] {row.getString(1), row.getLong(2)})
                  .forEach(sum -> sql.update("INSERT INTO dbw.dbw_count VALUES (?, ?)", sum)));
    }
  }
}
