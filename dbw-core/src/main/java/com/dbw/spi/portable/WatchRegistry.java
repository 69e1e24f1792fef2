package com.dbw.spi.portable;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.Coverage;
import com.dbw.spi.Coverage.Pause;
import com.dbw.spi.Installation.CachedPlan;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Who watches which tables. Call the methods that write within {@link PortableLog#locked}. */
final class WatchRegistry {
  private final Sql sql;

  WatchRegistry(Sql sql) {
    this.sql = sql;
  }

  Map<Watch, List<WatchedTable>> read() {
    Map<Watch, List<WatchedTable>> all = new LinkedHashMap<>();
    sql.list("select id, who, pid, label_text from dbw_watch", WatchRegistry::watch)
        .forEach(watch -> all.put(watch, watchedTables(watch)));
    return all;
  }

  private static Watch watch(ResultSet row) throws SQLException {
    long pid = row.getLong(3);
    return new Watch(row.getString(1), row.getString(4), row.getString(2), pid == 0 ? null : pid);
  }

  private List<WatchedTable> watchedTables(Watch watch) {
    return sql.list(
        "select table_id, schema_name, table_name from dbw_listing where watch_id = ? order by 1",
        row ->
            new WatchedTable(
                row.getString(1), new TableName(row.getString(2), row.getString(3)), Map.of()),
        watch.id());
  }

  /** Returns a text that changes with a watch's entries. */
  String fingerprint(Watch watch) {
    return has(watch) + watchedTables(watch).toString() + owingGaps();
  }

  private boolean has(Watch watch) {
    return sql.number("select count(*) from dbw_watch where id = ?", watch.id()) > 0;
  }

  boolean isEmpty() {
    return sql.number("select count(*) from dbw_watch") == 0;
  }

  void add(Watch watch) {
    if (!has(watch)) {
      sql.update(
          "insert into dbw_watch (id, who, pid, label_text) values (?, ?, ?, ?)",
          watch.id(),
          watch.who(),
          Objects.requireNonNullElse(watch.pid(), 0L),
          watch.label());
    }
  }

  void remove(Watch watch) {
    sql.update("delete from dbw_watch where id = ?", watch.id());
  }

  Optional<CachedPlan> cached(Watch watch, String fingerprint) {
    return sql.first(
        "select checksum, remarks from dbw_watch where id = ? and fingerprint = ?",
        row ->
            new CachedPlan(
                fingerprint,
                row.getString(1),
                Image.texts(Objects.toString(row.getString(2), "")),
                watchedTables(watch)),
        watch.id(),
        fingerprint);
  }

  void remember(Watch watch, String fingerprint, String checksum, List<String> remarks) {
    sql.update(
        "update dbw_watch set fingerprint = ?, checksum = ?, remarks = ? where id = ?",
        fingerprint,
        checksum,
        Image.of(remarks),
        watch.id());
  }

  /** Returns since when a table has had its triggers, if any watch lists it. */
  Optional<Instant> since(String tableId) {
    long since = sql.number("select max(since_at) from dbw_listing where table_id = ?", tableId);
    return since == 0 ? Optional.empty() : Optional.of(Micros.time(since));
  }

  /**
   * Leaves out the {@code uncaptured} tables, which a watch may list although their triggers are
   * gone.
   */
  Coverage coverage(Instant from, Set<TableName> uncaptured) {
    Map<TableName, Instant> since = new HashMap<>();
    sql.list(
            "select schema_name, table_name, since_at from dbw_listing order by since_at",
            r -> Map.entry(new TableName(r.getString(1), r.getString(2)), r.getLong(3)))
        .forEach(entry -> since.put(entry.getKey(), Micros.time(entry.getValue())));
    since.keySet().removeAll(uncaptured);
    List<Pause> pauses =
        sql.list(
            "select schema_name, table_name, since_at, from_at, until_at from dbw_lapse"
                + " where until_at = 0 or until_at >= ?",
            r ->
                new Pause(
                    new TableName(r.getString(1), r.getString(2)),
                    Micros.time(r.getLong(3)),
                    Micros.time(r.getLong(4)),
                    r.getLong(5) == 0 ? Instant.MAX : Micros.time(r.getLong(5))),
            Micros.of(Coverage.storable(from)));
    return new Coverage(since, pauses);
  }

  void startPause(WatchedTable table, Instant since, Instant now) {
    sql.update(
        "insert into dbw_lapse (table_id, from_at, until_at, since_at, schema_name, table_name)"
            + " values (?, ?, 0, ?, ?, ?)",
        table.id(),
        Micros.of(now),
        Micros.of(since),
        table.name().schema(),
        table.name().name());
  }

  /** Returns the ids of the tables whose triggers dbw has removed and not yet put back. */
  List<String> paused() {
    return sql.texts("select table_id from dbw_lapse where until_at = 0");
  }

  void endPause(String tableId, Instant now) {
    sql.update(
        "update dbw_lapse set until_at = ? where table_id = ? and until_at = 0",
        Micros.of(now),
        tableId);
  }

  /** Returns the ids of the tables whose triggers were being replaced, with no gap stored yet. */
  List<String> owingGaps() {
    return sql.texts("select table_id from dbw_listing where owes_gap = 1 order by 1");
  }

  void oweGap(String tableId, boolean owes) {
    sql.update("update dbw_listing set owes_gap = ? where table_id = ?", owes ? 1 : 0, tableId);
  }

  boolean isListedByOthers(Watch watch, String tableId) {
    String others = "select count(*) from dbw_listing where table_id = ? and watch_id <> ?";
    return sql.number(others, tableId, watch.id()) > 0;
  }

  void list(Watch watch, Table table, Instant since) {
    unlist(watch, table.id());
    sql.update(
        "insert into dbw_listing (watch_id, table_id, schema_name, table_name, since_at)"
            + " values (?, ?, ?, ?, ?)",
        watch.id(),
        table.id(),
        table.name().schema(),
        table.name().name(),
        Micros.of(since));
  }

  void unlist(Watch watch, String tableId) {
    sql.update("delete from dbw_listing where watch_id = ? and table_id = ?", watch.id(), tableId);
  }
}
