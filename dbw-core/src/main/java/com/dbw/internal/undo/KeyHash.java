package com.dbw.internal.undo;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.internal.spill.HashIndex;
import java.util.List;
import java.util.Locale;

/**
 * Hashes a row's key so that keys which the database may take for equal have one hash, though they
 * differ as text: in case, padding or scale.
 */
public final class KeyHash {
  private KeyHash() {}

  /** Passes over the columns that the row lacks. */
  public static long of(long seed, Row row, List<String> columns) {
    long hash = seed;
    for (String name : columns) {
      int position = row.table().indexOf(name);
      if (position >= 0) {
        String text = row.get(position).toString().strip().toLowerCase(Locale.ROOT);
        boolean hasScale =
            row.table().columns().get(position).kind() == Column.Kind.NUMBER && text.contains(".");
        hash = HashIndex.hash(hash, hasScale ? text.replaceFirst("\\.?0*$", "") : text);
      }
    }
    return hash;
  }
}
