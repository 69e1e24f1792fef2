package com.dbw.spi.portable;

import com.dbw.Event;
import com.dbw.Transaction;
import com.dbw.spi.AuditLog.OpenWrite;
import com.dbw.spi.RowReader;
import com.dbw.spi.portable.Backend.SessionSql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the records of transactions that are still open. */
final class UncommittedRecords {
  /** The columns that {@link PageReader} expects. */
  private static final String OF_TRANSACTION =
      """
      select 0, 0, made_at, op, layout_id, tx, max(made_at) over (), db_user, app, client,
        session_id, tag, old_image, new_image
      from dbw_log where op_no = 0 and tx = %s order by id""";

  private static final String LATEST_BY_TABLE =
      """
      select max(id), 0, 0, 0, layout_id, tx, max(made_at), db_user, app, client, session_id, null
      from dbw_log where op_no = 0 group by layout_id, tx, db_user, app, client, session_id""";

  private final Sql sql;
  private final Layouts layouts;
  private final PageReader pages;

  UncommittedRecords(Sql sql, Layouts layouts, PageReader pages) {
    this.sql = sql;
    this.layouts = layouts;
    this.pages = pages;
  }

  /** Implements {@link com.dbw.spi.AuditLog#uncommitted}. */
  List<Event> of(Connection connection, SessionSql session, long afterNo) throws SQLException {
    String query = sql.qualified(OF_TRANSACTION.formatted(session.transactionId()));
    try (PreparedStatement statement = connection.prepareStatement(query);
        ResultSet records = statement.executeQuery()) {
      List<Event> events = new ArrayList<>();
      Transaction transaction = null;
      while (records.next()) {
        transaction = transaction == null ? pages.transaction(records) : transaction;
        long no = afterNo + events.size() + 1;
        events.add(
            pages.event(no, transaction, records, records.getString(13), records.getString(14)));
      }
      return events;
    }
  }

  /** Implements {@link com.dbw.spi.AuditLog#sessionOf}. */
  static String sessionOf(Connection connection, SessionSql session) throws SQLException {
    try (PreparedStatement statement =
            connection.prepareStatement("select " + session.sessionId());
        ResultSet result = statement.executeQuery()) {
      return RowReader.each(result, row -> row.getString(1)).get(0);
    }
  }

  /** Returns what READ UNCOMMITTED shows, less what a later query shows as committed. */
  List<OpenWrite> openWrites() {
    List<Map.Entry<Long, OpenWrite>> unnumbered =
        sql.link()
            .call(
                connection -> {
                  int level = connection.getTransactionIsolation();
                  connection.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
                  try {
                    return sql.list(LATEST_BY_TABLE, this::openWrite);
                  } finally {
                    connection.setTransactionIsolation(level);
                  }
                });
    return unnumbered.stream()
        .filter(each -> sql.number("select count(*) from dbw_log where id = ?", each.getKey()) == 0)
        .map(Map.Entry::getValue)
        .toList();
  }

  private Map.Entry<Long, OpenWrite> openWrite(ResultSet record) throws SQLException {
    return Map.entry(
        record.getLong(1),
        new OpenWrite(pages.transaction(record), layouts.get(record.getString(5)).name()));
  }
}
