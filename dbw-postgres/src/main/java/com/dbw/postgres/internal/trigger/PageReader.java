package com.dbw.postgres.internal.trigger;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.internal.text.RecordLiteral;
import com.dbw.postgres.internal.sql.Epoch;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one call of dbw.page into operations. */
final class PageReader {
  private static final int LONGEST_QUERY = 10_000;
  static final int HEADER_FIELDS = 9;

  private final Database database;
  private final Layouts layouts;
  private final Range wanted;
  private final boolean withQuery;
  private final List<Event> events = new ArrayList<>();
  private final List<Event> chunk = new ArrayList<>();
  private @Nullable Transaction transaction;
  private @Nullable String query;
  private long first;
  private long chunkFirst;
  private long chunkLast;
  private long transactionLast;
  private long no;

  PageReader(Database database, Layouts layouts, Range wanted, boolean withQuery) {
    this.database = database;
    this.layouts = layouts;
    this.wanted = wanted;
    this.withQuery = withQuery;
  }

  Page read(ResultSet rows) throws SQLException {
    while (rows.next()) {
      byte op = rows.getBytes(1)[0];
      if (op == 'C') {
        endChunk();
        startChunk(rows);
      } else {
        add(op, rows);
      }
    }
    endChunk();
    if (transaction == null) {
      return new Page(events, new Range(wanted.last() + 1, wanted.last()), false);
    }
    long last = Math.min(chunkLast, wanted.last());
    return new Page(events, new Range(first, last), last < transactionLast);
  }

  private void startChunk(ResultSet row) throws SQLException {
    RecordLiteral header = new RecordLiteral(row.getBytes(4), HEADER_FIELDS, null);
    chunkFirst = Long.parseLong(Objects.requireNonNull(header.text(0)));
    if (transaction == null) {
      first = Math.max(chunkFirst, wanted.first());
    } else if (chunkFirst != chunkLast + 1) {
      events.add(lost(chunkLast + 1, chunkFirst - 1, "someone has deleted their numbers"));
    }
    chunkLast = Long.parseLong(Objects.requireNonNull(header.text(1)));
    transactionLast = Long.parseLong(Objects.requireNonNull(header.text(2)));
    no = chunkFirst - 1;
    query = withQuery ? statement(row.getString(6)) : null;
    transaction = transaction(database, header, time(row));
  }

  /** Reads the transaction from what dbw.header gives. */
  static Transaction transaction(Database database, RecordLiteral header, Instant at) {
    return new Transaction(
        database,
        Objects.requireNonNull(header.text(3)),
        at,
        header.text(4),
        header.text(5),
        header.text(6),
        header.text(7),
        header.text(8));
  }

  /** Records get their numbers by counting, so with one missing, none of the chunk's is sure. */
  private void endChunk() {
    if (no == chunkLast) {
      events.addAll(chunk);
    } else {
      events.add(
          lost(
              Math.max(chunkFirst, wanted.first()),
              Math.min(chunkLast, wanted.last()),
              "someone has deleted records from dbw.dbw_audit"));
    }
    chunk.clear();
  }

  private void add(byte op, ResultSet row) throws SQLException {
    String started = withQuery ? row.getString(6) : null;
    if (started != null) {
      query = statement(started);
    }
    no++;
    if (no >= wanted.first() && no <= wanted.last()) {
      try {
        chunk.add(operation(op, row));
      } catch (IllegalArgumentException e) {
        chunk.add(lost(no, no, String.valueOf(e.getMessage())));
      }
    }
  }

  private Operation operation(byte op, ResultSet row) throws SQLException {
    Table table = layouts.find(present(row.getBytes(3)));
    Transaction current = Objects.requireNonNull(transaction);
    if (op == 'T') {
      return new Operation(no, current, time(row), Kind.TRUNCATE, table, null, null, query);
    }
    int columns = table.columns().size();
    RecordLiteral image = new RecordLiteral(present(row.getBytes(4)), columns, null);
    Row state = new Row(table, image.values());
    return switch (op) {
      case 'I' -> new Operation(no, current, time(row), Kind.INSERT, table, null, state, query);
      case 'F' ->
          new Operation(no, current, time(row), Kind.INSERT, table, null, state, null, true);
      case 'D' -> new Operation(no, current, time(row), Kind.DELETE, table, state, null, query);
      case 'U' -> {
        Row after =
            new Row(table, new RecordLiteral(present(row.getBytes(5)), columns, image).values());
        yield new Operation(no, current, time(row), Kind.UPDATE, table, state, after, query);
      }
      default -> throw new IllegalArgumentException("its kind is not known");
    };
  }

  private static byte[] present(byte @Nullable [] text) {
    if (text == null) {
      throw new IllegalArgumentException("its text is missing, or not valid in its encoding");
    }
    return text;
  }

  static Instant time(ResultSet row) throws SQLException {
    return Epoch.instant(ByteBuffer.wrap(row.getBytes(2)).getLong());
  }

  private static @Nullable String statement(@Nullable String text) {
    if (text == null || text.isEmpty()) {
      return null;
    }
    return text.codePointCount(0, text.length()) <= LONGEST_QUERY
        ? text
        : text.substring(0, text.offsetByCodePoints(0, LONGEST_QUERY)) + "...";
  }

  private Notice lost(long from, long to, String cause) {
    String numbers = from == to ? "No. " + from : "No. " + from + " to " + to;
    return Notice.now(
        database, Notice.Cause.UNREADABLE, null, numbers + " cannot be read: " + cause + ".");
  }
}
