package com.dbw.postgres.internal.wal.value;

/**
 * How a column, an element or a bound is stored.
 *
 * @param length in bytes, or -1 if each value has a header that says
 */
public record FieldLayout(int length, int alignment, ValueDecoder decoder) {
  /** Makes one from the catalog's {@code attlen} and {@code attalign}, or a type's equivalents. */
  public static FieldLayout of(int length, String alignment, ValueDecoder decoder) {
    return new FieldLayout(length, 1 << Math.max(0, "csid".indexOf(alignment)), decoder);
  }
}
