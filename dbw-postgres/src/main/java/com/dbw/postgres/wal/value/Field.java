package com.dbw.postgres.wal.value;

/**
 * How a column, an element or a bound is stored.
 *
 * @param length in bytes, or -1 if each value has a header that says
 */
public record Field(int length, int alignment, Decoder decoder) {
  /** Makes one from the catalog's {@code attlen} and {@code attalign}, or a type's equivalents. */
  public static Field of(int length, String alignment, Decoder decoder) {
    return new Field(length, 1 << Math.max(0, "csid".indexOf(alignment)), decoder);
  }
}
