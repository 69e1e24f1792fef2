package com.dbw.spi;

import com.dbw.Column;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What standard SQL's types mean for the model, and their canonical text by plain JDBC. */
public final class SqlValues {
  private SqlValues() {}

  /** Describes a column by its type's name, in any case. */
  public static Column column(String name, String type) {
    return column(name, type, 0);
  }

  /** Like {@link #column(String, String)}, with its {@link Column#id}. */
  public static Column column(String name, String type, int id) {
    Column.Kind kind =
        switch (type.toLowerCase(Locale.ROOT)) {
          case "tinyint",
              "smallint",
              "integer",
              "bigint",
              "numeric",
              "decimal",
              "decfloat",
              "real",
              "float",
              "double precision" ->
              Column.Kind.NUMBER;
          case "boolean" -> Column.Kind.BOOLEAN;
          case "json", "jsonb" -> Column.Kind.JSON;
          default -> Column.Kind.TEXT;
        };
    return new Column(name, type, kind, id);
  }

  /** Returns a column's type in {@link Types}, corrected where drivers misreport it. */
  public static int type(ResultSetMetaData about, int position) throws SQLException {
    String name = about.getColumnTypeName(position);
    int type = about.getColumnType(position);
    if (type == Types.BIT && about.getPrecision(position) <= 1) {
      return Types.BOOLEAN;
    }
    // Some drivers call these binary.
    return "uuid".equalsIgnoreCase(name) || "json".equalsIgnoreCase(name) ? Types.OTHER : type;
  }

  /** Reads a value of a {@link #type} from the current row. Returns null for NULL. */
  public static @Nullable String text(ResultSet row, int position, int type) throws SQLException {
    switch (type) {
      case Types.BOOLEAN -> {
        boolean value = row.getBoolean(position);
        return row.wasNull() ? null : value ? "t" : "f";
      }
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB, Types.JAVA_OBJECT -> {
        byte[] bytes = row.getBytes(position);
        return bytes == null ? null : "\\x" + HexFormat.of().formatHex(bytes);
      }
      case Types.TIMESTAMP -> {
        LocalDateTime time = row.getObject(position, LocalDateTime.class);
        return time == null ? null : text(time);
      }
      case Types.TIMESTAMP_WITH_TIMEZONE -> {
        OffsetDateTime time = row.getObject(position, OffsetDateTime.class);
        return time == null
            ? null
            : text(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()) + "+00";
      }
      default -> {
        return row.getString(position);
      }
    }
  }

  private static String text(LocalDateTime time) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
  }
}
