package com.dbw.test;

import java.sql.Connection;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Where a test's database is, and which transaction its framework keeps open there. */
@FunctionalInterface
interface Access {

  Route route(ExtensionContext context);

  /** Tells whether the route is known before the test class's own set-up has run. */
  default boolean isReadyEarly() {
    return false;
  }

  /** Returns the connection of this thread's transaction, with all pending changes sent. */
  default Optional<Connection> flushedTransaction(ExtensionContext context) {
    return Optional.empty();
  }
}
