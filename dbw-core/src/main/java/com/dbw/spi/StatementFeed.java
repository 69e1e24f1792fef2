package com.dbw.spi;

import java.util.function.Consumer;

/**
 * The statements of all connections that go through one JDBC proxy. Each of those connections
 * unwraps to it, also from inside a pool. So the test kit can count statements without knowing the
 * proxy. Thread-safe.
 */
public interface StatementFeed {

  /**
   * Gives a listener the text of each statement or batch from now on, on the thread that is about
   * to execute it. The text is empty if the proxy masks columns, whose values it could hold.
   */
  void add(Consumer<String> listener);

  /** Ends the calls to a listener. */
  void remove(Consumer<String> listener);
}
