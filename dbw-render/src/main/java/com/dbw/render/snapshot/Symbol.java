package com.dbw.render.snapshot;

/**
 * Stands for a value that differs from run to run: a new row's generated key, or a random UUID. Its
 * number is given once the rows are in order. Two are equal only if they are the same object.
 */
final class Symbol {
  /** Marks a symbol's place in a text. It cannot come from a value, where it is escaped. */
  static final char PLACE = '\0';

  /** The name without its number, such as {@code orders#}. */
  final String stem;

  final boolean isRow;

  /** From 1; 0 until it is given. */
  int number;

  Symbol(String stem, boolean isRow) {
    this.stem = stem;
    this.isRow = isRow;
  }

  @Override
  public String toString() {
    return stem + number;
  }
}
