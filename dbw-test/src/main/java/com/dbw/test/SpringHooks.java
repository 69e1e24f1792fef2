package com.dbw.test;

import java.util.ArrayList;
import java.util.List;

/**
 * What extensions want done from within Spring's own callback, which JUnit calls before theirs.
 * Spring makes its listeners itself, so the thread is all that they share with an extension.
 */
final class SpringHooks {
  private static final ThreadLocal<List<Runnable>> PENDING =
      ThreadLocal.withInitial(ArrayList::new);

  private SpringHooks() {}

  /** Adds work for the next {@link #take} on this thread, unless the result is closed first. */
  static StoreResource add(Runnable hook) {
    PENDING.get().add(hook);
    return () -> PENDING.get().remove(hook);
  }

  static List<Runnable> take() {
    List<Runnable> hooks = PENDING.get();
    PENDING.remove();
    return hooks;
  }
}
