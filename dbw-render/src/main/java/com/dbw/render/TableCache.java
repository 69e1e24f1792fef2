package com.dbw.render;

import com.dbw.Table;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** What a format has worked out per table instance. Bounded, since a watch may run for months. */
final class TableCache<T> {
  private static final int CAPACITY = 1024;

  private final IdentityHashMap<Table, T> entries = new IdentityHashMap<>();

  @Nullable T get(Table table) {
    return entries.get(table);
  }

  T put(Table table, T entry) {
    if (entries.size() == CAPACITY) {
      entries.clear();
    }
    entries.put(table, entry);
    return entry;
  }
}
