package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.ForwardingOutput;
import com.dbw.Output;
import com.dbw.Session;
import com.dbw.Source;
import com.dbw.TriggerSetup;
import com.dbw.internal.text.Words;
import java.time.Duration;
import java.util.List;

/**
 * Decides whether a command's triggers stay when it ends, and removes them if not. Where dbw leaves
 * the database altogether, closing the session does that, and this only makes Ctrl-C wait for it.
 */
final class ExitCleanup {
  /** How long Ctrl-C waits for the triggers to go, which may have to wait for locks. */
  static final Duration TO_LEAVE = Duration.ofMinutes(2);

  private final Arguments arguments;
  private final Console console;
  private boolean needsCleanup;
  private volatile boolean interrupted;

  ExitCleanup(Arguments arguments, Console console) {
    arguments.requireAtMostOne(List.of(Flag.CLEAN, Flag.KEEP));
    this.arguments = arguments;
    this.console = console;
  }

  /** Returns the databases of a planned session that do not have dbw. */
  static List<TriggerSetup> notInstalled(Session session) {
    return session.triggers().stream().filter(triggers -> !triggers.isInstalled()).toList();
  }

  /** Returns how long Ctrl-C waits for the end. */
  Duration grace() {
    return needsCleanup ? TO_LEAVE : Duration.ofSeconds(5);
  }

  /** Runs a session's start. From here on, Ctrl-C leaves time to remove what must not stay. */
  void start(Session session, Runnable start) {
    needsCleanup =
        session.sources().stream().anyMatch(Source::cleansUpOnClose)
            || session.triggers().stream().anyMatch(this::removes);
    if (needsCleanup) {
      console.onInterrupt(
          () -> {
            interrupted = true;
            session.cancelStart();
          },
          Duration.ofMinutes(10));
    }
    start.run();
    requireNotInterrupted();
  }

  /**
   * Makes Ctrl-C abort an output with an error. If it ended normally, an undo script with only the
   * first operations would look complete.
   */
  Output interruptible(Output output) {
    return needsCleanup
        ? ForwardingOutput.observed(output, each -> requireNotInterrupted())
        : output;
  }

  private void requireNotInterrupted() {
    if (interrupted) {
      throw new DbwException("Stopped before the end.");
    }
  }

  /**
   * Removes the triggers that are to go, even after a failed start. A failure in one database does
   * not stop the others.
   *
   * @param mentionKept whether to tell the user of the triggers that stay
   */
  void end(List<TriggerSetup> all, boolean mentionKept) {
    DbwException failure = null;
    for (TriggerSetup triggers :
        all.stream().filter(each -> each.wasTouched() && !leaves(each)).toList()) {
      try {
        end(triggers, mentionKept);
      } catch (DbwException e) {
        if (failure != null) {
          console.tell(String.valueOf(failure.getMessage()));
        }
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private void end(TriggerSetup triggers, boolean mentionKept) {
    String name = triggers.database().name();
    if (removes(triggers)) {
      console.tell(
          "%s: Removed the triggers from %s. The history stays; -p removes it."
              .formatted(name, Words.count(triggers.remove(), "table")));
    } else if (mentionKept) {
      console.tell(
          name + ": The triggers stay, so history builds up. -p removes all that dbw created.");
    }
  }

  private static boolean leaves(TriggerSetup triggers) {
    return triggers.isTemporary() && triggers.canLeave();
  }

  private boolean removes(TriggerSetup triggers) {
    return arguments.has(Flag.CLEAN) || (!arguments.has(Flag.KEEP) && !triggers.isKeptByDefault());
  }
}
