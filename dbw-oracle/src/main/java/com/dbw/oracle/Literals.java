package com.dbw.oracle;

import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns canonical text into SQL that is ASCII, and the same under any session settings. */
final class Literals {
  /** Escaped, a piece still fits a literal's 4,000 bytes, and a line of SQL*Plus. */
  private static final int PIECE = 300;

  private static final int LONGEST_TEXT = 100_000;
  private static final int MOST_BYTES = 2000;

  private Literals() {}

  /** Returns why a value cannot be written exactly, or null. */
  static @Nullable String obstacle(OracleType type, String text) {
    return switch (type) {
      case XML, JSON -> "holds XML or JSON, which its text would not restore exactly";
      case NUMBER -> text.endsWith("Infinity") ? "is infinite, which has no literal" : null;
      case RAW, BLOB ->
          text.length() > 2 + 2 * MOST_BYTES
              ? "has more than 2,000 bytes, which no literal can hold"
              : null;
      default -> text.length() > LONGEST_TEXT ? "has more than 100,000 characters" : null;
    };
  }

  static String of(OracleType type, String text) {
    return switch (type) {
      case NUMBER -> text;
      case BOOLEAN -> text.equals("true") ? "TRUE" : "FALSE";
      case BINARY_FLOAT -> floating(text, "BINARY_FLOAT", "f");
      case BINARY_DOUBLE -> floating(text, "BINARY_DOUBLE", "d");
      case DATE -> "CAST(" + timestamp(text) + " AS DATE)";
      case TIMESTAMP, ZONED, LOCAL_ZONED -> timestamp(text);
      case MONTHS -> "TO_YMINTERVAL(" + text(text) + ")";
      case SECONDS -> "INTERVAL " + text(text) + " DAY(9) TO SECOND(9)";
      case RAW -> "HEXTORAW(" + text(text.substring(2)) + ")";
      case BLOB ->
          text.length() == 2 ? "EMPTY_BLOB()" : "TO_BLOB(" + of(OracleType.RAW, text) + ")";
      case CLOB -> lob("TO_CLOB", text);
      case NCLOB -> lob("TO_NCLOB", text);
      case NATIONAL_TEXT -> pieces(text, Literals::unicode);
      case ROWID -> "CHARTOROWID(" + text(text) + ")";
      case TEXT, UROWID, XML, JSON, OTHER -> text(text);
    };
  }

  /** Spells text of the database's character set. */
  static String text(String text) {
    return pieces(text, piece -> isPlain(piece) ? plain(piece) : "TO_CHAR(" + unicode(piece) + ")");
  }

  private static String lob(String function, String text) {
    return text.isEmpty()
        ? "EMPTY_CLOB()"
        : pieces(text, p -> function + "(" + (isPlain(p) ? plain(p) : unicode(p)) + ")");
  }

  private static String pieces(String text, UnaryOperator<String> spelling) {
    StringJoiner all = new StringJoiner("\n    || ").setEmptyValue("''");
    for (int start = 0, end; start < text.length(); start = end) {
      end = Math.min(text.length(), start + PIECE);
      if (end < text.length() && Character.isLowSurrogate(text.charAt(end))) {
        end++;
      }
      all.add(spelling.apply(text.substring(start, end)));
    }
    return all.toString();
  }

  private static boolean isPlain(String text) {
    return text.chars().allMatch(Literals::isPlain);
  }

  private static boolean isPlain(int unit) {
    return unit >= ' ' && unit <= '~';
  }

  private static String plain(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static String unicode(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (isPlain(unit) && unit != '\\') {
        escaped.append(unit);
      } else {
        escaped.append('\\').append(HexFormat.of().withUpperCase().toHexDigits(unit));
      }
    }
    return "UNISTR(" + plain(escaped.toString()) + ")";
  }

  private static String floating(String text, String type, String suffix) {
    return switch (text) {
      case "NaN" -> type + "_NAN";
      case "Infinity" -> type + "_INFINITY";
      case "-Infinity" -> "-" + type + "_INFINITY";
      default -> text + suffix;
    };
  }

  /** By its offset first, since a region's clock shows one hour twice a year. */
  private static String timestamp(String text) {
    String signed = text.endsWith(" BC") ? "-" + text.substring(0, text.length() - 3) : text;
    String[] parts = signed.split("[\\[\\]]", -1);
    String time =
        parts[0].replaceFirst("\\+00$", "+00:00").replaceFirst("([+-]\\d\\d:\\d\\d)$", " $1");
    return parts.length == 1
        ? "TIMESTAMP " + plain(time)
        : "(TIMESTAMP " + plain(time) + " AT TIME ZONE " + plain(parts[1]) + ")";
  }
}
