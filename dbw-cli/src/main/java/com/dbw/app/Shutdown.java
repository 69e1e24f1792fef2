package com.dbw.app;

import com.dbw.Cancellation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * What Ctrl-C and SIGTERM do. No statement is left running on a server.
 *
 * <p>Most commands have nothing to clean up. Their statements are cancelled at once, and no further
 * one starts. A command that has registered a stop action, such as a watch with {@code --clean}, is
 * asked to stop and may go on using the database. Only a call that was running at the signal, and
 * does not end soon after it, is cancelled.
 */
final class Shutdown {
  /** How long a call may hold up a command that was asked to stop. */
  private static final Duration BEFORE_CANCEL = Duration.ofSeconds(2);

  private static final Duration FOR_SERVER = Duration.ofSeconds(5);

  /** Enough for a thread to return, or for a command to report a commit that beat the cancel. */
  private static final Duration TO_SETTLE = Duration.ofMillis(500);

  private final Console console;
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private final List<Runnable> stopActions = new ArrayList<>();
  private Duration grace = Duration.ofDays(1);
  private boolean signalled;
  private volatile boolean sparesRunningCalls;

  Shutdown(Console console) {
    this.console = console;
  }

  void install() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::handleSignal, "dbw-interrupt"));
  }

  /** Adds a stop action, or runs it if the signal has come. The shortest grace counts. */
  void onSignal(Runnable stop, Duration limit) {
    synchronized (this) {
      if (!signalled) {
        stopActions.add(stop);
        grace = limit.compareTo(grace) < 0 ? limit : grace;
        return;
      }
    }
    stop.run();
  }

  /**
   * Keeps a signal from cancelling the calls that run when it is handled. A terminal sends Ctrl-C
   * to both {@code dbw run --undo} and its child. The child may exit, and the undo begin, before
   * dbw's own handler runs, which would then cancel the undo.
   */
  void spareRunningCalls() {
    sparesRunningCalls = true;
  }

  void exit(int exitStatus) {
    status.complete(exitStatus);
    System.exit(exitStatus);
  }

  private void handleSignal() {
    if (status.isDone()) {
      return; // an ordinary exit
    }
    synchronized (this) {
      signalled = true;
    }
    if (stopActions.isEmpty()) {
      abort();
    } else {
      stopInOrder();
    }
  }

  /** Unless the command succeeds after all, the JVM ends with the signal's status. */
  private void abort() {
    Cancellation.refuseNewCalls();
    List<String> messages = Cancellation.ofRunningCalls().cancel(FOR_SERVER);
    clearLine();
    if (awaitStatus(TO_SETTLE) == Dbw.DONE) {
      Runtime.getRuntime().halt(Dbw.DONE);
    }
    (messages.isEmpty() ? List.of("Interrupted.") : messages).forEach(console::tell);
  }

  private void stopInOrder() {
    Cancellation atSignal = Cancellation.ofRunningCalls();
    clearLine();
    stopActions.forEach(Runnable::run);
    if (!sparesRunningCalls) {
      atSignal.await(BEFORE_CANCEL);
      atSignal.cancel(FOR_SERVER).forEach(console::tell);
    }
    int exitStatus = awaitStatus(grace);
    Cancellation.refuseNewCalls();
    Cancellation leftOver = Cancellation.ofRunningCalls();
    leftOver.await(TO_SETTLE);
    leftOver.cancel(FOR_SERVER).forEach(console::tell);
    Runtime.getRuntime().halt(exitStatus);
  }

  private int awaitStatus(Duration limit) {
    return status
        .completeOnTimeout(Dbw.INTERRUPTED, limit.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  /** Removes the ^C that the terminal has echoed. */
  private void clearLine() {
    if (Screen.errIsTerminal()) {
      console.redraw("");
    }
  }
}
