package com.dbw.test;

import com.dbw.Watcher;
import java.util.List;

/** The tables and columns that a watcher shows. */
record WatchOptions(List<String> tables, List<String> ignored, List<String> masked) {
  WatchOptions {
    tables = List.copyOf(tables);
    ignored = List.copyOf(ignored);
    masked = List.copyOf(masked);
  }

  WatchOptions withAllTables() {
    return new WatchOptions(List.of(), ignored, masked);
  }

  Watcher open(Watcher.Builder builder) {
    return builder
        .tables(tables.toArray(String[]::new))
        .ignore(ignored.toArray(String[]::new))
        .mask(masked.toArray(String[]::new))
        .open();
  }
}
