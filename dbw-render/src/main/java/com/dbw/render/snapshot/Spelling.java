package com.dbw.render.snapshot;

import com.dbw.TableName;
import com.dbw.render.TerminalText;
import java.util.Locale;
import java.util.regex.Pattern;

/** How a snapshot writes names and text, so that no two read the same. */
final class Spelling {
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_$]+");

  /** The start of a word in angle brackets, such as {@code <now>} or {@code <orders#1>}. */
  private static final Pattern MARKER =
      Pattern.compile("<(?=now|today|previous|masked|unknown|absent|[^<>#]*+#(setup)?\\d)");

  private static final Pattern ROW_NAME = Pattern.compile("#(setup)?\\d+$");

  private Spelling() {}

  static String name(String name) {
    String escaped = escape(name, "\"");
    return WORD.matcher(escaped).matches()
        ? name
        : '"'
            + escaped.replace("<", "\\u003c").replace(">", "\\u003e").replace("#", "\\u0023")
            + '"';
  }

  /** Leaves out the usual schema. */
  static String table(TableName table) {
    String schema = table.schema();
    return schema == null || schema.equals("public") || schema.equals("PUBLIC")
        ? nameIn(table, table.name())
        : name(schema) + "." + name(table.name());
  }

  /**
   * Where a database turns plain names into capitals, they are turned back, so that one file serves
   * it and a database that does not.
   */
  static String nameIn(TableName table, String name) {
    if (!"PUBLIC".equals(table.schema()) || !name.matches("\\w+")) {
      return name(name);
    }
    return name.equals(name.toUpperCase(Locale.ROOT))
        ? name.toLowerCase(Locale.ROOT)
        : '"' + name + '"';
  }

  /**
   * Tells whether text could be misread without quotes.
   *
   * @param inHeader whether more may follow it on its line
   */
  static boolean needsQuotes(String text, boolean inHeader) {
    return text.isEmpty()
        || text.equals("NULL")
        || text.startsWith("'")
        || !text.equals(text.strip())
        || !text.equals(TerminalText.escape(text))
        || (inHeader && text.chars().anyMatch(c -> c == ' ' || c == ',' || c == '|'))
        || (text.contains("<") && MARKER.matcher(text).find())
        || (text.contains("#") && ROW_NAME.matcher(text).find());
  }

  /** Returns text as it stands between single quotes. */
  static String quoted(String text) {
    return MARKER.matcher(escape(text, "'")).replaceAll("\\\\<");
  }

  private static String escape(String text, String quote) {
    return TerminalText.escape(text.replace("\\", "\\\\").replace(quote, "\\" + quote));
  }
}
