package com.dbw.app;

import java.util.logging.LogManager;

/** Sets up the libraries' logs, before any of them is used. */
final class Logging {
  private Logging() {}

  static void configure(boolean debug) {
    System.setProperty("slf4j.internal.verbosity", "ERROR");
    if (debug) {
      System.setProperty("logback.configurationFile", "com/dbw/app/debug-log.xml");
    } else {
      // Starting logback would take longer than showing three operations.
      System.setProperty("slf4j.provider", "org.slf4j.helpers.NOP_FallbackServiceProvider");
    }
    // Silences java.util.logging, where drivers write URLs that may hold a password.
    LogManager.getLogManager().reset();
  }
}
