package com.dbw.spi.portable;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one page of numbered records, and turns them into operations. */
final class PageReader {
  private static final int MOST_RECORDS = 2000;
  private static final int MOST_CHARACTERS = 1 << 20;

  /** A transaction is described by its last record, which is also the last to be deleted. */
  private static final String RECORDS =
      """
      select l.op_no, l.tx_last, l.made_at, l.op, l.layout_id,
        z.tx, z.made_at, z.db_user, z.app, z.client, z.session_id, z.tag, l.old_image, l.new_image
      from dbw_log l left join dbw_log z on z.op_no = l.tx_last
      where l.op_no between ? and ? order by l.op_no""";

  private final Sql sql;
  private final Backend backend;
  private final Layouts layouts;
  private final Database database;

  PageReader(Sql sql, Backend backend, Layouts layouts) {
    this.sql = sql;
    this.backend = backend;
    this.layouts = layouts;
    this.database = sql.link().database();
  }

  Page read(Range range) {
    long from = Math.max(1, range.first());
    while (from > 0 && from <= range.last()) {
      // Numbers have no gaps, so a range limits the page in any database's SQL.
      long to = Math.min(range.last(), from + MOST_RECORDS - 1);
      Optional<Page> page = sql.query(RECORDS, this::page, from, to);
      if (page.isPresent()) {
        return page.get();
      }
      from = sql.number("select min(op_no) from dbw_log where op_no > ?", to);
    }
    return new Page(List.of(), new Range(range.last() + 1, range.last()), false);
  }

  private Optional<Page> page(ResultSet records) throws SQLException {
    List<Event> events = new ArrayList<>();
    Transaction transaction = null;
    long no = 0;
    long transactionEnd = 0;
    long characters = 0;
    while (characters < MOST_CHARACTERS && records.next()) {
      long next = records.getLong(1);
      if (no > 0 && next != no + 1) {
        break; // records were deleted here; the next page starts after the hole, and reports it
      }
      no = next;
      if (transaction == null || no > transactionEnd) {
        transactionEnd = records.getLong(2);
        transaction = transaction(records);
      }
      String before = records.getString(13);
      String after = records.getString(14);
      characters += (before == null ? 0 : before.length()) + (after == null ? 0 : after.length());
      events.add(event(no, transaction, records, before, after));
    }
    return events.isEmpty()
        ? Optional.empty()
        : Optional.of(new Page(events, new Range(no - events.size() + 1, no), no < transactionEnd));
  }

  Transaction transaction(ResultSet record) throws SQLException {
    return new Transaction(
        database,
        String.valueOf(record.getString(6)),
        Micros.time(record.getLong(7)),
        record.getString(8),
        record.getString(9),
        record.getString(10),
        record.getString(11),
        record.getString(12));
  }

  Event event(
      long no,
      Transaction transaction,
      ResultSet record,
      @Nullable String before,
      @Nullable String after)
      throws SQLException {
    try {
      Operation.Kind kind = kind(record.getString(4));
      Table table = layouts.get(record.getString(5));
      return new Operation(
          no,
          transaction,
          Micros.time(record.getLong(3)),
          kind,
          table,
          kind == Operation.Kind.INSERT ? null : row(table, before),
          kind == Operation.Kind.DELETE ? null : row(table, after),
          null);
    } catch (IllegalArgumentException e) {
      // Without the exception's words, which may quote a masked value.
      String message = "No. %d cannot be read: its record in dbw_log is damaged.".formatted(no);
      return new Notice(
          database, transaction.at(), Notice.Kind.GAP, Notice.Cause.UNREADABLE, null, message);
    }
  }

  private static Operation.Kind kind(String letter) {
    return switch (letter) {
      case "I" -> Operation.Kind.INSERT;
      case "U" -> Operation.Kind.UPDATE;
      case "D" -> Operation.Kind.DELETE;
      default -> throw new IllegalArgumentException("No such operation.");
    };
  }

  Row row(Table table, @Nullable String image) {
    int width = table.columns().size();
    if (image == null) {
      return new Row(table, Collections.nCopies(width, Value.Absent.UNKNOWN));
    }
    List<Value> values = Image.fields(image);
    if (values.size() != width) {
      throw new IllegalArgumentException("The image does not fit its layout.");
    }
    for (int i = 0; i < width; i++) {
      if (values.get(i) instanceof Value.Text field) {
        values.set(i, backend.decode(table.columns().get(i), field.text()));
      }
    }
    return new Row(table, values);
  }
}
