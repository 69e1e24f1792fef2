package com.dbw.it.support;

import org.junit.jupiter.api.AutoClose;

/** Gives each test a fresh database on the shared server. */
public abstract class DatabaseTest {
  @AutoClose protected final TestDatabase db = TestServer.shared().createDatabase();
}
