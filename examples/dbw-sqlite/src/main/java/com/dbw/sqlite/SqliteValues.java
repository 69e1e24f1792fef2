package com.dbw.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Value;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** Values on their way from a trigger to their text, and on to a literal. */
final class SqliteValues {
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?(e[-+]\\d+)?");
  private static final Pattern BYTES = Pattern.compile("\\\\x[0-9a-f]*");

  /** Text goes as hex, since length() counts code points, and stops at a NUL. */
  private static final String FIELD =
      """
      case typeof(%1$s) when 'null' then '-'
        when 'text' then (2 * length(cast(%1$s as blob)) + 1) || ':t' || hex(%1$s)
        when 'blob' then (2 * length(%1$s) + 1) || ':b' || hex(%1$s)
        else (length(quote(%1$s)) + 1) || ':n' || quote(%1$s) end""";

  private SqliteValues() {}

  /** Follows SQLite's rules for a column's affinity. */
  static Column column(String name, String type) {
    boolean number = type.toUpperCase(Locale.ROOT).matches("(?s).*(INT|REAL|FLOA|DOUB|NUM|DEC).*");
    return new Column(name, type, number ? Column.Kind.NUMBER : Column.Kind.TEXT);
  }

  /** Returns the expression for a value's field of an image. */
  static String field(String value) {
    return FIELD.formatted(value);
  }

  /** Any column can hold any type. A value whose text would pass for another type is not known. */
  static Value decode(Column column, String field) {
    char type = field.isEmpty() ? '?' : field.charAt(0);
    String rest = field.isEmpty() ? "" : field.substring(1);
    try {
      String text =
          switch (type) {
            case 'n' -> rest;
            case 'b' -> "\\x" + rest.toLowerCase(Locale.ROOT);
            case 't' ->
                UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(HexFormat.of().parseHex(rest)))
                    .toString();
            default -> throw new IllegalArgumentException("No such type.");
          };
      return typeOf(column, text) == type ? new Value.Text(text) : Value.Absent.UNKNOWN;
    } catch (CharacterCodingException e) {
      return Value.Absent.UNKNOWN;
    }
  }

  static String literal(Column column, String text) {
    return switch (typeOf(column, text)) {
      case 'n' -> text;
      case 'b' -> "x'" + text.substring(2) + "'";
      default -> text(text);
    };
  }

  static String text(String text) {
    return text.chars().anyMatch(Character::isISOControl)
        ? "cast(x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "' as text)"
        : "'" + text.replace("'", "''") + "'";
  }

  private static char typeOf(Column column, String text) {
    if (column.kind() == Column.Kind.TEXT) {
      String type = column.type().toUpperCase(Locale.ROOT);
      if (type.contains("CHAR") || type.contains("CLOB") || type.contains("TEXT")) {
        return 't';
      }
    }
    if (NUMBER.matcher(text).matches()) {
      return 'n';
    }
    return text.length() % 2 == 0 && BYTES.matcher(text).matches() ? 'b' : 't';
  }
}
