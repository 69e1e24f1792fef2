package com.dbw.query;

import com.dbw.Column;
import com.dbw.Column.Kind;
import com.dbw.spi.QuerySupport;
import com.dbw.spi.QuerySupport.Cell;
import com.dbw.spi.QuerySupport.Field;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads a result through plain JDBC, and writes bytes and times in dbw's canonical text. */
final class JdbcReader implements QuerySupport.Reader {
  private static final DateTimeFormatter DATE_TIME =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  @Override
  public void begin(Connection connection) throws SQLException {
    try {
      connection.setReadOnly(true);
    } catch (SQLException e) {
      LoggerFactory.getLogger(JdbcReader.class).debug("Only the rollback keeps it read-only", e);
    }
    connection.setAutoCommit(false);
  }

  @Override
  public Field field(ResultSet result, int position) throws SQLException {
    ResultSetMetaData about = result.getMetaData();
    String typeName = String.valueOf(about.getColumnTypeName(position)).toLowerCase(Locale.ROOT);
    int type = about.getColumnType(position);
    if (type == Types.BIT && about.getPrecision(position) <= 1) {
      type = Types.BOOLEAN;
    } else if (typeName.equals("uuid") || typeName.equals("json")) {
      type = Types.OTHER; // some drivers call them binary
    }
    return new Field(
        new Column(about.getColumnLabel(position), typeName, kind(type, typeName)),
        Objects.requireNonNullElse(about.getTableName(position), ""),
        Objects.requireNonNullElse(about.getColumnName(position), ""),
        cell(result, position, type));
  }

  private static Kind kind(int type, String typeName) {
    return switch (type) {
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.NUMERIC,
          Types.DECIMAL,
          Types.REAL,
          Types.FLOAT,
          Types.DOUBLE ->
          Kind.NUMBER;
      case Types.BOOLEAN -> Kind.BOOLEAN;
      default -> typeName.equals("json") ? Kind.JSON : Kind.TEXT;
    };
  }

  private static Cell cell(ResultSet row, int at, int type) {
    return switch (type) {
      case Types.BOOLEAN ->
          () -> {
            boolean value = row.getBoolean(at);
            return row.wasNull() ? null : Cell.of(value ? "t" : "f");
          };
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
          () -> text(row.getBytes(at), bytes -> "\\x" + HexFormat.of().formatHex(bytes));
      case Types.TIMESTAMP -> () -> text(row.getObject(at, LocalDateTime.class), DATE_TIME::format);
      case Types.TIMESTAMP_WITH_TIMEZONE ->
          () ->
              text(
                  row.getObject(at, OffsetDateTime.class),
                  time -> DATE_TIME.format(time.withOffsetSameInstant(ZoneOffset.UTC)) + "+00");
      default -> () -> Cell.of(row.getString(at));
    };
  }

  private static <T> byte @Nullable [] text(@Nullable T value, Function<T, String> writer) {
    return value == null ? null : Cell.of(writer.apply(value));
  }
}
