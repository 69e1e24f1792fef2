package com.dbw.postgres.internal.trigger;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Coverage;
import com.dbw.spi.Coverage.Pause;
import com.dbw.spi.Installation.CachedPlan;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads which watches have which tables. It uses plain JDBC, so that a start with an unchanged
 * config does not load jOOQ.
 */
final class WatchRegistry {
  private static final String TABLES_BY_WATCH =
      """
      select t.rel, t.schema_name, t.table_name, t.part_ids, t.part_names, %s
      from dbw.dbw_watch w left join dbw.dbw_watched t on t.watch = w.id %s
      """;

  /**
   * Records that the triggers still work, so that a gap that is found later starts no earlier than
   * now. See verify.sql, and privileges.sql for row security, which can come at any time too.
   */
  private static final String VERIFY = "select dbw.verify(), dbw.follow_row_security(); ";

  private final Sql sql;

  WatchRegistry(Sql sql) {
    this.sql = sql;
  }

  String fingerprint(Watch watch) {
    return sql.one(VERIFY + "select dbw.fingerprint(?)", row -> row.getString(1), watch.id());
  }

  Optional<CachedPlan> recall(Watch watch) {
    return sql.query(
        VERIFY
            + TABLES_BY_WATCH.formatted(
                "w.fingerprint, w.checksum, w.remarks",
                "where w.id = ? and dbw.format_version() = ? and w.fingerprint = (select dbw.fingerprint(?))"),
        rows -> {
          if (!rows.next()) {
            return Optional.empty();
          }
          List<WatchedTable> tables = new ArrayList<>();
          CachedPlan cached =
              new CachedPlan(
                  rows.getString(6), rows.getString(7), List.of(Sql.texts(rows, 8)), tables);
          do {
            addTable(rows, tables);
          } while (rows.next());
          return Optional.of(cached);
        },
        watch.id(),
        Scripts.FORMAT_VERSION,
        watch.id());
  }

  Map<Watch, List<WatchedTable>> all() {
    return sql.query(
        TABLES_BY_WATCH.formatted("w.id, w.label, w.who, w.pid", "order by w.label, w.who"),
        rows -> {
          Map<Watch, List<WatchedTable>> watches = new LinkedHashMap<>();
          while (rows.next()) {
            Watch watch =
                new Watch(
                    rows.getString(6),
                    rows.getString(7),
                    rows.getString(8),
                    rows.getObject(9, Long.class));
            addTable(rows, watches.computeIfAbsent(watch, key -> new ArrayList<>()));
          }
          return watches;
        });
  }

  Coverage coverage(Instant from) {
    return sql.query(
        "select * from dbw.coverage(?)",
        rows -> {
          Map<TableName, Instant> since = new HashMap<>();
          List<Pause> pauses = new ArrayList<>();
          while (rows.next()) {
            TableName table = new TableName(rows.getString(1), rows.getString(2));
            if (rows.getString(4) == null) {
              since.put(table, Sql.time(rows, 3));
            } else {
              Instant until = rows.getString(5) == null ? Instant.MAX : Sql.time(rows, 5);
              pauses.add(new Pause(table, Sql.time(rows, 3), Sql.time(rows, 4), until));
            }
          }
          return new Coverage(since, pauses);
        },
        Coverage.storable(from).atOffset(ZoneOffset.UTC));
  }

  private static void addTable(ResultSet row, List<WatchedTable> tables) throws SQLException {
    if (row.getString(1) == null) {
      return;
    }
    String[] ids = Sql.texts(row, 4);
    String[] names = Sql.texts(row, 5);
    Map<String, String> partitions = new HashMap<>();
    for (int i = 0; i < ids.length; i++) {
      partitions.put(ids[i], names[i]);
    }
    tables.add(
        new WatchedTable(
            row.getString(1), new TableName(row.getString(2), row.getString(3)), partitions));
  }
}
