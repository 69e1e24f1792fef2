package com.dbw.test;

import com.dbw.internal.connection.Connector;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/** The databases of a test run. Thread-safe. */
final class SharedDatabases implements Stored {
  private final Map<Route, Connector> connectors = new ConcurrentHashMap<>();
  private final Map<String, SharedDatabase> byAddress = new ConcurrentHashMap<>();

  @SuppressWarnings("deprecation") // JUnit 5 lacks the successor of getOrComputeIfAbsent
  static SharedDatabases of(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(Namespace.GLOBAL)
        .getOrComputeIfAbsent(
            SharedDatabases.class, key -> new SharedDatabases(), SharedDatabases.class);
  }

  Connector connector(Route route) {
    return connectors.computeIfAbsent(route, Route::connector);
  }

  SharedDatabase at(Route route) {
    return byAddress.computeIfAbsent(
        connector(route).address(), address -> new SharedDatabase(this));
  }

  @Override
  public void close() {
    byAddress.values().forEach(SharedDatabase::close);
  }
}
