package com.dbw.h2;

import static com.dbw.spi.portable.RowReplayer.quote;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.Writer;
import com.dbw.h2.H2Catalog.Relation;
import com.dbw.h2.H2Catalog.Trigger;
import com.dbw.h2.engine.RowImage;
import com.dbw.h2.engine.TriggerName;
import com.dbw.spi.AuditLog;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.RowReader;
import com.dbw.spi.Sequences;
import com.dbw.spi.UndoLog;
import com.dbw.spi.portable.Backend;
import com.dbw.spi.portable.Layouts;
import com.dbw.spi.portable.OwnTable;
import com.dbw.spi.portable.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Trigger capture on H2: one {@code CaptureTrigger} for each table. */
final class H2Backend implements Backend {
  private final Sql sql;
  private final OwnSchema schema;
  private final CatalogCache catalogs;
  private final RowCounts counts;
  private Map<TableName, Relation> lastRead = Map.of();

  H2Backend(Sql sql) {
    this.sql = sql;
    this.schema = new OwnSchema(sql);
    this.catalogs = new CatalogCache(sql);
    this.counts = new RowCounts(sql, catalogs);
  }

  H2Catalog catalog() {
    return catalogs.get();
  }

  @Override
  public Optional<String> ownSchema() {
    return Optional.of(OwnSchema.NAME);
  }

  @Override
  public Optional<Writer> writerOf(Connection connection) throws SQLException {
    try (PreparedStatement query =
            connection.prepareStatement("SELECT CURRENT_USER, @dbw_app, dbw.dbw_client()");
        ResultSet row = query.executeQuery()) {
      row.next();
      return Optional.of(new Writer(row.getString(1), row.getString(2), row.getString(3)));
    }
  }

  @Override
  public Optional<SessionSql> sessionSql() {
    return Optional.of(new SessionSql("SESSION_ID()", "dbw.dbw_transaction()"));
  }

  @Override
  public boolean readsUncommitted() {
    return true;
  }

  @Override
  public Optional<UndoLog> undoLog(AuditLog log) {
    return Optional.of(new H2UndoLog(sql, this, log));
  }

  @Override
  public void storeWithMark(String name) {
    H2UndoLog.storeSequences(sql, catalog(), name);
  }

  @Override
  public void deleteWithMark(String name) {
    H2UndoLog.deleteSequences(sql, name);
  }

  @Override
  public Optional<Sequences> sequences(AuditLog history) {
    return Optional.of(new H2Sequences(sql, catalogs, history));
  }

  @Override
  public Instant now() {
    return sql.query(
        "SELECT CURRENT_TIMESTAMP(9)",
        row -> {
          row.next();
          return row.getObject(1, OffsetDateTime.class).toInstant().truncatedTo(ChronoUnit.MICROS);
        });
  }

  /** H2 reads every row for a MIN with a condition. */
  @Override
  public String firstNumberQuery() {
    return "SELECT op_no FROM dbw.dbw_log WHERE op_no > 0 ORDER BY op_no FETCH FIRST ROW ONLY";
  }

  @Override
  public String fingerprint() {
    Map<String, String> truncations = truncations(); // which brings the digest up to date
    return catalogs.digest() + truncations;
  }

  @Override
  public List<Found> tables() {
    lastRead = catalog().relations();
    return lastRead.values().stream().map(Relation::found).toList();
  }

  @Override
  public Map<String, String> truncations() {
    return counts.truncations();
  }

  @Override
  public Set<OwnTable> ownTables() {
    return OwnTable.among(schema.objects());
  }

  @Override
  public boolean isSound() {
    return schema.isComplete();
  }

  @Override
  public void install(Set<OwnTable> missing) {
    if (!schema.objects().contains("dbw_count")) {
      dropAllTriggers(); // their counts are lost, so that any TRUNCATE would be too
    }
    schema.install(missing);
  }

  /** The trigger checks the table's shape itself, so one for an outdated layout does no harm. */
  @Override
  public boolean createTriggers(Table table) {
    Relation read = lastRead.get(table.name());
    if (read == null || !read.table().equals(table)) {
      return false;
    }
    return sql.transaction(
        () -> {
          if (!lock(table.name())) {
            return false;
          }
          // Another dbw may have been quicker.
          Relation now = read.withTriggers(H2Catalog.triggersOn(table.name(), sql));
          if (now.state() == Triggers.WORKING) {
            return false;
          }
          drop(table.name(), now.triggers());
          String counter = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
          TriggerName name = new TriggerName(Layouts.id(table), read.shape(), counter);
          ddl(
              "CREATE TRIGGER %s AFTER INSERT, UPDATE, DELETE ON %s FOR EACH ROW CALL '%s'"
                  .formatted(
                      quote(new TableName(table.name().schema(), name.toString())),
                      quote(table.name()),
                      H2Catalog.TRIGGER_CLASS));
          counts.start(table, name);
          return true;
        });
  }

  @Override
  public void dropTriggers(String tableId) {
    Optional<TableName> table =
        lastRead.keySet().stream().filter(name -> quote(name).equals(tableId)).findAny();
    table
        .or(
            () ->
                H2Catalog.triggers(sql).keySet().stream()
                    .filter(n -> quote(n).equals(tableId))
                    .findAny())
        .ifPresent(this::dropTriggers);
  }

  private void dropTriggers(TableName table) {
    sql.atomically(
        () -> {
          if (lock(table)) {
            drop(table, H2Catalog.triggersOn(table, sql));
          }
        });
  }

  private void drop(TableName table, List<Trigger> triggers) {
    triggers.stream()
        .filter(Trigger::isOwn)
        .map(trigger -> new TableName(table.schema(), trigger.name()))
        .distinct()
        .forEach(name -> ddl("DROP TRIGGER IF EXISTS " + quote(name)));
  }

  /** Locks a table until the transaction ends, and tells whether it still exists. */
  boolean lock(TableName table) {
    return sql.first(
            "SELECT dbw.dbw_lock(?, ?)", r -> r.getBoolean(1), table.schema(), table.name())
        .orElseThrow();
  }

  /** Runs DDL within the transaction. A rollback does not take it back. */
  private void ddl(String statement) {
    sql.first("SELECT dbw.dbw_ddl(?)", row -> true, statement);
  }

  @Override
  public void uninstall() {
    dropAllTriggers();
    schema.uninstall();
  }

  private void dropAllTriggers() {
    List<TableName> watched =
        H2Catalog.triggers(sql).entrySet().stream()
            .filter(table -> table.getValue().stream().anyMatch(Trigger::isOwn))
            .map(Map.Entry::getKey)
            .toList();
    if (!watched.isEmpty()) {
      schema.runScript(); // for the functions, which someone may have dropped
      watched.forEach(this::dropTriggers);
    }
  }

  @Override
  public Optional<RowReader<String>> imageWriter() {
    return Optional.of(RowImage::of);
  }

  @Override
  public Value decode(Column column, String field) {
    return new Value.Text(field);
  }
}
