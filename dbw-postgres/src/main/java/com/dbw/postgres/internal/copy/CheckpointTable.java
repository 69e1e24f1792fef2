package com.dbw.postgres.internal.copy;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.EventTable.Checkpoint;
import com.dbw.spi.EventTable.Stamp;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table beside an events table in which copies note how far they have come. */
final class CheckpointTable {
  private final Sql sql;
  private final TableName events;
  private final TableName table;

  CheckpointTable(Sql sql, TableName events) {
    this.sql = sql;
    this.events = events;
    this.table = PostgresEventTables.companion(events, "_dbw_checkpoints");
  }

  TableName name() {
    return table;
  }

  /** See {@link com.dbw.spi.EventTable#checkpoints}. */
  Optional<List<Checkpoint>> read() {
    if (PostgresEventTables.find(sql, table).isEmpty()) {
      if (!isTrue("select has_schema_privilege(?, 'create')", events.schema())) {
        return Optional.empty();
      }
      PostgresEventTables.create(sql, table, "checkpoints.sql");
    }
    if (!isTrue(
        "select bool_and(has_table_privilege(?, p))"
            + " from unnest(array['select', 'insert', 'update', 'delete']) p",
        Quote.name(table))) {
      return Optional.empty();
    }
    sql.update(
        """
        delete from %s c where events_table = ? and watermark is not null
          and not exists (select from %s e where e.source = c.source and e.psn = c.watermark)
        """
            .formatted(Quote.name(table), Quote.name(events)),
        events.name());
    return Optional.of(
        sql.list(
            "select source, filter, psn, \"timestamp\", watermark from %s where events_table = ?"
                .formatted(Quote.name(table)),
            row ->
                new Checkpoint(
                    row.getString(1),
                    row.getString(2),
                    new Stamp(row.getLong(3), row.getLong(4)),
                    row.getObject(5, Long.class)),
            events.name()));
  }

  void save(Checkpoint checkpoint) {
    sql.update(
        """
        insert into %s values (?, ?, ?, ?, ?, ?::bigint)
        on conflict (events_table, source, filter) do update
        set (psn, "timestamp", watermark) = (excluded.psn, excluded.timestamp, excluded.watermark)
        """
            .formatted(Quote.name(table)),
        events.name(),
        checkpoint.source(),
        checkpoint.filter(),
        checkpoint.position().psn(),
        checkpoint.position().timestamp(),
        checkpoint.watermark());
  }

  private boolean isTrue(String query, @Nullable String value) {
    return sql.one(query, row -> row.getBoolean(1), value);
  }
}
