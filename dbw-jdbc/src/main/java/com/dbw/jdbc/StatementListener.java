package com.dbw.jdbc;

/** Sees every statement that the application executes, reads and failures included. */
@FunctionalInterface
public interface StatementListener {
  /**
   * Called on the application's thread before its call returns, so possibly by several threads at
   * once. An exception is logged, and does not reach the application.
   */
  void executed(Execution execution);
}
