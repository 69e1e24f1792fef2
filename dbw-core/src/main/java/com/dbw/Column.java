package com.dbw;

/**
 * A column as it was when its row changed.
 *
 * @param type the database's name for the type; for a domain, its base type
 * @param id identifies the column within its table across renames, as PostgreSQL's {@code attnum}
 *     does; 0 if the source does not know. A restore from a dump may give out other ids
 */
public record Column(String name, String type, Kind kind, int id) {

  /** Makes a column whose id is not known. */
  public Column(String name, String type, Kind kind) {
    this(name, type, kind, 0);
  }

  /** What a column's text holds, as far as outputs and comparisons need to know. */
  public enum Kind {
    /** An integer, decimal or float in the database's digits, or a word such as {@code NaN}. */
    NUMBER,
    /** {@code t}, {@code true} or {@code 1}; {@code f}, {@code false} or {@code 0}. */
    BOOLEAN,
    /** A JSON document. */
    JSON,
    /** Any other type. */
    TEXT
  }
}
