package com.dbw.postgres.internal.sql;

import com.dbw.TableName;
import com.dbw.internal.text.SqlNames;
import org.jspecify.annotations.Nullable;

/**
 * Puts names and values into SQL text, where they cannot be bound. The result is safe inside a
 * {@link #BODY} quote, whatever standard_conforming_strings says, and on a terminal.
 */
public final class Quote {
  /** A dollar quote that nothing quoted here can end. */
  public static final String BODY = "$dbw$";

  private Quote() {}

  public static String name(String name) {
    return isPlain(name) ? SqlNames.quote(name) : "U&" + escaped(SqlNames.quote(name), "\\+%06X");
  }

  public static String name(TableName table) {
    String schema = table.schema();
    return schema == null ? name(table.name()) : name(schema) + "." + name(table.name());
  }

  /** Returns a constant of type regclass, whose syntax has no escapes of its own. */
  public static String regclass(TableName table) {
    return regclassName(table) + "::regclass";
  }

  /** Returns a string constant that to_regclass takes. */
  public static String regclassName(TableName table) {
    String schema = table.schema();
    return literal(
        (schema == null ? "" : SqlNames.quote(schema) + ".") + SqlNames.quote(table.name()));
  }

  /** Returns a string constant, or NULL. */
  public static String literal(@Nullable String text) {
    if (text == null) {
      return "NULL";
    }
    String doubled = text.replace("'", "''");
    return isPlain(text) ? "'" + doubled + "'" : "E'" + escaped(doubled, "\\U%08X") + "'";
  }

  private static boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == '\\' || isUnsafe(text, i)) {
        return false;
      }
    }
    return true;
  }

  /** Tells whether the character at an index could act on a terminal, or end a dollar quote. */
  public static boolean isUnsafe(String text, int index) {
    int code = text.codePointAt(index);
    if (code >= ' ' && code <= '~') {
      return code == '$' && text.startsWith("$dbw", index);
    }
    return switch (Character.getType(code)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }

  private static String escaped(String text, String form) {
    StringBuilder out = new StringBuilder(text.length() + 16);
    for (int i = 0; i < text.length(); ) {
      int code = text.codePointAt(i);
      if (code == '\\') {
        out.append("\\\\");
      } else if (code == '\n' && form.startsWith("\\U")) {
        out.append("\\n");
      } else if (isUnsafe(text, i)) {
        out.append(String.format(form, code));
      } else {
        out.appendCodePoint(code);
      }
      i += Character.charCount(code);
    }
    return out.toString();
  }
}
