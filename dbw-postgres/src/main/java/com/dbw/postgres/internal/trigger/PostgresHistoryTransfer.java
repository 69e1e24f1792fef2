package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.catalog.CatalogScan;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.HistoryTransfer;
import java.sql.ResultSet;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Reads and writes the tables of transfer.sql. */
record PostgresHistoryTransfer(Sql sql) implements HistoryTransfer {

  @Override
  public boolean isInstalled() {
    return sql.query(
        """
        select from pg_catalog.pg_class c, pg_catalog.pg_namespace n
        where n.oid = relnamespace and nspname = 'dbw' and relname in ('dbw_state', 'dbw_audit', 'dbw_watch')
        """,
        ResultSet::next);
  }

  @Override
  public Instant now() {
    return sql.one("select pg_catalog.clock_timestamp()", row -> Sql.time(row, 1));
  }

  @Override
  public String databaseId() {
    return sql.one(
        """
        select system_identifier || '/' || oid from pg_catalog.pg_control_system(), pg_catalog.pg_database
        where datname = current_database()
        """,
        row -> row.getString(1));
  }

  @Override
  public List<TableVersion> tables() {
    return new CatalogScan(sql).versions();
  }

  @Override
  public void continueFrom(String installation, Continuation earlier) {
    sql.update(
        "select dbw.continue_from(?::uuid, ?, ?)",
        installation,
        earlier.history(),
        earlier.lastNo());
  }

  @Override
  public Optional<Continuation> continuation() {
    return sql
        .list(
            "select history, last_no from dbw.dbw_continuation",
            row -> new Continuation(row.getString(1), row.getLong(2)))
        .stream()
        .findFirst();
  }

  @Override
  public void expectUndo(long no, String transactionId) {
    sql.update(
        "insert into dbw.dbw_earlier_tx values (?, ?) on conflict do nothing", no, transactionId);
  }

  @Override
  public void addMasks(List<String> entries) {
    Object array = entries.toArray(String[]::new);
    sql.update("insert into dbw.dbw_mask select unnest(?::text[]) on conflict do nothing", array);
  }

  @Override
  public List<String> masks() {
    return sql.list("select entry from dbw.dbw_mask", row -> row.getString(1));
  }
}
