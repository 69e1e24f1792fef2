package com.dbw.config;

import com.dbw.Names;
import com.dbw.TableName;
import com.dbw.UsageException;
import java.util.Collection;
import java.util.Map;
import java.util.function.BiPredicate;

/** The columns that tables have, against which the names that a user typed are checked. */
public record Columns(Map<TableName, ? extends Collection<String>> byTable) {

  /** Tells whether an entry without wildcards names none of them. */
  public boolean lack(String entry) {
    BiPredicate<TableName, String> named = ColumnList.matcher(entry);
    return !Glob.isGlob(entry)
        && byTable.entrySet().stream()
            .noneMatch(
                table -> table.getValue().stream().anyMatch(c -> named.test(table.getKey(), c)));
  }

  /** Returns a sentence, with a leading space, that offers the nearest column; or nothing. */
  public String suggestion(String typed) {
    return Names.suggestion(
        typed, byTable.values().stream().flatMap(Collection::stream).distinct().toList());
  }

  /**
   * Throws if a mask names no column but nearly names one, whose values would then show: it is
   * misspelt, or its table was renamed. A mask that is near nothing passes, since one list may
   * serve many databases.
   */
  public void checkMasks(ColumnList masks) {
    BiPredicate<TableName, String> masked = masks.matcher();
    for (String entry : masks.entries().stream().filter(this::lack).toList()) {
      String typed = entry.substring(entry.lastIndexOf('.') + 1);
      byTable.forEach(
          (table, columns) -> {
            for (String column : columns) {
              if (Names.isNearMiss(typed, column) && !masked.test(table, column)) {
                throw new UsageException(
                    "The mask '%s' names no column, so it would hide nothing. Did you mean '%s'? If not, end it with a *."
                        .formatted(
                            entry, typed.equals(entry) ? column : table.name() + "." + column));
              }
            }
          });
    }
  }
}
