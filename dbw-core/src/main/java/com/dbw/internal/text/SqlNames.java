package com.dbw.internal.text;

/** Identifiers in SQL text. */
public final class SqlNames {
  private SqlNames() {}

  /** Quotes a name as standard SQL does: {@code a"b} becomes {@code "a""b"}. */
  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
