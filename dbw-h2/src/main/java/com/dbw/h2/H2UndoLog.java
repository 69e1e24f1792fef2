package com.dbw.h2;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.h2.H2Catalog.Relation;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoContext.Checkpoint;
import com.dbw.spi.UndoLog;
import com.dbw.spi.portable.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads and writes the tables of install.sql that undo and reset need. */
final class H2UndoLog implements UndoLog {
  private final Sql sql;
  private final H2Backend backend;
  private final AuditLog log;

  H2UndoLog(Sql sql, H2Backend backend, AuditLog log) {
    this.sql = sql;
    this.backend = backend;
    this.log = log;
  }

  /** Call it in the undo's transaction. */
  static void storeUndo(Sql sql, List<Range> takenBack) {
    for (Range range : takenBack) {
      sql.update(
          "INSERT INTO dbw.dbw_undo VALUES (dbw.dbw_transaction(), ?, ?)",
          range.first(),
          range.last());
    }
  }

  @Override
  public List<StoredUndo> undos() {
    return undosAfter(0);
  }

  @Override
  public List<StoredUndo> undosAfter(long no) {
    String wanted = "tx IN (SELECT tx FROM dbw.dbw_undo WHERE last_no >= ?)";
    Map<String, Range> own = new HashMap<>();
    sql.list(
            "SELECT tx, tx_first, tx_last FROM dbw.dbw_log"
                + " WHERE op_no >= ? AND op_no = tx_last AND "
                + wanted,
            H2UndoLog::rangeOfTransaction,
            no,
            no)
        .forEach(each -> own.put(each.getKey(), each.getValue()));
    List<StoredUndo> undos = new ArrayList<>();
    sql
        .list(
            "SELECT tx, first_no, last_no FROM dbw.dbw_undo WHERE " + wanted + " ORDER BY 2",
            H2UndoLog::rangeOfTransaction,
            no)
        .stream()
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())))
        .forEach(
            (tx, takenBack) -> {
              long last = takenBack.get(takenBack.size() - 1).last();
              undos.add(new StoredUndo(own.getOrDefault(tx, new Range(last + 1, last)), takenBack));
            });
    return undos;
  }

  private static Map.Entry<String, Range> rangeOfTransaction(ResultSet row) throws SQLException {
    return Map.entry(row.getString(1), new Range(row.getLong(2), row.getLong(3)));
  }

  /** H2 has no such operation: a TRUNCATE is a gap. */
  @Override
  public Optional<List<SequenceValue>> readTruncated(Operation truncate, Consumer<Row> rows) {
    return Optional.empty();
  }

  /** Call it in the transaction that winds the sequence back. */
  static void storeRewind(Sql sql, SequenceValue before) {
    sql.update(
        "INSERT INTO dbw.dbw_rewind SELECT dbw.dbw_transaction(), last_no, ?, ?, ? FROM dbw.dbw_state",
        before.name().schema(),
        before.name().name(),
        before.value());
  }

  @Override
  public List<SequenceValue> woundBackSince(long no) {
    return sql.list(
        """
        SELECT schema_name, sequence_name, next_value FROM dbw.dbw_rewind WHERE after_no >= ?
        UNION SELECT schema_name, sequence_name, next_value FROM dbw.dbw_rewind
        WHERE tx IN (SELECT tx FROM dbw.dbw_log WHERE op_no >= ?)""",
        H2UndoLog::value,
        no,
        no);
  }

  private static SequenceValue value(ResultSet row) throws SQLException {
    return new SequenceValue(H2Catalog.name(row, 1), row.getLong(3), false);
  }

  /** Call it in a transaction that has had the tables to itself since the checkpoint's number. */
  static void storeCheckpoint(Sql sql, Checkpoint next) {
    sql.update(
        "MERGE INTO dbw.dbw_checkpoint KEY (mark_name, scope_id)"
            + " VALUES (?, ?, ?, dbw.dbw_transaction(), ?, ?)",
        next.mark(),
        next.scope(),
        next.markedAt().toString(),
        next.no(),
        next.at().toString());
  }

  @Override
  public Optional<Mark> checkpoint(String name, Mark mark, String scope) {
    var unused = log.advance(); // so that the last reset's records have their numbers
    return sql.first(
        """
        SELECT COALESCE(
            (SELECT MAX(op_no) FROM dbw.dbw_log WHERE op_no > c.after_no AND tx = c.tx), after_no),
          read_at
        FROM dbw.dbw_checkpoint c WHERE mark_name = ? AND scope_id = ? AND marked_at = ?""",
        row -> new Mark(row.getLong(1), Instant.parse(row.getString(2))),
        name,
        scope,
        mark.at().toString());
  }

  @Override
  public Catalog catalog() {
    String version = backend.fingerprint();
    List<TableName> tables =
        backend.catalog().relations().values().stream()
            .filter(Relation::isTable)
            .map(each -> each.table().name())
            .toList();
    return new Catalog(version, tables);
  }

  static void deleteSequences(Sql sql, String mark) {
    sql.update("DELETE FROM dbw.dbw_mark_sequence WHERE mark_name = ?", mark);
  }

  /** Call it in the transaction that stores the mark. */
  static void storeSequences(Sql sql, H2Catalog catalog, String mark) {
    deleteSequences(sql, mark);
    for (Sequences.Sequence each : Sequences.read(sql, catalog).values()) {
      sql.update(
          "INSERT INTO dbw.dbw_mark_sequence VALUES (?, ?, ?, ?)",
          mark,
          each.next().name().schema(),
          each.next().name().name(),
          each.next().value());
    }
  }

  @Override
  public boolean hasSequencesAt(String mark) {
    return true;
  }

  @Override
  public List<Sequence> sequences(String mark) {
    Map<TableName, SequenceValue> marked = new HashMap<>();
    sql.list(
            "SELECT schema_name, sequence_name, next_value FROM dbw.dbw_mark_sequence"
                + " WHERE mark_name = ?",
            H2UndoLog::value,
            mark)
        .forEach(value -> marked.put(value.name(), value));
    List<Sequence> all = new ArrayList<>();
    Sequences.read(sql, backend.catalog())
        .forEach(
            (name, now) -> {
              SequenceValue then = marked.remove(name);
              all.add(new Sequence(name, true, then != null, now.next(), then, true, now.users()));
            });
    marked.forEach(
        (name, then) -> all.add(new Sequence(name, false, true, null, then, true, List.of())));
    return all;
  }
}
