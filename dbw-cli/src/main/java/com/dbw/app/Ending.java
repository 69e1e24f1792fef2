package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.ForwardingOutput;
import com.dbw.Output;
import com.dbw.internal.session.Session;
import com.dbw.internal.session.WatchedDatabase;
import com.dbw.internal.text.Words;
import java.time.Duration;
import java.util.List;

/** What becomes of the triggers when a command that installed them ends. */
final class Ending {
  private final Arguments arguments;
  private final Console console;
  private boolean guarding;
  private volatile boolean interrupted;

  Ending(Arguments arguments, Console console) {
    arguments.requireAtMostOne(List.of(Flag.CLEAN, Flag.KEEP));
    this.arguments = arguments;
    this.console = console;
  }

  /** Returns how long Ctrl-C waits for the end. Removing triggers may have to wait for locks. */
  Duration grace() {
    return Duration.ofSeconds(guarding ? 120 : 5);
  }

  /** Starts capture. From here on, Ctrl-C lets {@link #end} remove what must not stay. */
  void start(Session session, boolean waitForAll) {
    guarding = session.tidiesUp() || arguments.has(Flag.CLEAN);
    for (WatchedDatabase database : session.databases()) {
      guarding |= cleans(database);
    }
    if (guarding) {
      console.onInterrupt(
          () -> {
            interrupted = true;
            session.cancelStart();
          },
          Duration.ofMinutes(10));
    }
    session.start(waitForAll);
    requireWanted();
  }

  /** Makes Ctrl-C abandon an output that has an end: finishing it would pass a part off as all. */
  Output abandonable(Output output) {
    return guarding ? ForwardingOutput.observed(output, operation -> requireWanted()) : output;
  }

  private void requireWanted() {
    if (interrupted) {
      throw new DbwException("Stopped before the end.");
    }
  }

  /**
   * Removes the triggers that are to go, also after a start that failed halfway, and also if one
   * database is down. Of the others it may say that they stay.
   */
  void end(Session session, boolean mentionKept) {
    end(session.begun(), mentionKept);
  }

  /** Like {@link #end(Session, boolean)}, for the databases of several sessions. */
  void end(List<WatchedDatabase> begun, boolean mentionKept) {
    DbwException failure = null;
    for (WatchedDatabase database : begun) {
      try {
        end(database, mentionKept);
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

  private void end(WatchedDatabase database, boolean mentionKept) {
    String name = database.database().name();
    if (cleans(database)) {
      int tables = database.clean();
      if (tables > 0 || database.isStarted()) {
        console.tell(
            "%s: Removed the triggers from %s. The history stays; -p removes it."
                .formatted(name, Words.count(tables, "table")));
      }
    } else if (mentionKept) {
      console.tell(
          name + ": The triggers stay, so history builds up. -p removes all that dbw created.");
    }
  }

  private boolean cleans(WatchedDatabase database) {
    return arguments.has(Flag.CLEAN) || (!arguments.has(Flag.KEEP) && !database.keepsTriggers());
  }
}
