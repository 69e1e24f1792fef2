package com.dbw.internal.local;

import static java.util.Objects.requireNonNull;

import com.dbw.Event;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Writer;
import com.dbw.internal.local.LocalHistory.Parts;
import com.dbw.spi.AuditLog;
import com.dbw.spi.HistorySearch;
import com.dbw.spi.Sequences;
import com.dbw.spi.TableReader;
import com.dbw.spi.UndoLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** A local history, followed by that of the installation which continues it. Either may lack. */
record JoinedLog(LocalHistory history, AuditLog database) implements AuditLog {

  @Override
  public Extent advance() {
    return extent(AuditLog::advance, false);
  }

  @Override
  public Extent advanceWithSchema() {
    return extent(AuditLog::advanceWithSchema, true);
  }

  @Override
  public Extent advanceLive() {
    return extent(AuditLog::advanceLive, true);
  }

  @Override
  public Extent advanceChecking(BooleanSupplier check) {
    history.lookAgainIfAbsent();
    return history.parts().installation() == null
        ? AuditLog.super.advanceChecking(check)
        : extent(log -> log.advanceChecking(check), true);
  }

  private Extent extent(Function<AuditLog, Extent> advance, boolean withSchema) {
    history.lookAgainIfAbsent();
    return history.ask(
        known -> {
          Extent own = known.installation() == null ? null : advance.apply(database);
          boolean isNew = own != null && !own.installation().equals(known.installation());
          Parts parts = isNew ? history.join(requireNonNull(own).installation()) : known;
          LocalLog local = (withSchema ? history.withSchema(parts) : parts).local();
          if (own == null || local == null) {
            return own == null ? requireNonNull(local).extentAt(history.now()) : own;
          }
          Extent earlier = local.advance();
          boolean adjoins = own.stored().first() == earlier.stored().last() + 1;
          return new Extent(
              own.installation(),
              own.lineage(),
              own.lineageStart(),
              adjoins ? new Range(earlier.stored().first(), own.stored().last()) : own.stored(),
              earlier.gaps() + own.gaps(),
              own.now(),
              Math.max(earlier.lastSchemaChange(), own.lastSchemaChange()));
        });
  }

  @Override
  public List<StoredChange> schemaChanges(long afterId, long lastId, long reachingNo) {
    return fromBoth(log -> log.schemaChanges(afterId, lastId, reachingNo));
  }

  @Override
  public boolean await(Duration longest) throws InterruptedException {
    return history.parts().latest(database).await(longest);
  }

  @Override
  public Page read(Range range, boolean withQuery) {
    return history.ask(
        parts -> {
          AuditLog log = parts.holding(range.first(), database);
          Page page = log.read(range, withQuery);
          // The local part may be deleted or expired, and the range go on beyond it.
          return page.covers().isEmpty() && !log.equals(parts.latest(database))
              ? database.read(range, withQuery)
              : page;
        });
  }

  @Override
  public Optional<HistorySearch> search() {
    return database.search().map(own -> new JoinedSearch(history, own));
  }

  @Override
  public Optional<TableReader> tableReader() {
    return database.tableReader();
  }

  @Override
  public List<Gap> gaps() {
    return fromBoth(AuditLog::gaps);
  }

  @Override
  public Optional<String> instance() {
    return database.instance();
  }

  @Override
  public List<Table> layouts() {
    return fromBoth(AuditLog::layouts);
  }

  @Override
  public Map<TableName, List<TableName>> ancestors() {
    Map<TableName, List<TableName>> all = new HashMap<>();
    fromBoth(log -> List.of(log.ancestors())).forEach(more -> LocalLog.addAncestors(more, all));
    return all;
  }

  @Override
  public OptionalLong firstSince(Instant time) {
    return fromBoth(log -> log.firstSince(time).stream().boxed().toList()).stream()
        .mapToLong(Long::longValue)
        .min();
  }

  @Override
  public Optional<Range> transaction(String id) {
    return history.ask(
        parts -> {
          AuditLog earliest = parts.logs(database).get(0);
          AuditLog latest = parts.latest(database);
          return latest
              .transaction(id)
              .or(() -> earliest.equals(latest) ? Optional.empty() : earliest.transaction(id));
        });
  }

  @Override
  public Optional<Range> transactionOf(long no) {
    return history.ask(parts -> parts.holding(no, database).transactionOf(no));
  }

  @Override
  public List<Event> uncommitted(Connection connection, long afterNo, boolean withQuery)
      throws SQLException {
    return database.uncommitted(connection, afterNo, withQuery);
  }

  @Override
  public String sessionOf(Connection connection) throws SQLException {
    return database.sessionOf(connection);
  }

  @Override
  public Optional<Writer> writerOf(Connection connection) throws SQLException {
    return database.writerOf(connection);
  }

  @Override
  public Optional<String> appNameProperty() {
    return database.appNameProperty();
  }

  @Override
  public List<OpenWrite> openWrites() {
    return fromBoth(AuditLog::openWrites);
  }

  @Override
  public void deleteThrough(long no) {
    Parts parts = history.parts();
    if (parts.installation() != null) {
      database.deleteThrough(no);
    }
    if (parts.local() != null && !history.stored().isEmpty()) {
      history.deleteThrough(no);
    }
  }

  @Override
  public void mark(String name, long no) {
    database.mark(name, no);
  }

  @Override
  public void deleteMark(String name) {
    database.deleteMark(name);
  }

  @Override
  public Optional<Sequences> sequences() {
    return database.sequences();
  }

  @Override
  public Map<String, Mark> marks() {
    return history.ask(parts -> parts.latest(database).marks());
  }

  @Override
  public Optional<UndoLog> undoLog() {
    return database.undoLog().map(own -> new JoinedUndoLog(history, database));
  }

  private <T> List<T> fromBoth(Function<AuditLog, List<T>> question) {
    return history.ask(parts -> parts.fromBoth(database, question));
  }
}
