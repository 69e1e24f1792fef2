package com.dbw.h2.engine;

import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Writes a row as the image that dbw_log holds, with each value in its canonical text. H2's own
 * text will not do for all types: it decodes bytes as UTF-8, and shows {@code ARRAY['a, b']} like
 * {@code ARRAY['a', 'b']}.
 */
public final class RowImage {
  /** A larger CLOB or BLOB is not known, since it would be copied in the application's heap. */
  private static final int LONGEST_LOB = 8 << 20;

  private RowImage() {}

  /** Writes the current row. */
  public static String of(ResultSet row) throws SQLException {
    ResultSetMetaData columns = row.getMetaData();
    StringBuilder image = new StringBuilder();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      if (isTooLong(row, columns, i)) {
        image.append('?');
        continue;
      }
      String text = text(row, columns, i);
      if (text == null) {
        image.append('-');
      } else {
        image.append(text.length()).append(':').append(text);
      }
    }
    return image.toString();
  }

  private static boolean isTooLong(ResultSet row, ResultSetMetaData columns, int i)
      throws SQLException {
    int type = columns.getColumnType(i);
    Object lob = type == Types.CLOB || type == Types.BLOB ? row.getObject(i) : null;
    return (lob instanceof Clob clob && clob.length() > LONGEST_LOB)
        || (lob instanceof Blob blob && blob.length() > LONGEST_LOB);
  }

  private static @Nullable String text(ResultSet row, ResultSetMetaData columns, int i)
      throws SQLException {
    if (columns.getColumnType(i) == Types.ARRAY) {
      Array array = row.getArray(i);
      return array == null ? null : elements(array.getResultSet());
    } else if (isRow(columns, i)) {
      ResultSet fields = row.getObject(i, ResultSet.class);
      return fields == null ? null : fields(fields);
    } else if (isBinary(columns, i)) {
      byte[] bytes = row.getBytes(i);
      return bytes == null ? null : "\\x" + HexFormat.of().formatHex(bytes);
    }
    String text = row.getString(i);
    if (text != null && columns.getColumnType(i) == Types.BOOLEAN) {
      return row.getBoolean(i) ? "t" : "f";
    }
    return text;
  }

  private static String elements(ResultSet array) throws SQLException {
    StringJoiner all = new StringJoiner(", ", "[", "]");
    while (array.next()) {
      all.add(nested(array, 2));
    }
    return all.toString();
  }

  private static String fields(ResultSet row) throws SQLException {
    StringJoiner all = new StringJoiner(", ", "(", ")");
    row.next();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      all.add(nested(row, i));
    }
    return all.toString();
  }

  /** Spells an element of an array, or a field of a row, much as SQL does. */
  private static String nested(ResultSet row, int i) throws SQLException {
    ResultSetMetaData columns = row.getMetaData();
    String text = text(row, columns, i);
    if (text == null) {
      return "NULL";
    } else if (isBinary(columns, i) || isRow(columns, i)) {
      return text;
    }
    return switch (columns.getColumnType(i)) {
      case Types.BOOLEAN -> text.equals("t") ? "TRUE" : "FALSE";
      case Types.ARRAY, Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> text;
      default ->
          (columns.getColumnTypeName(i).equals("JSON") ? "JSON '" : "'")
              + text.replace("'", "''")
              + "'";
    };
  }

  private static boolean isRow(ResultSetMetaData columns, int i) throws SQLException {
    return columns.getColumnType(i) == Types.OTHER
        && columns.getColumnTypeName(i).startsWith("ROW");
  }

  private static boolean isBinary(ResultSetMetaData columns, int i) throws SQLException {
    return switch (columns.getColumnType(i)) {
      case Types.BINARY -> !columns.getColumnTypeName(i).equals("UUID");
      case Types.VARBINARY, Types.BLOB, Types.JAVA_OBJECT -> true;
      default -> false;
    };
  }
}
