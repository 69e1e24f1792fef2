package com.dbw.postgres.internal.trigger;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.internal.text.RecordLiteral;
import com.dbw.postgres.internal.catalog.Catalog;
import com.dbw.postgres.internal.catalog.Relation;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.TableReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads a table's rows as capture would write them, in one snapshot. */
final class PostgresTableReader implements TableReader {
  private static final int ROWS_PER_FETCH = 500;

  /**
   * The lock precedes the snapshot, or a TRUNCATE in between would leave the table looking empty.
   * With row_security off, a policy that would hide rows is an error.
   */
  private static final String BEGIN =
      """
      set transaction isolation level repeatable read, read only;
      set local lock_timeout = '5s'; set local row_security = off; %s
      lock table %s in access share mode;
      select %s
      """;

  private final Sql sql;

  PostgresTableReader(Sql sql) {
    this.sql = sql;
  }

  @Override
  public Optional<Predicate<Transaction>> read(Table table, Consumer<Row> rows) {
    return read(table, "", rows);
  }

  @Override
  public void readMatching(Table table, Map<Integer, String> values, Consumer<Row> rows) {
    StringJoiner where = new StringJoiner(" and ", " where ", "").setEmptyValue("");
    values.forEach(
        (position, text) -> {
          Column column = table.columns().get(position);
          if (isComparable(column.type(), text)) {
            where.add("t." + Quote.name(column.name()) + " = " + literal(column, text));
          }
        });
    var unused = read(table, where.toString(), rows);
  }

  /** The usual types of keys, with a text that the server is sure to accept for them. */
  private static boolean isComparable(String type, String text) {
    return switch (type) {
      case "smallint", "integer", "bigint" -> text.matches("-?\\d{1,18}");
      case "uuid" -> text.matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
      case "text", "character varying" -> text.matches("[ -~]*");
      default -> false;
    };
  }

  private static String literal(Column column, String text) {
    return column.kind() == Column.Kind.NUMBER ? text : Quote.literal(text);
  }

  private Optional<Predicate<Transaction>> read(Table table, String where, Consumer<Row> rows) {
    boolean isPartitioned =
        Catalog.readByIds(sql, Set.of(table.id())).relations().stream()
            .anyMatch(
                each -> each.id().equals(table.id()) && each.kind() == Relation.Kind.PARTITIONED);
    String source = (isPartitioned ? "" : "only ") + Quote.name(table.name());
    return sql.link()
        .call(
            connection -> {
              connection.setAutoCommit(false);
              try {
                return Optional.of(read(connection, source, where, table, rows));
              } finally {
                connection.rollback();
                connection.setAutoCommit(true);
              }
            });
  }

  private static Predicate<Transaction> read(
      Connection connection, String source, String where, Table table, Consumer<Row> rows)
      throws SQLException {
    String key =
        table.key().stream()
            .map(position -> "t." + Quote.name(table.columns().get(position).name()))
            .collect(Collectors.joining(", "));
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          BEGIN.formatted(ExactValues.each("set local ", "; ", true), source, OwnSettings.LOCAL));
      statement.setFetchSize(ROWS_PER_FETCH);
      String order = key.isEmpty() ? "" : " order by " + key;
      try (ResultSet result =
          statement.executeQuery(
              "select textin(record_out(t.*)) from " + source + " t" + where + order)) {
        while (result.next()) {
          RecordLiteral row = new RecordLiteral(result.getBytes(1), table.columns().size(), null);
          rows.accept(new Row(table, row.values()));
        }
      } catch (IllegalArgumentException e) {
        throw new DatabaseException(
            DatabaseException.Reason.OTHER, table.name() + " was altered just now. Try again.", e);
      }
      try (ResultSet snapshot = statement.executeQuery("select pg_current_snapshot()")) {
        snapshot.next();
        return visibleIn(snapshot.getString(1));
      }
    }
  }

  /** A snapshot reads {@code xmin:xmax:running,running}. */
  private static Predicate<Transaction> visibleIn(String snapshot) {
    String[] parts = snapshot.split(":", -1);
    long end = Long.parseLong(parts[1]);
    Set<String> running = Set.of(parts[2].split(",", -1));
    return committed -> Long.parseLong(committed.id()) < end && !running.contains(committed.id());
  }
}
