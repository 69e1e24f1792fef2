package com.dbw.postgres.internal.trigger;

import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.postgres.internal.catalog.CatalogFacts;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.Coverage;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.HistoryTransfer;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.CachedPlan;
import com.dbw.spi.Installation.Hierarchy;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.Storage;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Schema dbw and the triggers. Loads jOOQ, which is slow, only when something must be changed. */
final class PostgresInstallation implements Installation {
  private final Sql sql;
  private final WatchRegistry registry;
  private @Nullable Installer installer;

  PostgresInstallation(Sql sql) {
    this.sql = sql;
    this.registry = new WatchRegistry(sql);
  }

  private Installer installer() {
    if (installer == null) {
      installer = new Installer(sql, registry);
    }
    return installer;
  }

  @Override
  public String fingerprint(Watch watch) {
    return registry.fingerprint(watch);
  }

  @Override
  public Optional<CachedPlan> recall(Watch watch) {
    try {
      return registry.recall(watch);
    } catch (DatabaseException e) {
      if (e.reason() == Reason.UNAVAILABLE) {
        throw e;
      }
      return Optional.empty(); // the snapshot that follows says exactly what is wrong
    }
  }

  @Override
  public void remember(Watch watch, String fingerprint, String checksum, List<String> remarks) {
    installer().remember(watch, fingerprint, checksum, remarks);
  }

  @Override
  public Hierarchy hierarchy() {
    return CatalogFacts.hierarchy(sql);
  }

  @Override
  public Snapshot snapshot() {
    return installer().snapshot();
  }

  @Override
  public void install() {
    installer().install();
  }

  @Override
  public void register(Watch watch) {
    installer().register(watch);
  }

  @Override
  public void limitHistory(Watch watch, @Nullable Long bytes) {
    sql.update(
        "update dbw.dbw_watch set history_limit = n from nullif(?, 0) n"
            + " where id = ? and history_limit is distinct from n",
        bytes == null ? 0L : bytes,
        watch.id());
  }

  @Override
  public void attach(Watch watch, TableFacts table) {
    installer().attach(watch, table);
  }

  @Override
  public boolean release(Watch watch, WatchedTable table) {
    return installer().release(watch, table);
  }

  @Override
  public void unregister(Watch watch) {
    installer().removal().unregister(watch);
  }

  @Override
  public void purge() {
    installer().removal().purge();
  }

  @Override
  public Coverage coverage(Instant from) {
    return registry.coverage(from);
  }

  @Override
  public void reviewPauses() {
    sql.update("select dbw.review_lapses(), dbw.note_ancestors()");
  }

  @Override
  public boolean storeSchemaChanges() {
    Numbering.thenSelect(sql, "dbw.review_schema(false)", row -> row.getLong(1));
    return true;
  }

  @Override
  public Set<TableName> takenUpAsNew() {
    return Set.copyOf(
        sql.list(
            "select name[1], name[2] from dbw.dbw_definition where origin = 'read'",
            row -> new TableName(row.getString(1), row.getString(2))));
  }

  @Override
  public void passOver(Watch watch, List<TableFacts> tables) {
    if (!tables.isEmpty()) {
      sql.update(
          "select dbw.pass_over(?, ?::oid[])",
          watch.id(),
          tables.stream().map(TableFacts::id).toArray(String[]::new));
    }
  }

  @Override
  public boolean storeGap(String key, Notice gap) {
    TableName table = Objects.requireNonNull(gap.table());
    sql.update(
        "select dbw.store_gap(?, ?, ?, ?, ?)",
        key,
        gap.cause().name(),
        table.schema(),
        table.name(),
        gap.message());
    return true;
  }

  @Override
  public List<Gap> gapsReachingBackTo(long no) {
    return sql.list(
        "select * from dbw.gaps_reaching_back_to(?)", new GapReader(sql.link().database()), no);
  }

  @Override
  public boolean hasCompany() {
    return sql.one(
        """
        select exists (select from pg_catalog.pg_stat_activity
                       where datname = current_database() and application_name = 'dbw' and pid <> pg_backend_pid())
        """,
        row -> row.getBoolean(1));
  }

  @Override
  public Optional<HistoryTransfer> transfer() {
    return Optional.of(new PostgresHistoryTransfer(sql));
  }

  @Override
  public Storage storage() {
    return sql.one(
        """
        select (select count(*) from dbw.dbw_audit where tx <> 0),
               pg_total_relation_size('dbw.dbw_audit') + pg_total_relation_size('dbw.dbw_chunk')
               + pg_total_relation_size('dbw.dbw_truncated_rows')
        """,
        row -> new Storage(row.getLong(1), row.getLong(2)));
  }
}
