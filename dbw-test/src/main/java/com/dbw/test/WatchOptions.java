package com.dbw.test;

import com.dbw.DbwException;
import com.dbw.Status;
import com.dbw.Watcher;
import java.util.List;

/**
 * The tables and columns that a watcher shows.
 *
 * @param needsAllWritable whether it is an error that a table which tests may write is not watched
 */
record WatchOptions(
    List<String> tables, List<String> ignored, List<String> masked, boolean needsAllWritable) {

  WatchOptions {
    tables = List.copyOf(tables);
    ignored = List.copyOf(ignored);
    masked = List.copyOf(masked);
  }

  WatchOptions withAllTables() {
    return new WatchOptions(List.of(), ignored, masked, needsAllWritable);
  }

  Watcher open(Watcher.Builder builder) {
    Watcher watcher =
        builder
            .tables(tables.toArray(String[]::new))
            .ignore(ignored.toArray(String[]::new))
            .mask(masked.toArray(String[]::new))
            .open();
    try {
      if (needsAllWritable) {
        requireAllWritable(watcher);
      }
      return watcher;
    } catch (RuntimeException e) {
      try (watcher) {
        throw e;
      }
    }
  }

  /** A watcher skips the tables that its role does not own, where a test would write unseen. */
  private static void requireAllWritable(Watcher watcher) {
    for (Status.TableStatus table : watcher.skippedButWritable()) {
      throw new DbwException(
          ("Tests could write to %1$s unseen: it %2$s. If they leave it alone, say so with"
                  + " tables(\"~%1$s\").")
              .formatted(table.name(), table.obstacle()));
    }
  }
}
