package com.dbw.test;

import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A value that JUnit closes with its store. JUnit looks for {@code AutoCloseable} from 5.13 on, and
 * for {@code CloseableResource} before.
 */
@SuppressWarnings("deprecation")
interface StoreResource extends AutoCloseable, ExtensionContext.Store.CloseableResource {
  @Override
  void close();
}
