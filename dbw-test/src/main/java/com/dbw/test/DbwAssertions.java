package com.dbw.test;

import com.dbw.Capture;
import com.dbw.Changes;

/**
 * Assertions on what a {@link com.dbw.Watcher} has captured. For the extension and its {@link
 * TestChanges}, AssertJ's own {@code assertThat} is enough.
 */
public final class DbwAssertions {
  private DbwAssertions() {}

  /** Starts assertions on changes. */
  public static ChangesAssert assertThat(Changes changes) {
    return new ChangesAssert(ChangesReader.of(changes));
  }

  /** Starts assertions on what has been committed so far. They can wait for more. */
  public static ChangesAssert assertThat(Capture capture) {
    return new ChangesAssert(
        ChangesReader.live(() -> new ChangesReader.Reading(capture.changes()), null));
  }
}
