package com.dbw.spi.portable;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.Writer;
import com.dbw.spi.AuditLog;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Sequences;
import com.dbw.spi.TableReader;
import com.dbw.spi.UndoLog;
import com.dbw.spi.portable.Backend.SessionSql;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The history in dbw_log. Triggers insert records without a number, and readers number them with
 * {@link RecordNumberer}, under a lock that triggers never take.
 */
final class PortableLog implements AuditLog {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);
  private static final int LONGEST_MARK = 1000;
  private static final String TRUNCATION = "truncation ";

  private final Sql sql;
  private final Backend backend;
  private final Layouts layouts;
  private final PageReader pages;
  private final UncommittedRecords uncommitted;
  private final StoredSchemaChanges schemaChanges;
  private @Nullable StateRow seen;
  private @Nullable String checkedAt;

  PortableLog(Sql sql, Backend backend, Layouts layouts) {
    this.sql = sql;
    this.backend = backend;
    this.layouts = layouts;
    this.pages = new PageReader(sql, backend, layouts);
    this.uncommitted = new UncommittedRecords(sql, layouts, pages);
    this.schemaChanges = new StoredSchemaChanges(sql, backend, layouts, this::locked);
  }

  StoredSchemaChanges storedSchemaChanges() {
    return schemaChanges;
  }

  /** Runs work as one transaction, while no other dbw changes dbw's tables. */
  void locked(Runnable work) {
    sql.atomically(
        () -> {
          sql.execute(backend.lockState());
          work.run();
        });
  }

  @Override
  public Extent advance() {
    StateRow state = StateRow.read(sql);
    if (state.pending()) {
      locked(() -> RecordNumberer.run(sql, StateRow.read(sql).last()));
      state = StateRow.read(sql);
    }
    seen = state;
    return new Extent(
        state.installation(),
        state.installation(),
        state.start(),
        new Range(state.first(), state.last()),
        state.gaps(),
        backend.now(),
        state.lastSchemaChange());
  }

  @Override
  public Extent advanceWithSchema() {
    var unused = advance(); // so that a later change is known to follow these operations
    schemaChanges.store();
    return advance();
  }

  @Override
  public Extent advanceChecking(BooleanSupplier check) {
    String now = null;
    try {
      now = StateRow.read(sql).installation() + backend.fingerprint();
    } catch (DatabaseException e) {
      if (e.reason() != DatabaseException.Reason.NOT_INSTALLED) {
        throw e;
      }
    }
    if (now == null || !now.equals(checkedAt)) {
      checkedAt = check.getAsBoolean() ? now : null;
    }
    return advanceWithSchema();
  }

  @Override
  public List<StoredChange> schemaChanges(long afterId, long lastId, long reachingNo) {
    return schemaChanges.read(afterId, lastId, reachingNo);
  }

  /** Always returns true: a table may have been altered, which leaves no trace in dbw's tables. */
  @Override
  public boolean await(Duration longest) throws InterruptedException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < longest.toNanos()) {
      StateRow state = StateRow.read(sql);
      if (state.pending() || !state.equals(seen)) {
        break;
      }
      Thread.sleep(POLL_INTERVAL.toMillis());
    }
    return true;
  }

  @Override
  public Optional<TableReader> tableReader() {
    return backend.imageWriter().map(images -> new PortableTableReader(sql, pages, images));
  }

  @Override
  public Page read(Range range, boolean withQuery) {
    return pages.read(range);
  }

  /** Returns the id of the gap for a truncation, which is the same for each dbw that finds it. */
  static String truncationId(String tableId, String token) {
    return TRUNCATION + Layouts.digest(tableId + " " + token);
  }

  boolean hasGap(String id) {
    return sql.number("select count(*) from dbw_gap where id = ?", id) > 0;
  }

  /** Stores a gap, unless one has its id. Call it within {@link #locked}. */
  void storeGap(String id, long afterNo, TableName table) {
    if (hasGap(id)) {
      return;
    }
    sql.update(
        "insert into dbw_gap (id, after_no, made_at, schema_name, table_name)"
            + " values (?, ?, ?, ?, ?)",
        id,
        afterNo,
        Micros.of(backend.now()),
        table.schema(),
        table.name());
  }

  @Override
  public List<Gap> gaps() {
    return sql.list(
        "select id, after_no, made_at, schema_name, table_name from dbw_gap where not "
            + StoredSchemaChanges.IS_CHANGE
            + " order by 2, 3",
        row -> {
          TableName table = new TableName(row.getString(4), row.getString(5));
          boolean truncated = row.getString(1).startsWith(TRUNCATION);
          String message =
              truncated
                  ? table + " was truncated or rebuilt, which fires no trigger. Rows may be gone."
                  : table
                      + " was altered, or its trigger was missing or disabled. The trigger is made"
                      + " anew. Changes made meanwhile may be missing, or lack new columns.";
          Cause cause = truncated ? Cause.STATEMENT_NOT_CAPTURED : Cause.TRIGGERS_OFF;
          Instant at = Micros.time(row.getLong(3));
          return new Gap(
              row.getString(1),
              row.getLong(2),
              new Notice(sql.link().database(), at, Notice.Kind.GAP, cause, table, message));
        });
  }

  @Override
  public List<Table> layouts() {
    return List.copyOf(layouts.all());
  }

  @Override
  public OptionalLong firstSince(Instant time) {
    long first =
        sql.number(
            "select min(tx_first) from dbw_log where op_no > 0 and made_at >= ?", Micros.of(time));
    return first == 0 ? OptionalLong.empty() : OptionalLong.of(first);
  }

  @Override
  public Optional<Range> transaction(String id) {
    return range("tx = ? and op_no = tx_last order by op_no desc", id);
  }

  @Override
  public Optional<Range> transactionOf(long no) {
    return range("op_no = ? and op_no > 0", no);
  }

  private Optional<Range> range(String condition, Object value) {
    return sql.first(
        "select tx_first, tx_last from dbw_log where " + condition,
        row -> new Range(row.getLong(1), row.getLong(2)),
        value);
  }

  @Override
  public List<Event> uncommitted(Connection connection, long afterNo, boolean withQuery)
      throws SQLException {
    Optional<SessionSql> session = backend.sessionSql();
    return session.isPresent()
        ? uncommitted.of(connection, session.get(), afterNo)
        : AuditLog.super.uncommitted(connection, afterNo, withQuery);
  }

  @Override
  public String sessionOf(Connection connection) throws SQLException {
    Optional<SessionSql> session = backend.sessionSql();
    return session.isPresent()
        ? UncommittedRecords.sessionOf(connection, session.get())
        : AuditLog.super.sessionOf(connection);
  }

  @Override
  public List<OpenWrite> openWrites() {
    return backend.readsUncommitted() ? uncommitted.openWrites() : List.of();
  }

  @Override
  public Optional<Writer> writerOf(Connection connection) throws SQLException {
    return backend.writerOf(connection);
  }

  @Override
  public Optional<String> appNameProperty() {
    return backend.appNameProperty();
  }

  @Override
  public void deleteThrough(long no) {
    locked(() -> sql.update("delete from dbw_log where op_no between 1 and ?", no));
  }

  @Override
  public void mark(String name, long no) {
    if (name.getBytes(StandardCharsets.UTF_8).length > LONGEST_MARK) {
      throw new UsageException("A mark's name may have %d bytes at most.".formatted(LONGEST_MARK));
    }
    locked(
        () -> {
          backend.storeWithMark(name);
          sql.update("delete from dbw_mark where mark_name = ?", name);
          sql.update(
              "insert into dbw_mark (mark_name, op_no, made_at) values (?, ?, ?)",
              name,
              no,
              Micros.of(backend.now()));
        });
  }

  @Override
  public Optional<UndoLog> undoLog() {
    return backend.undoLog(this);
  }

  @Override
  public void deleteMark(String name) {
    sql.update("delete from dbw_mark where mark_name = ?", name);
    backend.deleteWithMark(name);
  }

  @Override
  public Optional<Sequences> sequences() {
    return backend.sequences(this);
  }

  @Override
  public Map<String, Mark> marks() {
    return sql
        .list(
            "select mark_name, op_no, made_at from dbw_mark",
            r -> Map.entry(r.getString(1), new Mark(r.getLong(2), Micros.time(r.getLong(3)))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
