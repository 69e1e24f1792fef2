package com.dbw.h2;

import com.dbw.Column;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns canonical text into SQL. Most values are spelt as strings, which H2 converts to the
 * column's type, so that no stored text can act as SQL.
 */
final class Literals {
  private static final Set<String> BINARY =
      Set.of("BINARY", "BINARY VARYING", "BINARY LARGE OBJECT", "JAVA_OBJECT");

  private static final Pattern BYTES = Pattern.compile("\\\\x(\\p{XDigit}*+)");

  /** The next part of an array or a row. A string with quotes in it is several of them. */
  private static final Pattern PART =
      Pattern.compile(
          "\\G(?:(\\[)|(\\()|([])]|, |NULL|TRUE|FALSE|-?\\d++)|(\\\\x\\p{XDigit}*+)|(JSON )?'([^']*+)')");

  private Literals() {}

  /** Returns nothing if the text is not of the column's type, as in a forged record. */
  static Optional<String> of(Column column, String text) {
    if (isNested(column)) {
      return nested(text);
    } else if (BINARY.contains(column.type())) {
      return bytes(text);
    }
    return Optional.of(
        switch (column.kind()) {
          case JSON -> string(text) + " FORMAT JSON";
          case BOOLEAN -> text.equals("t") ? "TRUE" : "FALSE";
          case NUMBER ->
              column.type().matches(".*INT.*") && text.matches("-?\\d+") ? text : string(text);
          case TEXT -> string(text);
        });
  }

  static boolean isNested(Column column) {
    return column.type().endsWith(" ARRAY") || column.type().startsWith("ROW");
  }

  /** Spells a string, with escapes for control characters and for halves of surrogate pairs. */
  static String string(String text) {
    String doubled = text.replace("'", "''");
    if (text.codePoints().noneMatch(Literals::needsEscape)) {
      return "'" + doubled + "'";
    }
    StringBuilder escaped = new StringBuilder("U&'");
    doubled
        .codePoints()
        .forEach(
            c ->
                escaped.append(
                    needsEscape(c) || c == '\\' ? "\\%04x".formatted(c) : Character.toString(c)));
    return escaped.append("'").toString();
  }

  private static boolean needsEscape(int c) {
    return Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE;
  }

  private static Optional<String> bytes(String text) {
    Matcher hex = BYTES.matcher(text);
    return hex.matches() ? Optional.of("X'" + hex.group(1) + "'") : Optional.empty();
  }

  private static Optional<String> nested(String text) {
    StringBuilder sql = new StringBuilder();
    Matcher part = PART.matcher(text);
    int depth = 0;
    int end = 0;
    while ((end == 0 || depth > 0) && part.find()) {
      end = part.end();
      if (part.group(1) != null || part.group(2) != null) {
        depth++;
        sql.append(part.group(1) != null ? "ARRAY[" : "ROW(");
      } else if (part.group(3) != null) {
        depth -= "])".contains(part.group()) ? 1 : 0;
        sql.append(part.group());
      } else if (part.group(4) != null) {
        sql.append(bytes(part.group()).orElseThrow());
      } else {
        boolean isJson = part.group(5) != null;
        StringBuilder string = new StringBuilder(part.group(6));
        while (text.startsWith("'", end) && part.find()) {
          string.append('\'').append(part.group(6));
          end = part.end();
        }
        sql.append(string(string.toString())).append(isJson ? " FORMAT JSON" : "");
      }
    }
    return depth == 0 && end == text.length() && end > 0
        ? Optional.of(sql.toString())
        : Optional.empty();
  }
}
