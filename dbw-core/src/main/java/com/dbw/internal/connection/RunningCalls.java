package com.dbw.internal.connection;

import com.dbw.CancelledException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The database calls that run now. A signal goes to the whole process, so this is static. */
public final class RunningCalls {
  private static final Set<RunningCall> RUNNING = ConcurrentHashMap.newKeySet();
  private static volatile boolean refusing;

  private RunningCalls() {}

  public static List<RunningCall> now() {
    return List.copyOf(RUNNING);
  }

  public static void refuseNewOnes() {
    refusing = true;
  }

  /**
   * Adds the call before it checks the flag. In the other order, a signal could set the flag and
   * list the running calls between the two steps, and this call would be neither refused nor
   * cancelled.
   */
  static void add(RunningCall call) {
    RUNNING.add(call);
    if (refusing) {
      RUNNING.remove(call);
      throw new CancelledException();
    }
  }

  static void remove(RunningCall call) {
    RUNNING.remove(call);
  }
}
