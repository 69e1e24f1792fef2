package com.dbw.test;

import org.junit.jupiter.api.extension.ExtensionContext;

/** Closed with its JUnit store: as AutoCloseable from JUnit 5.13 on, before as the other type. */
@SuppressWarnings("deprecation")
interface Stored extends AutoCloseable, ExtensionContext.Store.CloseableResource {
  @Override
  void close();
}
