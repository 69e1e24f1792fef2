package com.dbw.postgres.internal.trigger;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Writer;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.OpenWrite;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.HistorySearch;
import com.dbw.spi.RowReader;
import com.dbw.spi.Sequences;
import com.dbw.spi.TableReader;
import com.dbw.spi.UndoLog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** The history in schema dbw. Plain JDBC only: this is the reading loop. */
final class PostgresAuditLog implements AuditLog {
  /** A wait holds a snapshot, which CREATE INDEX CONCURRENTLY has to sit out. */
  private static final long LONGEST_WAIT_MS = 250;

  /** Looking often costs the server, so dbw does so only for a while after a change. */
  private static final Duration ALERT_FOR = Duration.ofSeconds(3);

  private static final int ALERT_STEP_MS = 2;
  private static final int IDLE_STEP_MS = 10;

  /** With more tables, a look at the catalog would be felt between a commit and the screen. */
  private static final int MOST_TABLES_LIVE = 200;

  private static final String PAGE = "select * from dbw.page(?, ?, ?)";
  private static final String SENDABLE_PAGE =
      """
      select op, at, dbw.sendable(layout),
             coalesce(dbw.sendable(image), case op when 'C' then regexp_replace(image, '[^ -~]', '_', 'g') end),
             dbw.sendable(new_image), case when query is not null then coalesce(dbw.sendable(query), '') end
      from dbw.page(?, ?, ?)
      """;

  /**
   * A transaction keeps its write locks until it ends. SELECT FOR UPDATE and LOCK TABLE run no
   * trigger, and so hold no lock on dbw_audit. A statement that changes no row gets no transaction
   * id. The server hides the address of another role's session.
   */
  private static final String OPEN_WRITES =
      """
      with held as materialized (
        select pid, relation from pg_catalog.pg_locks
        where granted and mode in ('RowExclusiveLock', 'AccessExclusiveLock')
          and database = (select oid from pg_catalog.pg_database where datname = current_database()))
      select distinct a.backend_xid::text, coalesce(a.xact_start, now()), pg_get_userbyid(a.usesysid),
             a.application_name, host(a.client_addr), a.pid, w.schema_name, w.table_name
      from held audit
      join held using (pid)
      join dbw.dbw_watched w on w.rel = coalesce(pg_partition_root(held.relation), held.relation)
      cross join lateral pg_catalog.pg_stat_get_activity(audit.pid) a
      where audit.relation = 'dbw.dbw_audit'::regclass and a.backend_xid is not null
      """;

  private final Sql sql;
  private final Layouts layouts;
  private final HistorySearch search;
  private final CatalogProbe probe;
  private String seen = "";
  private long lastNo;
  private long lastSchemaChange;
  private long lastChange = System.nanoTime();

  PostgresAuditLog(Sql sql) {
    this.sql = sql;
    this.layouts = new Layouts(sql);
    this.search = new PostgresSearch(sql, layouts);
    this.probe = new CatalogProbe(sql);
  }

  @Override
  public Extent advance() {
    return advance("(select last_change from dbw.dbw_catalog)");
  }

  @Override
  public Extent advanceWithSchema() {
    long known = lastSchemaChange;
    Extent extent = advance("dbw.review_schema(true)");
    // Storing a schema change numbers the operations that have committed meanwhile.
    return extent.lastSchemaChange() == known ? extent : advance();
  }

  @Override
  public Extent advanceChecking(BooleanSupplier check) {
    record Probed(Extent extent, @Nullable String plan) {}
    String plan = null;
    try {
      Probed probed =
          Numbering.thenSelect(
              sql,
              "*, (select last_change from dbw.dbw_catalog), " + probe.selectList(),
              row -> {
                probe.prepareUnlessPooled(row);
                return new Probed(extent(row), probe.plan(row));
              });
      if (probe.isChecked(probed.plan)) {
        return probed.extent;
      }
      plan = probed.plan;
    } catch (DatabaseException e) {
      if (e.reason() != DatabaseException.Reason.NOT_INSTALLED) {
        throw e;
      }
    }
    boolean passed = check.getAsBoolean();
    Extent extent = advanceWithSchema();
    probe.markChecked(passed ? plan : null);
    return extent;
  }

  @Override
  public Extent advanceLive() {
    // In this order, the changes that precede the numbered operations are all stored.
    return Numbering.thenSelect(
        sql,
        "*, dbw.review_schema(false, " + MOST_TABLES_LIVE + "), dbw.after_commit(snapshot) as next",
        row -> {
          Extent extent = extent(row);
          seen = row.getString("next"); // or the commit of the numbers would end the next wait
          return extent;
        });
  }

  @Override
  public List<StoredChange> schemaChanges(long afterId, long lastId, long reachingNo) {
    return afterId >= lastId
        ? List.of()
        : sql.query(
            "select * from dbw.schema_changes(?, ?, ?)",
            rows -> StoredDefinitions.read(sql.link().database(), rows),
            afterId,
            lastId,
            reachingNo);
  }

  private Extent advance(String lastSchemaChangeSql) {
    return Numbering.thenSelect(sql, "*, " + lastSchemaChangeSql, this::extent);
  }

  private Extent extent(ResultSet row) throws SQLException {
    seen = row.getString(1);
    Extent extent =
        new Extent(
            row.getString(2),
            row.getString(3),
            row.getLong(4),
            new Range(row.getLong(5), row.getLong(6)),
            row.getLong(7),
            Sql.time(row, 8),
            row.getLong(9));
    lastSchemaChange = extent.lastSchemaChange();
    if (extent.stored().last() != lastNo) {
      lastNo = extent.stored().last();
      lastChange = System.nanoTime();
    }
    return extent;
  }

  @Override
  public boolean await(Duration longest) {
    boolean alert = System.nanoTime() - lastChange < ALERT_FOR.toNanos();
    return sql.one(
        "select dbw.await(?, ?, ?)",
        row -> row.getBoolean(1),
        seen,
        (int) Math.min(longest.toMillis(), LONGEST_WAIT_MS),
        alert ? ALERT_STEP_MS : IDLE_STEP_MS);
  }

  @Override
  public Page read(Range range, boolean withQuery) {
    try {
      return read(PAGE, range, withQuery);
    } catch (DatabaseException e) {
      if (!isUnsendable(e)) {
        throw e;
      }
      return read(SENDABLE_PAGE, range, withQuery);
    }
  }

  /** Tells whether a text could not be converted between the database's encoding and UTF-8. */
  static boolean isUnsendable(DatabaseException error) {
    return List.of("22021", "22P05").contains(Sql.state(error));
  }

  private Page read(String query, Range range, boolean withQuery) {
    return sql.query(
        query,
        rows -> new PageReader(sql.link().database(), layouts, range, withQuery).read(rows),
        range.first() - 1,
        range.last(),
        withQuery);
  }

  @Override
  public List<Event> uncommitted(Connection connection, long afterNo, boolean withQuery)
      throws SQLException {
    if (isIdle(connection)) {
      return List.of();
    }
    // Under a savepoint, a failure here does not abort the user's transaction.
    Savepoint before = connection.getAutoCommit() ? null : connection.setSavepoint();
    try (PreparedStatement query =
        connection.prepareStatement("select * from dbw.uncommitted(?, ?)")) {
      query.setLong(1, afterNo);
      query.setBoolean(2, withQuery);
      Range all = new Range(afterNo + 1, Long.MAX_VALUE - 1);
      List<Event> events = new ArrayList<>(migrated(connection));
      events.addAll(
          new PageReader(sql.link().database(), layouts, all, withQuery)
              .read(query.executeQuery())
              .events());
      return events;
    } finally {
      if (before != null) {
        connection.rollback(before);
        connection.releaseSavepoint(before);
      }
    }
  }

  /** No other session sees what an open transaction has created or dropped. */
  private List<Notice> migrated(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      RowReader<Notice> notice =
          row -> {
            TableName table = new TableName(row.getString(1), row.getString(2));
            String message =
                "%s was created, renamed or dropped in the open transaction, or lost a partition. Not all that it did there can be seen.";
            return Notice.now(
                sql.link().database(), Notice.Cause.TABLE_ALTERED, table, message.formatted(table));
          };
      return RowReader.each(statement.executeQuery("select * from dbw.migrated()"), notice);
    }
  }

  @Override
  public String sessionOf(Connection connection) throws SQLException {
    return ask(connection, "select pg_backend_pid()", row -> row.getString(1));
  }

  @Override
  public Optional<Writer> writerOf(Connection connection) throws SQLException {
    return ask(
        connection,
        "select session_user, current_setting('application_name'), host(inet_client_addr())",
        row -> Optional.of(new Writer(row.getString(1), row.getString(2), row.getString(3))));
  }

  @Override
  public Optional<String> appNameProperty() {
    return Optional.of("ApplicationName");
  }

  @Override
  public List<OpenWrite> openWrites() {
    return sql.list(
        OPEN_WRITES,
        row ->
            new OpenWrite(
                new Transaction(
                    sql.link().database(),
                    row.getString(1),
                    Sql.time(row, 2),
                    row.getString(3),
                    row.getString(4),
                    row.getString(5),
                    row.getString(6),
                    null),
                new TableName(row.getString(7), row.getString(8))));
  }

  /** Reads one row through a connection of the user's, and leaves no new transaction open. */
  private static <T> T ask(Connection connection, String query, RowReader<T> row)
      throws SQLException {
    boolean begins = !connection.getAutoCommit() && isIdle(connection);
    try (Statement statement = connection.createStatement()) {
      return RowReader.each(statement.executeQuery(query), row).get(0);
    } finally {
      if (begins) {
        connection.rollback();
      }
    }
  }

  /** Without auto-commit, a query would then begin a transaction, and fix its snapshot. */
  private static boolean isIdle(Connection connection) throws SQLException {
    return connection.isWrapperFor(BaseConnection.class)
        && connection.unwrap(BaseConnection.class).getTransactionState() == TransactionState.IDLE;
  }

  @Override
  public List<Gap> gaps() {
    return sql.list(
        "select id, after_no, at, schema_name, table_name, message, cause from dbw.dbw_gap order by at",
        new GapReader(sql.link().database()));
  }

  @Override
  public Optional<String> instance() {
    return sql.one(
        "select extract(epoch from pg_postmaster_start_time())",
        row -> Optional.of(row.getString(1)));
  }

  @Override
  public List<Table> layouts() {
    return List.copyOf(layouts.all());
  }

  @Override
  public Map<TableName, List<TableName>> ancestors() {
    Map<TableName, List<TableName>> ancestors = new HashMap<>();
    sql.list(
        "select child[1], child[2], ancestor[1], ancestor[2] from dbw.dbw_ancestor",
        row ->
            ancestors
                .computeIfAbsent(
                    new TableName(row.getString(1), row.getString(2)), child -> new ArrayList<>())
                .add(new TableName(row.getString(3), row.getString(4))));
    return ancestors;
  }

  @Override
  public OptionalLong firstSince(Instant time) {
    return sql.one(
        "select min(first_no) from dbw.dbw_chunk where tx_at >= ?",
        row -> row.getObject(1) == null ? OptionalLong.empty() : OptionalLong.of(row.getLong(1)),
        time.atOffset(ZoneOffset.UTC));
  }

  @Override
  public Optional<Range> transaction(String id) {
    return id.matches("\\d{1,18}")
        ? numbers("where tx = ? order by last_no + 0 desc", Long.parseLong(id))
        : Optional.empty();
  }

  @Override
  public Optional<Range> transactionOf(long no) {
    return numbers("where last_no >= ? order by last_no", no);
  }

  private Optional<Range> numbers(String condition, long value) {
    return sql
        .list(
            "select tx_first, tx_last from dbw.dbw_chunk " + condition + " limit 1",
            row -> new Range(row.getLong(1), row.getLong(2)),
            value)
        .stream()
        .findFirst();
  }

  @Override
  public void deleteThrough(long no) {
    sql.update(
        "select dbw.delete_through(?); delete from dbw.dbw_schema_change where to_no < ?", no, no);
  }

  @Override
  public void mark(String name, long no) {
    sql.update(
        """
        insert into dbw.dbw_mark values (?, ?, clock_timestamp())
        on conflict (name) do update set no = excluded.no, at = excluded.at;
        select dbw.store_mark_sequences(?)
        """,
        name,
        no,
        name);
  }

  @Override
  public Optional<HistorySearch> search() {
    return Optional.of(search);
  }

  @Override
  public Optional<TableReader> tableReader() {
    return Optional.of(new PostgresTableReader(sql));
  }

  @Override
  public void deleteMark(String name) {
    sql.update(
        """
        delete from dbw.dbw_mark where name = ?; delete from dbw.dbw_mark_sequences where mark = ?;
        delete from dbw.dbw_checkpoint where mark = ?
        """,
        name,
        name,
        name);
  }

  @Override
  public Optional<Sequences> sequences() {
    return Optional.of(new PostgresSequences(sql));
  }

  @Override
  public Optional<UndoLog> undoLog() {
    return Optional.of(new PostgresUndoLog(sql, layouts));
  }

  @Override
  public Map<String, Mark> marks() {
    return sql.map(
        "select name, no, at from dbw.dbw_mark",
        row -> Map.entry(row.getString(1), new Mark(row.getLong(2), Sql.time(row, 3))));
  }
}
