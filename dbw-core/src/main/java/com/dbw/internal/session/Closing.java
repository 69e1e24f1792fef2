package com.dbw.internal.session;

import java.util.Collection;
import java.util.function.Consumer;

/** Closes several things, of which some may fail. */
public final class Closing {
  private Closing() {}

  /** Goes on after a failure, and in the end throws the first, with the others suppressed. */
  public static <T> void all(Collection<T> things, Consumer<T> close) {
    RuntimeException failure = null;
    for (T thing : things) {
      try {
        close.accept(thing);
      } catch (RuntimeException e) {
        if (failure == null) {
          failure = e;
        } else {
          failure.addSuppressed(e);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
