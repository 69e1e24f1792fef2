package com.dbw;

import com.dbw.internal.connection.RunningCall;
import com.dbw.internal.connection.RunningCalls;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Cancels database calls for a process that has been told to end. It covers the calls that were
 * running when it was made, so clean-up that starts later is not touched.
 */
public final class Cancellation {
  private final List<RunningCall> calls = RunningCalls.now();

  private Cancellation() {}

  /** Notes which calls are running now, in any session. */
  public static Cancellation ofRunningCalls() {
    return new Cancellation();
  }

  /**
   * Makes every later call throw {@link CancelledException}, for the rest of the process's life.
   */
  public static void refuseNewCalls() {
    RunningCalls.refuseNewOnes();
  }

  /** Gives the calls some time to end by themselves. */
  public void await(Duration limit) {
    CompletableFuture.allOf(calls.stream().map(RunningCall::end).toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  /**
   * Cancels those of the calls that still run, and waits for the servers' answers.
   *
   * @return what to tell the user; nothing about a call that succeeded before its cancel arrived
   */
  public List<String> cancel(Duration limit) {
    List<RunningCall> cancelled = calls.stream().filter(RunningCall::cancel).toList();
    await(limit);
    return cancelled.stream()
        .map(Cancellation::message)
        .flatMap(Optional::stream)
        .distinct()
        .toList();
  }

  private static Optional<String> message(RunningCall call) {
    String database = call.database().name();
    return switch (call.end().getNow(RunningCall.Outcome.UNKNOWN)) {
      case SUCCEEDED -> Optional.empty();
      case FAILED ->
          Optional.of(
              database + ": Cancelled the running statement. Its transaction was rolled back.");
      case UNKNOWN ->
          Optional.of(
              database
                  + ": The server did not confirm the cancel. The statement may still run, or may"
                  + " have been committed: check before you repeat the command.");
    };
  }
}
