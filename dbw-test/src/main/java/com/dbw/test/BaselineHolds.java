package com.dbw.test;

import com.dbw.Watcher;
import java.util.HashMap;
import java.util.Map;

/** The stored baselines that a test class or a test needs. Thread-safe. */
final class BaselineHolds implements StoreResource {
  private final Map<DatabaseBaseline, StoreResource> holds = new HashMap<>();

  synchronized void add(DatabaseBaseline database, Watcher through) {
    holds.computeIfAbsent(database, any -> database.hold(through));
  }

  @Override
  public synchronized void close() {
    holds.values().forEach(StoreResource::close);
    holds.clear();
  }
}
