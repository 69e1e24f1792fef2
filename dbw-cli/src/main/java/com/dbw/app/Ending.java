package com.dbw.app;

import com.dbw.watch.Session;
import com.dbw.watch.WatchedDatabase;
import java.time.Duration;
import java.util.List;

/** What becomes of the triggers when a command that installed them ends. */
final class Ending {
  private final Arguments arguments;
  private final Console console;

  Ending(Arguments arguments, Console console) {
    arguments.requireAtMostOne(List.of(Flag.CLEAN, Flag.KEEP));
    this.arguments = arguments;
    this.console = console;
  }

  /** Returns how long Ctrl-C waits for the end. Removing triggers may have to wait for locks. */
  Duration grace(Session session) {
    boolean cleans = session.tidiesUp() || session.started().stream().anyMatch(this::cleans);
    return Duration.ofSeconds(cleans ? 120 : 5);
  }

  /** Makes Ctrl-C during the start, too, put back what must not outlive the command. */
  void guardStart(Session session) {
    if (session.tidiesUp()) {
      console.onInterrupt(session::cancelStart, Duration.ofMinutes(10));
    }
  }

  /** Removes the triggers that are to go. Of the others it may say that they stay. */
  void end(Session session, boolean mentionKept) {
    for (WatchedDatabase database : session.started()) {
      String name = database.database().name();
      if (cleans(database)) {
        console.tell(
            "%s: Removed the triggers from %s. The history stays; -p removes it."
                .formatted(name, count(database.clean(), "table")));
      } else if (mentionKept) {
        console.tell(
            name + ": The triggers stay, so history builds up. -p removes all that dbw created.");
      }
    }
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private boolean cleans(WatchedDatabase database) {
    return arguments.has(Flag.CLEAN) || (!arguments.has(Flag.KEEP) && !database.keepsTriggers());
  }
}
